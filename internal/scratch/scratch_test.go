package scratch_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracemend/tracemend/internal/scratch"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// leave makes what a killed owner leaves: a lock that nobody holds, and half a file.
func leave(t *testing.T, prefix string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(prefix), 0o777), os.WriteFile(prefix+"lock", nil, 0o666), os.WriteFile(prefix+"half", nil, 0o666))
	if err != nil {
		t.Fatal(err)
	}
}

func TestOneOwnerAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "temp")
	leave(t, path+"/")
	if scratch.InUse(path) {
		t.Error("a folder that was left counts as in use")
	}
	first, err := scratch.Folder(path)
	if err != nil || exists(filepath.Join(path, "half")) {
		t.Fatalf("a folder that was left is not taken over and emptied: %v", err)
	}
	_, err = scratch.Folder(path)
	if !errors.Is(err, scratch.ErrInUse) || !scratch.InUse(path) {
		t.Errorf("a second owner got %v", err)
	}
	first.Remove()
	if exists(path) {
		t.Error("the folder is still there")
	}
}

func TestBesideRemovesOnlyWhatItsFileHasLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	killed, other, running := scratch.Beside(t.Context(), "a"), scratch.Beside(t.Context(), "b"), scratch.Beside(t.Context(), "a")
	defer running.Remove()
	leave(t, running.Prefix())
	for _, f := range []*scratch.Space{killed, other} {
		f.Remove()
		leave(t, f.Prefix())
	}
	scratch.Beside(t.Context(), "a").Remove()
	for f, want := range map[*scratch.Space]bool{killed: false, other: true, running: true} {
		if exists(f.Prefix()+"half") != want {
			t.Errorf("%s exists: %v, want %v", f.Prefix(), !want, want)
		}
	}
}
