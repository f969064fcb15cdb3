// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is written, but not yet under its name.
type File struct {
	Name string
	Size int64
	temp string      // "" if there is nothing left to do
	stop func() bool // ends the watch on the context
}

// Prepare writes a file's contents under a temporary name that starts with the path tempPrefix, which must
// be on the same file system. "" means beside the file. A device or a pipe, which
// cannot be replaced, is written directly. If ctx ends before Commit, the
// temporary file is removed even while the caller is blocked.
func Prepare(ctx context.Context, name, tempPrefix string, write func(io.Writer) error) (*File, error) {
	out := &File{Name: name}
	path, flags, mode := name, os.O_WRONLY, fs.FileMode(0o666)
	old, err := os.Stat(name)
	if err != nil || old.Mode().IsRegular() {
		if tempPrefix == "" {
			tempPrefix = filepath.Join(filepath.Dir(name), ".tracemend-")
		}
		out.temp = tempPrefix + rand.Text()[:12] + ".tmp"
		if path, flags = out.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL; err == nil {
			mode = old.Mode().Perm() // a private file stays private
		}
	}
	f, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return nil, out.describe(err)
	}
	if out.temp != "" {
		out.stop = context.AfterFunc(ctx, func() { _ = os.Remove(path) }) // nobody is left to tell
	}
	err = write(&writer{ctx, f, &out.Size})
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		out.Discard()
		return nil, out.describe(err)
	}
	return out, nil
}

// Write is Prepare and Commit.
func Write(ctx context.Context, name, tempPrefix string, write func(io.Writer) error) (size int64, err error) {
	f, err := Prepare(ctx, name, tempPrefix, write)
	if err != nil {
		return 0, err
	}
	return f.Size, f.Commit()
}

// Commit gives the file its name, replacing any older one.
func (f *File) Commit() error {
	if f.temp == "" {
		return nil
	}
	f.stop()
	err := os.Rename(f.temp, f.Name)
	if err != nil {
		f.Discard()
	}
	f.temp = ""
	return f.describe(err)
}

// Discard removes the file, unless it has been committed.
func (f *File) Discard() {
	if f.temp != "" {
		f.stop()
		_ = os.Remove(f.temp) // the error that led here is the one to report
		f.temp = ""
	}
}

// describe names the file that the user asked for, not the temporary one.
func (f *File) describe(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: f.Name, Err: pathErr.Err}
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: "write", Path: f.Name, Err: linkErr.Err}
	}
	return err
}

type writer struct {
	ctx  context.Context
	w    io.Writer
	size *int64
}

func (w *writer) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.w.Write(p)
	*w.size += int64(n)
	return n, err
}
