package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the command on the PATH of every test.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tracemend": main}) }

// TestScripts runs each testdata/*.txtar in a folder that also holds the synthetic logs of testdata/logs.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, os.DirFS("testdata/logs")) },
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "spans": spans, "unquoted": unquoted, "files": files},
	})
}

// exits STATUS ARG... runs tracemend, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("tracemend", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// spans FILE... prints the spans of Chrome traces, sorted: start and length in microseconds, category and name.
func spans(ts *testscript.TestScript, _ bool, args []string) {
	var lines []string
	for _, name := range args {
		var r io.Reader = strings.NewReader(ts.ReadFile(name))
		if strings.HasSuffix(name, ".gz") {
			unzipped, err := gzip.NewReader(r)
			ts.Check(err)
			r = unzipped
		}
		var trace struct {
			TraceEvents []struct {
				Ph, Cat, Name string
				TS, Dur       float64
			}
		}
		ts.Check(json.NewDecoder(r).Decode(&trace))
		for _, e := range trace.TraceEvents {
			if e.Ph == "X" || e.Ph == "i" {
				lines = append(lines, fmt.Sprintf("%.1f+%g %s %s\n", e.TS, e.Dur, e.Cat, e.Name))
			}
		}
	}
	slices.Sort(lines)
	_, err := io.WriteString(ts.Stdout(), strings.Join(lines, ""))
	ts.Check(err)
}

// unquoted FILE TEXT writes a file whose text has Go's escapes.
func unquoted(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

// files DIR NAME... requires a folder to hold just these names.
func files(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, args[1:]) {
		ts.Fatalf("%s holds %q, want %q", args[0], names, args[1:])
	}
}
