package batch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// logOf returns a log of one launch and its kernel, whose name tells the traces apart.
func logOf(kernel string) string {
	return "5000000001000:5000000002000 700:700 hipLaunchKernel(stream=0x1) kernel=" + kernel + " :1\n" +
		"5000000002500:5000000008500 0:1 KernelExecution:1:700\n"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func equalMaps[V comparable](t *testing.T, what string, got, want map[string]V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// enter makes a fresh folder with these files the current one.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		put(t, name, text)
	}
}

func put(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	must(t, os.WriteFile(name, []byte(text), 0o666))
}

// A member is a file of an archive or, if link is set, a symbolic link.
type member struct{ name, text, link string }

func tarOf(t *testing.T, members ...member) string {
	t.Helper()
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, m := range members {
		h := &tar.Header{Name: m.name, Mode: 0o644, Size: int64(len(m.text))}
		if m.link != "" {
			h.Typeflag, h.Linkname = tar.TypeSymlink, m.link
		}
		must(t, w.WriteHeader(h))
		_, err := w.Write([]byte(m.text))
		must(t, err)
	}
	must(t, w.Close())
	return b.String()
}

func zipOf(t *testing.T, members ...member) string {
	t.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, m := range members {
		h := &zip.FileHeader{Name: m.name, Method: zip.Deflate}
		if m.link != "" {
			h.SetMode(fs.ModeSymlink | 0o777)
		}
		f, err := w.CreateHeader(h)
		must(t, err)
		_, err = f.Write([]byte(m.text + m.link))
		must(t, err)
	}
	must(t, w.Close())
	return b.String()
}

func gzipOf(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	must(t, err)
	must(t, w.Close())
	return b.String()
}

// config asks for Chrome JSON, which the tests can read without the project's own code.
func config(dir string, paths ...string) Config {
	return Config{Paths: paths, Dir: dir, Chrome: true, Jobs: 2}
}

func run(t *testing.T, c Config) *Result {
	t.Helper()
	result, err := Run(t.Context(), c)
	must(t, err)
	return result
}

// tree returns the contents of each file under dir.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, root := map[string]string{}, os.DirFS(dir)
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	}))
	return files
}

// traces is tree without the index files.
func traces(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := tree(t, dir)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, ".jsonl") })
	return files
}

// kernels returns the names of the kernels in each trace under dir, and fails if a file is no whole trace.
func kernels(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := traces(t, dir)
	for name, text := range files {
		var trace struct{ TraceEvents []struct{ Cat, Name string } }
		if err := json.Unmarshal([]byte(text), &trace); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var names []string
		for _, e := range trace.TraceEvents {
			if e.Cat == "kernel" {
				names = append(names, e.Name)
			}
		}
		slices.Sort(names)
		files[name] = strings.Join(names, " ")
	}
	return files
}

// rowsOf reads an index as a user's script would: every line must be a row.
func rowsOf(t *testing.T, index string) (rows []Row) {
	t.Helper()
	data, err := os.ReadFile(index)
	must(t, err)
	for line := range bytes.Lines(data) {
		var row Row
		must(t, json.Unmarshal(line, &row))
		rows = append(rows, row)
	}
	return rows
}

// statuses returns the status of each input of some indexes, and fails if one has two rows.
func statuses(t *testing.T, indexes ...string) map[string]Status {
	t.Helper()
	all := map[string]Status{}
	for _, index := range indexes {
		for _, row := range rowsOf(t, index) {
			input := filepath.ToSlash(row.Input)
			if all[input] != "" {
				t.Errorf("%s has two rows", input)
			}
			all[input] = row.Status
		}
	}
	return all
}
