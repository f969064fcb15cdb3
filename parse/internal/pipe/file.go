package pipe

import (
	"bytes"
	"io"
	"os"
	"strings"
	"syscall"
	"time"
)

// MayBlock reports whether a read of r could wait for ever.
func MayBlock(r io.Reader) bool {
	switch r := r.(type) {
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
		return false
	case *os.File:
		info, err := r.Stat()
		return err != nil || !info.Mode().IsRegular()
	}
	return true
}

// A File is a named pipe or a device. Opening a named pipe blocks until it has a
// writer, so that happens in the background, and Read waits for it.
type File struct {
	name   string
	opened chan struct{} // closed once the next two are set
	file   *os.File
	err    error
}

// Open starts to open a file. Any error comes from Read.
func Open(name string) *File {
	f := &File{name: name, opened: make(chan struct{})}
	go func() {
		f.file, f.err = os.Open(name)
		close(f.opened)
	}()
	return f
}

func (f *File) Read(p []byte) (int, error) {
	<-f.opened
	if f.err != nil {
		return 0, f.err
	}
	return f.file.Read(p)
}

// Close closes the file, which also ends a Read that is blocked.
func (f *File) Close() {
	const tries, pause = 20, 5 * time.Millisecond
	for range tries {
		select {
		case <-f.opened:
			_ = f.file.Close() // it was only read, and may be nil
			return
		case <-time.After(pause):
			f.knock()
		}
	}
}

// knock is a writer for a moment, which is the only way to end an open that waits for one.
func (f *File) knock() {
	writer, err := os.OpenFile(f.name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_ = writer.Close() // nothing was written
	}
}
