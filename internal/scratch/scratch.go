// Package scratch owns folders for temporary files. Each holds a lock that ends with its process,
// so a folder that is in use can be told from one that a killed process has left.
//
// On a file system without locks, every folder counts as left.
package scratch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// ErrInUse means that a folder has an owner that is still running.
var ErrInUse = errors.New("in use")

const lockName = "lock"

// A Folder is its owner's alone until Remove. A nil Folder has no path, and nothing to remove.
type Folder struct {
	path    string
	lock    *flock.Flock
	removal sync.Once
}

// Claim makes a folder, or takes over and empties one that was left.
func Claim(path string) (*Folder, error) {
	// The owner before may remove the folder between any two steps, but only once.
	const attempts = 3
	var err error
	for range attempts {
		f := &Folder{path: path, lock: lockOf(path, os.O_CREATE)}
		err = f.claim()
		if err == nil {
			return f, nil
		}
		_ = f.lock.Unlock() // the error that led here is the one to report
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return nil, err
}

// lockOf returns a folder's lock. NFS locks only files that are open for writing.
func lockOf(path string, flag int) *flock.Flock {
	return flock.New(filepath.Join(path, lockName), flock.SetFlag(flag|os.O_RDWR), flock.SetPermissions(0o666))
}

func (f *Folder) claim() error {
	err := os.Mkdir(f.path, 0o777)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	locked, err := f.lock.TryLock()
	_, cannotOpen := errors.AsType[*fs.PathError](err)
	switch {
	case cannotOpen:
		return err
	case err != nil: // the file system has no locks
	case !locked:
		return ErrInUse
	case !f.lockIsInPlace():
		return fs.ErrNotExist
	}
	return f.empty()
}

// lockIsInPlace reports whether the file that was locked is still the one in the folder.
func (f *Folder) lockIsInPlace() bool {
	held, errHeld := f.lock.Stat()
	named, errNamed := os.Stat(f.lock.Path())
	return errHeld == nil && errNamed == nil && os.SameFile(held, named)
}

// empty removes all but the lock.
func (f *Folder) empty() error {
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		if entry.Name() != lockName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.path, entry.Name())))
		}
	}
	return err
}

// InUse reports whether a folder has an owner that is still running.
func InUse(path string) bool {
	lock := lockOf(path, 0)
	locked, err := lock.TryRLock()
	_ = lock.Unlock() // closing the file ends the lock in any case
	return err == nil && !locked
}

// Beside returns a new folder beside a file that is to be written, and removes those that killed
// writers of that file have left. If ctx ends, the folder is removed even while its owner is blocked.
// It returns nil for a device or a pipe, and where no folder can be made, which writing will then report.
func Beside(ctx context.Context, name string) *Folder {
	info, err := os.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	// Other files' folders are left alone, since a lock may not show from another machine.
	dir, prefix := filepath.Dir(name), fmt.Sprintf(".tracemend-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(name))))
	entries, _ := os.ReadDir(dir) // a folder may be writable and not readable
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			left, _ := Claim(filepath.Join(dir, entry.Name())) // nil if it is in use
			left.Remove()
		}
	}
	f, _ := Claim(filepath.Join(dir, prefix+rand.Text()[:8]+".tmp"))
	context.AfterFunc(ctx, f.Remove)
	return f
}

// Path returns where the folder is.
func (f *Folder) Path() string {
	if f == nil {
		return ""
	}
	return f.path
}

// Remove removes the folder with all that it holds. What cannot be removed is left to the next owner.
func (f *Folder) Remove() {
	if f == nil {
		return
	}
	f.removal.Do(func() {
		_ = f.empty()
		// The lock's file goes while it is held, so that nobody takes it in between. Windows does not allow that.
		err := os.Remove(f.lock.Path())
		_ = f.lock.Unlock()
		if err != nil {
			_ = os.Remove(f.lock.Path())
		}
		_ = os.Remove(f.path)
	})
}
