package atomicfile_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tracemend/tracemend/internal/atomicfile"
)

func older(t *testing.T) (name string) {
	t.Helper()
	name = filepath.Join(t.TempDir(), "trace")
	if err := os.WriteFile(name, []byte("older"), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// holds fails unless a file has this text and its folder has this many files.
func holds(t *testing.T, name, want string, files int) {
	t.Helper()
	if got, err := os.ReadFile(name); string(got) != want {
		t.Errorf("the file holds %q (%v), want %q", got, err, want)
	}
	if entries, err := os.ReadDir(filepath.Dir(name)); len(entries) != files {
		t.Errorf("the folder holds %v (%v), want %d files", entries, err, files)
	}
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestReplacesOnlyOnCommit(t *testing.T) {
	name := older(t)
	f, err := atomicfile.Prepare(t.Context(), name, "", writeNew)
	if err != nil || f.Size != 3 {
		t.Fatal(f, err)
	}
	holds(t, name, "older", 2)
	if err := f.Commit(); err != nil {
		t.Fatal(err)
	}
	f.Discard()
	holds(t, name, "new", 1)
	if info, err := os.Stat(name); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("a private file did not stay private: %v, %v", info, err)
	}
}

func TestFullDiskKeepsTheOlderFile(t *testing.T) {
	name := older(t)
	_, err := atomicfile.Write(t.Context(), name, "", func(w io.Writer) error {
		return errors.Join(writeNew(w), &fs.PathError{Op: "write", Path: "temporary", Err: syscall.ENOSPC})
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "write "+name+": ") {
		t.Errorf("got %v, want the cause and the file's own name", err)
	}
	holds(t, name, "older", 1)
}

func TestCancelKeepsTheOlderFile(t *testing.T) {
	name := older(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := atomicfile.Write(ctx, name, "", writeNew); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	holds(t, name, "older", 1)
}
