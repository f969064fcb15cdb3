package docs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/parse"
)

func contents(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// blocks returns the fenced blocks of one language in a page, which must have some.
func blocks(t *testing.T, page, language string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(contents(t, page), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

func TestQueriesReturnRows(t *testing.T) {
	queries := blocks(t, "trace.md", "sql")
	trace, err := parse.Files(t.Context(), []string{"../testdata/hip.log"})
	if err != nil {
		t.Fatal(err)
	}
	for name, write := range map[string]tracetest.Writer{"perfetto": export.Perfetto, "chrome": export.Chrome} {
		t.Run(name, func(t *testing.T) {
			results := tracetest.Query(t, trace, write, queries...)
			if len(results) != len(queries) {
				t.Fatalf("%d results for %d queries", len(results), len(queries))
			}
			for i, rows := range results {
				t.Logf("%s%q", queries[i], rows)
				if len(rows) == 0 {
					t.Errorf("no rows from:\n%s", queries[i])
				}
			}
		})
	}
}

func TestReadmeCodeIsARunnableExample(t *testing.T) {
	examples := strings.ReplaceAll(contents(t, "../parse/example_test.go"), "\n\t", "\n")
	for _, code := range blocks(t, "../README.md", "go") {
		if !strings.Contains(examples, code) {
			t.Errorf("not in parse/example_test.go:\n%s", code)
		}
	}
}
