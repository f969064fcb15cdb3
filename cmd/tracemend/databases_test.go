package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryCommandReadsADatabase(t *testing.T) {
	const database = "../../parse/rocpd/testdata/results.db.gz"
	run := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), "tracemend", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, out)
		}
		return string(out)
	}
	folder := t.TempDir()
	run("convert", database, "-o", filepath.Join(folder, "one.pftrace"))
	run("batch", database, "-o", filepath.Join(folder, "all"))
	traces, err := filepath.Glob(filepath.Join(folder, "all", "results*"))
	if len(traces) != 1 {
		t.Errorf("batch wrote %q: %v", traces, err)
	}
	summary := run("summary", database)
	if !strings.Contains(summary, "2 x fill(int*)") {
		t.Error(summary)
	}
}
