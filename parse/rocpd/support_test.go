package rocpd_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/rocpd"
)

const pageSize = 4096

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// isIn reports whether a line is in a version of the schema, by a comment such as "-- since 3.0.3 before 3.0.5".
func isIn(line, version string) bool {
	_, comment, _ := strings.Cut(line, " -- ")
	words := strings.Fields(comment)
	for i := 0; i+1 < len(words); i += 2 {
		isEarlier := version < words[i+1]
		if isEarlier != (words[i] == "before") {
			return false
		}
	}
	return true
}

// script returns the SQL of files in testdata, for a version of the schema.
func script(version string, names ...string) string {
	var sql strings.Builder
	for _, name := range names {
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", name))))) {
			if isIn(line, version) {
				sql.WriteString(line)
			}
		}
	}
	return strings.ReplaceAll(sql.String(), "'3.0.5'", "'"+version+"'")
}

// launches returns the SQL for a recording of so many kernels, each with its call.
func launches(count int) string {
	return strings.Replace(script("3", "rocpd.sql", "launches.sql"), "LIMIT 1000000", "LIMIT "+strconv.Itoa(count), 1)
}

// build returns the file that some SQL makes.
func build(t *testing.T, sql string) []byte {
	t.Helper()
	name := filepath.Join(t.TempDir(), "built.db")
	conn := must(sqlite3.Open(name))
	check(t, conn.Exec("PRAGMA synchronous=OFF; PRAGMA page_size=4096; BEGIN;"+sql+"\n;COMMIT"))
	check(t, conn.Close())
	return must(os.ReadFile(name))
}

// save writes a file into a folder, and returns its path.
func save(t *testing.T, folder, name string, contents []byte) string {
	t.Helper()
	name = filepath.Join(folder, name)
	check(t, os.WriteFile(name, contents, 0o600))
	return name
}

func tryRead(t *testing.T, contents []byte) (*model.Trace, error) {
	t.Helper()
	return parse.Files(t.Context(), []string{save(t, t.TempDir(), "results.db", contents)}, parse.Formats(&rocpd.Format))
}

func read(t *testing.T, contents []byte) *model.Trace {
	t.Helper()
	return readPath(t, save(t, t.TempDir(), "results.db", contents))
}

func readPath(t *testing.T, path string) *model.Trace {
	t.Helper()
	trace, err := parse.Files(t.Context(), []string{path}, parse.Formats(&rocpd.Format))
	check(t, err)
	tracetest.Check(t, trace)
	return trace
}

func wantLines(t *testing.T, got, want string) {
	t.Helper()
	diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), strings.Split(strings.TrimSpace(got), "\n"))
	if diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func damageOf(trace *model.Trace) string {
	var all strings.Builder
	for d := range trace.Damage() {
		all.WriteString(string(d.Kind) + ": " + d.Text + "\n")
	}
	return all.String()
}

func count(trace *model.Trace, category model.Category) int {
	return len(tracetest.Select(trace, category, ""))
}
