package parse_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

var update = flag.Bool("update", false, "rewrite the want section of each case; check the result against its log")

var background = context.Background()

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

// cases returns the files of testdata. Each holds synthetic logs and, last, the trace they should give.
func cases(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	names, err := filepath.Glob("testdata/*.txtar")
	all := map[string]*txtar.Archive{}
	for i := 0; i < len(names) && err == nil; i++ {
		all[names[i]], err = txtar.ParseFile(names[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func read(t tracetest.T, text []byte, options ...parse.Option) *model.Trace {
	t.Helper()
	trace, err := parse.Read(background, bytes.NewReader(text), options...)
	if err != nil {
		t.Fatal(err)
	}
	tracetest.Check(t, trace)
	return trace
}

func files(t *testing.T, paths ...string) *model.Trace {
	t.Helper()
	trace, err := parse.Files(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	tracetest.Check(t, trace)
	return trace
}

func TestCases(t *testing.T) {
	for name, archive := range cases(t) {
		path, err := filepath.Abs(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Chdir(t.TempDir())
			last := len(archive.Files) - 1
			if err := txtar.Write(&txtar.Archive{Files: archive.Files[:last]}, "."); err != nil {
				t.Fatal(err)
			}
			trace := files(t, ".")
			got := tracetest.Dump(trace)
			for _, f := range model.Summarize(trace).Findings {
				got += fmt.Sprintf("verdict: %s\n", f.Text)
			}
			if *update {
				archive.Files[last].Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(archive.Files[last].Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
