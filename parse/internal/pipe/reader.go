// Package pipe reads streams that may block for ever, such as the output of a
// hung program, in a way that can be ended from outside.
package pipe

import (
	"context"
	"errors"
	"io"
	"time"
)

const (
	bufferSize = 128 << 10

	// patience is how long, in all, a stream is waited for once it is to end.
	// A program that got the same Ctrl-C uses that time for its last words.
	patience = 250 * time.Millisecond
	// lastBytes ends a stream that never makes its reader wait. It is far more
	// than a pipe holds, which on Linux is 64 KiB unless raised, to 1 MiB at most.
	lastBytes = 8 << 20
)

// A Reader reads its source on another goroutine, so that it can stop waiting.
// That goroutine lasts for one read of the source, and fills only the Reader's own buffer.
type Reader struct {
	ctx    context.Context
	end    <-chan struct{}
	source io.Reader

	buffer  []byte
	unread  []byte // the part of buffer that has not been passed on
	err     error  // what comes after unread
	results chan result
	reading bool // a read of the source is under way
	pauses  pauses

	// These count down once end is closed.
	timeLeft  time.Duration
	bytesLeft int
}

// A result is what one read of the source returned.
type result struct {
	n   int
	err error
}

// NewReader returns a reader of source that fails as soon as ctx ends. Once end
// is closed, it gives what source has ready and then io.EOF. end may be nil.
func NewReader(ctx context.Context, end <-chan struct{}, source io.Reader) *Reader {
	return &Reader{
		ctx: ctx, end: end, source: source,
		buffer: make([]byte, bufferSize), results: make(chan result, 1),
		timeLeft: patience, bytesLeft: lastBytes,
	}
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		got := r.next()
		if errors.Is(got.err, ErrPause) {
			return 0, ErrPause
		}
		r.reading = false
		r.pauses.saw(got.n)
		r.unread, r.err = r.buffer[:got.n], got.err
	}
	if len(r.unread) == 0 {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// next reads the source once. It is not called again after an error, so a read
// that was given up keeps the buffer to itself.
func (r *Reader) next() result {
	if err := r.ctx.Err(); err != nil {
		return result{err: err}
	}
	if r.bytesLeft <= 0 || r.timeLeft <= 0 {
		return result{err: io.EOF}
	}
	if !r.reading {
		r.reading = true
		go func() {
			n, err := r.source.Read(r.buffer)
			r.results <- result{n, err}
		}()
	}
	select {
	case <-r.pauses.due():
		r.pauses.waiting = false
		return result{err: ErrPause}
	case got := <-r.results:
		return got
	case <-r.ctx.Done():
		return result{err: r.ctx.Err()}
	case <-r.end:
		return r.waitBriefly()
	}
}

// waitBriefly waits for the read under way, out of the time that is left.
func (r *Reader) waitBriefly() result {
	began := time.Now()
	select {
	case got := <-r.results:
		r.timeLeft -= time.Since(began)
		r.bytesLeft -= got.n
		return got
	case <-r.ctx.Done():
		return result{err: r.ctx.Err()}
	case <-time.After(r.timeLeft):
		return result{err: io.EOF}
	}
}
