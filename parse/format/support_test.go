package format_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

func read(t *testing.T, f *format.Format, text string, options ...parse.Option) *model.Trace {
	t.Helper()
	trace, err := parse.Read(t.Context(), strings.NewReader(text), append(options, parse.Formats(f))...)
	if err != nil {
		t.Fatal(err)
	}
	tracetest.Check(t, trace)
	return trace
}

// readFiles reads a folder that holds the given files.
func readFiles(t *testing.T, f *format.Format, files map[string]string) *model.Trace {
	t.Helper()
	dir := t.TempDir()
	writeFiles(t, dir, files)
	trace, err := parse.Files(t.Context(), []string{dir}, parse.Formats(f))
	if err != nil {
		t.Fatal(err)
	}
	tracetest.Check(t, trace)
	return trace
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// wantMarkers compares the markers of a trace, each as "pid name length", in any order.
func wantMarkers(t *testing.T, trace *model.Trace, want ...string) {
	t.Helper()
	var got []string
	for _, s := range tracetest.Select(trace, model.CategoryMarker, "") {
		got = append(got, fmt.Sprint(processOf(trace, s).PID, " ", s.Name, " ", s.Duration()))
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff, tracetest.Dump(trace))
	}
}

func processOf(trace *model.Trace, s model.Span) model.Process {
	return trace.Process(trace.Track(s.Track).Process)
}

// processNames returns the names of the processes that have markers.
func processNames(trace *model.Trace) []string {
	var names []string
	for _, s := range tracetest.Select(trace, model.CategoryMarker, "") {
		names = append(names, processOf(trace, s).Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func tarred(t *testing.T, name, text string) string {
	t.Helper()
	var out strings.Builder
	w := tar.NewWriter(&out)
	errHeader := w.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(text))})
	_, errText := w.Write([]byte(text))
	if err := errors.Join(errHeader, errText, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// packings returns a file by itself, compressed, and in archives, each under a fitting name.
func packings(t *testing.T, name, text string) map[string]string {
	t.Helper()
	return map[string]string{
		name:         text,
		name + ".gz": gzipped(t, text),
		"job.tar":    tarred(t, name, text),
		"job.tar.gz": gzipped(t, tarred(t, name, text)),
	}
}
