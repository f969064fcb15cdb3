package input

import (
	"context"
	"io"

	"github.com/tracemend/tracemend/parse/internal/pipe"
)

// namedPipe handles a path that is neither a folder nor a regular file, such as a shell's <(./app).
func (k *walk) namedPipe(at Run) {
	f := pipe.Open(at.Name)
	defer f.Close()
	k.piped(at, f)
}

// piped handles a stream that may block. Its reads end with the walk's context, or when one of its runs is abandoned.
func (k *walk) piped(at Run, r io.Reader) {
	if !pipe.MayBlock(r) {
		k.unpack(at, r)
		return
	}
	ctx, cancel := context.WithCancel(k.ctx)
	defer cancel()
	k.abandon = cancel
	reader := pipe.NewReader(ctx, k.EndPipes, r)
	if k.Settle > 0 {
		k.live(at, reader)
	} else {
		k.unpack(at, reader)
	}
	k.abandon = nil
}

// unpack handles a stream that may be compressed, or an archive.
func (k *walk) unpack(at Run, r io.Reader) {
	b := &budget{Limits: k.Limits}
	k.stream(at, newSource(counter{r, &b.packed}, b, 0), &meter{read: &b.packed})
}

// Abandon makes the pipe that the run is read from fail, even in a read that is
// blocked. It does nothing to any other run, and may be called on any goroutine.
func (r *Run) Abandon() {
	if r.Streamed && r.abandon != nil {
		r.abandon()
	}
}
