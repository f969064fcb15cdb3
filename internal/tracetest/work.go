package tracetest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/tracemend/tracemend"

// A WorkMeter counts the statements that the command executes on a log, with Go's coverage counters.
// Unlike a time, the count does not depend on the machine or its load. It covers this module
// only, so a search or a copy in the standard library counts as one statement.
type WorkMeter struct {
	command string
}

// NewWorkMeter builds the command with counters.
func NewWorkMeter(t *testing.T) *WorkMeter {
	t.Helper()
	command := filepath.Join(t.TempDir(), "tracemend.exe")
	mustRun(t, exec.CommandContext(t.Context(), "go", "build", "-pgo=off", "-buildvcs=false",
		"-covermode=count", "-coverpkg="+module+"/...", "-o", command, module+"/cmd/tracemend"))
	return &WorkMeter{command}
}

// Statements returns how many statements it takes to convert a log.
func (m *WorkMeter) Statements(t *testing.T, log []byte) int64 {
	t.Helper()
	counters := t.TempDir()
	convert := exec.CommandContext(t.Context(), m.command, "convert", "-", "-o", filepath.Join(t.TempDir(), "out.pftrace"))
	convert.Stdin = bytes.NewReader(log)
	convert.Env = append(os.Environ(), "GOCOVERDIR="+counters, "GOMAXPROCS=1") // on more cores, counts get lost
	mustRun(t, convert)

	profile := filepath.Join(counters, "profile")
	mustRun(t, exec.CommandContext(t.Context(), "go", "tool", "covdata", "textfmt", "-i", counters, "-o", profile))
	text, err := os.ReadFile(profile)
	if err != nil {
		t.Fatal(err)
	}
	return sumProfile(t, string(text))
}

// sumProfile adds up a coverage profile. Each line has a block, its statements, and how often it ran:
//
//	example.com/a/b.go:12.34,15.2 3 1000
func sumProfile(t *testing.T, profile string) (total int64) {
	t.Helper()
	for line := range strings.Lines(profile) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue // the heading
		}
		total += mustParse(t, fields[1]) * mustParse(t, fields[2])
	}
	if total == 0 {
		t.Fatal("no statement was counted")
	}
	return total
}

func mustParse(t *testing.T, s string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func mustRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, text)
	}
}
