//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/internal/loggen"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// output runs a program that must succeed.
func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// await polls for a state. The limit only ends a test that would hang.
func await(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !reached(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	all, root := map[string]string{}, os.DirFS(dir)
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		all[name] = string(data)
		return err
	}))
	return all
}

func sameTree(t *testing.T, got, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("files (-want +got):\n%.2000s", diff)
	}
}

const logsPerFolder = 24

// gated are the inputs of a batch that can be held halfway, while "gate" is a pipe.
var gated = []string{"before", "gate", "after"}

// makeGated writes those inputs into the current folder.
func makeGated(t *testing.T) {
	t.Helper()
	for f, dir := range []string{"before", "after"} {
		must(t, os.Mkdir(dir, 0o777))
		for i := range logsPerFolder {
			log := loggen.Generate(loggen.Config{Format: loggen.Formats[i%len(loggen.Formats)], Seed: uint64(f*logsPerFolder + i), Calls: 40})
			must(t, os.WriteFile(fmt.Sprintf("%s/%d.log", dir, i), log.Text, 0o666))
		}
	}
	must(t, syscall.Mkfifo("gate", 0o600))
}

// holdAtGate waits until a batch reads the pipe and has a row in its index. That
// batch stays held, and any later one finds a plain file.
func holdAtGate(t *testing.T, index string) {
	t.Helper()
	await(t, "a reader of the pipe", func() bool {
		pipe, err := os.OpenFile("gate", os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err == nil {
			t.Cleanup(func() { must(t, pipe.Close()) })
		}
		return err == nil
	})
	await(t, "a row", func() bool {
		data, err := os.ReadFile(index)
		return err == nil && bytes.Contains(data, []byte("\n"))
	})
	must(t, os.Remove("gate"))
	must(t, os.WriteFile("gate", nil, 0o666))
}

// kill sends a signal, which must be what ends the command.
func kill(t *testing.T, cmd *exec.Cmd, sig syscall.Signal) {
	t.Helper()
	must(t, cmd.Process.Signal(sig))
	diesOf(t, cmd.Wait(), sig)
}

func diesOf(t *testing.T, err error, sig syscall.Signal) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signal() == sig {
			return
		}
	}
	t.Fatalf("got %v, want death by %v", err, sig)
}

func TestBatchResumesAfterKill(t *testing.T) {
	t.Chdir(t.TempDir())
	makeGated(t)
	args := append([]string{"batch", "-o", "out"}, gated...)
	cmd := exec.CommandContext(t.Context(), "tracemend", args...)
	must(t, cmd.Start())
	holdAtGate(t, "out/index.jsonl")
	kill(t, cmd, syscall.SIGKILL)
	if out := output(t, "tracemend", args...); strings.Contains(out, "; 0 unchanged") || !strings.Contains(out, fmt.Sprint(2*logsPerFolder, " converted")) {
		t.Errorf("want every log converted, some by the killed run:\n%s", out)
	}
	output(t, "tracemend", append([]string{"batch", "-o", "single"}, gated...)...)
	sameTree(t, tree(t, "out"), tree(t, "single"))
}

// A hangup aborts at once. The other signals do so when they come again.
func TestAbortLeavesNoParts(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			if signal.Ignored(sig) {
				t.Skip("the command would inherit that this signal is ignored")
			}
			dir := t.TempDir()
			// After the first signal, each of these silent pipes is still waited for a little.
			args := []string{"convert", "-"}
			for range 40 {
				args = append(args, makeFifo(t))
			}
			cmd := exec.CommandContext(t.Context(), "tracemend", append(args, "--split", "2000", "-o", filepath.Join(dir, "p.pftrace"))...)
			stdin, err := cmd.StdinPipe()
			must(t, err)
			must(t, cmd.Start())
			now := int64(5e12)
			await(t, "a part", func() bool {
				var log []byte
				for range 10_000 {
					now += 2000
					log = fmt.Appendf(log, ":3:hip_api.cpp :100 : %d us: [pid:7 tid:0x7f00] hipFree: Returned hipSuccess : \n", now/1000)
				}
				_, err := stdin.Write(log)
				must(t, err)
				entries, err := os.ReadDir(dir)
				return err == nil && len(entries) > 1
			})
			if sig != syscall.SIGHUP {
				must(t, cmd.Process.Signal(sig))
				time.Sleep(10 * echoTime)
			}
			kill(t, cmd, sig)
			sameTree(t, tree(t, dir), map[string]string{})
		})
	}
}

func TestClosedPipeIsSilent(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	must(t, r.Close())
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "tracemend", "summary", "testdata/logs/app.log")
	cmd.Stdout, cmd.Stderr = w, &stderr
	diesOf(t, cmd.Run(), syscall.SIGPIPE)
	if must(t, w.Close()); stderr.Len() > 0 {
		t.Errorf("stderr: %s", &stderr)
	}
}
