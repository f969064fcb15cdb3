//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestRerunRemovesWhatAKilledConvertLeft(t *testing.T) {
	dir := t.TempDir()
	split := []string{"--split", "2000", "-o", filepath.Join(dir, "p.pftrace")}
	temporary := func() []string {
		names, err := filepath.Glob(filepath.Join(dir, ".tracemend-*.tmp"))
		must(t, err)
		return names
	}
	cmd := exec.CommandContext(t.Context(), "tracemend", append([]string{"convert", "-"}, split...)...)
	stdin, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	now := int64(5e9)
	await(t, "a part", func() bool {
		var log []byte
		for range 10_000 {
			now += 2
			log = fmt.Appendf(log, ":3:hip_api.cpp :100 : %d us: [pid:7 tid:0x7f00] hipFree: Returned hipSuccess : \n", now)
		}
		_, err := stdin.Write(log)
		must(t, err)
		return len(temporary()) > 0
	})
	part, again := temporary()[0], append([]string{"convert", "testdata/logs/app.log"}, split...)
	output(t, "tracemend", again...)
	if !exists(part) {
		t.Error("a running convert has lost its part")
	}
	kill(t, cmd, syscall.SIGKILL)
	output(t, "tracemend", again...)
	entries, err := os.ReadDir(dir)
	must(t, err)
	if len(entries) != 1 || entries[0].Name() != "p.001.pftrace" {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestSecondBatchIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	makeGated(t)
	args := append([]string{"batch", "-o", "out"}, gated...)
	first := exec.CommandContext(t.Context(), "tracemend", args...)
	must(t, first.Start())
	holdAtGate(t, "out/index.jsonl")
	out, err := exec.CommandContext(t.Context(), "tracemend", args...).CombinedOutput()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if !hasExited || exit.ExitCode() != exitFailed || !strings.Contains(string(out), "out: another batch is writing to this folder") {
		t.Errorf("got %v and %q", err, out)
	}
	kill(t, first, syscall.SIGKILL)
}
