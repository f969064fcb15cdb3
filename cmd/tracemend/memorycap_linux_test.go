package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
)

func TestRefusesBeforeAMemoryCapKills(t *testing.T) {
	group, err := os.MkdirTemp(tracetest.Env(t, "TRACEMEND_CGROUP"), "tracemend-test") //nolint:usetesting // it is a cgroup
	must(t, err)
	t.Cleanup(func() { must(t, os.Remove(group)) })
	limit := filepath.Join(group, "memory.max")
	if !exists(limit) {
		limit = filepath.Join(group, "memory.limit_in_bytes") // version 1
	}
	must(t, os.WriteFile(limit, []byte("128000000"), 0))
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("log", loggen.Awkward(loggen.MuchOutput, 2_000_000), 0o666))
	capped := func(args ...string) (int, string) {
		const script = `echo $$ > "$0/cgroup.procs" && exec tracemend "$@"`
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, group}, args...)...)
		out, _ := cmd.CombinedOutput() // its status is returned
		return cmd.ProcessState.ExitCode(), string(out)
	}

	status, out := capped("convert", "log")
	if status != exitFailed || !strings.Contains(out, "cap of 128 MB") || len(tree(t, ".")) != 1 {
		t.Errorf("want a refusal and no file, got status %d:\n%s", status, out)
	}
	if status, out = capped("convert", "log", "--split", "100000"); status != 0 {
		t.Errorf("the advice fails with status %d:\n%s", status, out)
	}
}
