// Package scratch owns the places where temporary files go. Each has a lock that ends with its
// process, so files that are being written can be told from those that a killed process has left.
//
// On a file system without locks, all count as left.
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

// ErrInUse means that a space has an owner that is still running.
var ErrInUse = errors.New("in use")

const lockName = "lock"

// A Space is the names in one folder that start with a stem. They are its owner's
// alone until Remove. A nil Space has no prefix, and nothing to remove.
type Space struct {
	dir, stem string // without a stem, the folder itself is part of the space
	lock      *flock.Flock
	removal   sync.Once
}

// Folder makes a whole folder a space, or takes over and empties one that was left.
func Folder(dir string) (*Space, error) {
	// The owner before may remove the folder between any two steps, but only once.
	const attempts = 3
	var err error
	for range attempts {
		err = os.Mkdir(dir, 0o777)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		var s *Space
		s, err = claim(dir, "")
		if !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	return nil, err
}

// InUse reports whether a space made by Folder has an owner that is still running.
func InUse(dir string) bool {
	lock := lockOf(dir, "", 0)
	locked, err := lock.TryRLock()
	_ = lock.Unlock() // closing the file ends the lock in any case
	return err == nil && !locked
}

// Beside returns a new space beside a file that is to be written, and removes those that killed
// writers of that file have left. If ctx ends, the space is removed even while its owner is blocked.
// It returns nil for a device or a pipe, and where nothing can be made, which writing will then report.
func Beside(ctx context.Context, name string) *Space {
	info, err := os.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	// Other files' spaces are left alone, since a lock may not show from another machine.
	dir, family := filepath.Dir(name), fmt.Sprintf(".tracemend-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(name))))
	entries, _ := os.ReadDir(dir) // a folder may be writable and not readable
	for _, entry := range entries {
		stem, isLock := strings.CutSuffix(entry.Name(), lockName)
		if isLock && strings.HasPrefix(stem, family) {
			left, _ := claim(dir, stem) // nil if it is in use
			left.Remove()
		}
	}
	s, _ := claim(dir, family+rand.Text()[:8]+".")
	context.AfterFunc(ctx, s.Remove)
	return s
}

// lockOf returns the lock of a space. NFS locks only files that are open for writing.
func lockOf(dir, stem string, flag int) *flock.Flock {
	return flock.New(filepath.Join(dir, stem+lockName), flock.SetFlag(flag|os.O_RDWR), flock.SetPermissions(0o666))
}

// claim locks a space and empties it.
func claim(dir, stem string) (*Space, error) {
	s := &Space{dir: dir, stem: stem, lock: lockOf(dir, stem, os.O_CREATE)}
	locked, err := s.lock.TryLock()
	_, cannotOpen := errors.AsType[*fs.PathError](err)
	hasLocks := err == nil // some file systems have none
	switch {
	case cannotOpen:
		return nil, err
	case !hasLocks:
	case !locked:
		return nil, ErrInUse
	case !s.lockIsInPlace():
		return nil, errors.Join(fs.ErrNotExist, s.lock.Unlock())
	}
	s.empty()
	return s, nil
}

// lockIsInPlace reports whether the file that was locked is still the one in the folder.
func (s *Space) lockIsInPlace() bool {
	held, errHeld := s.lock.Stat()
	named, errNamed := os.Stat(s.lock.Path())
	return errHeld == nil && errNamed == nil && os.SameFile(held, named)
}

// empty removes all but the lock. What cannot be removed is in nobody's way.
func (s *Space) empty() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		rest, isInside := strings.CutPrefix(entry.Name(), s.stem)
		if isInside && rest != lockName {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name()))
		}
	}
}

// Prefix returns how the paths in the space start.
func (s *Space) Prefix() string {
	if s == nil {
		return ""
	}
	return strings.TrimSuffix(s.lock.Path(), lockName)
}

// Remove removes the space with all that it holds.
func (s *Space) Remove() {
	if s == nil {
		return
	}
	s.removal.Do(func() {
		s.empty()
		// The lock's file goes while it is held, so that nobody takes it in between. Windows does not allow that.
		err := os.Remove(s.lock.Path())
		_ = s.lock.Unlock()
		if err != nil {
			_ = os.Remove(s.lock.Path())
		}
		if s.stem == "" {
			_ = os.Remove(s.dir)
		}
	})
}
