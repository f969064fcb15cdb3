package lines

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
)

const (
	inFlight = 2 // chunks between two goroutines; more would only fall out of the cache

	// After a larger input, memory is worth more than chunks kept for the next.
	pooledInput = 32 << 20

	// MaxLine is the longest line that is read whole.
	MaxLine = 1 << 20
	// MaxRun is the most text without a newline that is searched for records.
	MaxRun = 256 << 20
)

// Errors of Read.
var (
	ErrEndlessLine = errors.New("a line is longer than 256 MiB")
	ErrBinary      = errors.New("it is binary data, not text")
)

// Stats says how much was read.
type Stats struct {
	Bytes, Lines int64
	Wrapper      int64 // lines that were not passed on, having no text of their own
}

// Read passes the lines of src to sink, in batches, on the calling goroutine.
// A batch and its text are valid only during that call.
//
// If src fails, everything before the failure is still delivered.
func Read(ctx context.Context, src io.Reader, grammars []Grammar, sink func([]*Line) error) (Stats, error) {
	r, in := new(reader), &source{src: src}
	r.judge.init(grammars)
	r.credit, r.tried, r.triedBefore = firstCredit, new(attempt), new(attempt)
	first := r.judgeRows(in.next())
	if r.prepare(first); first.last { // a small input needs no pipeline
		r.finish(first)
		defer chunks.Put(first)
		return r.total(), cmp.Or(sink(first.out), r.err)
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	in.spare = make(chan *chunk, 2*inFlight+8)
	filled, ready := make(chan *chunk, inFlight), make(chan *chunk, inFlight)
	go in.readAll(reading, filled)
	go func() {
		defer close(ready)
		r.processAll(reading, first, filled, ready)
		stop()
		for c := range filled { // the source must be done with src before Read returns
			chunks.Put(c)
		}
	}()
	var previous *chunk // a batch starts with lines that point into the chunk before
	var err error
	ended := false
	for c := range ready {
		if err == nil {
			if err = sink(c.out); err != nil {
				stop()
			}
		}
		if previous != nil {
			in.spare <- previous
		}
		previous, ended = c, c.last
	}
	for in.spare <- previous; len(in.spare) > 0 && r.stats.Bytes < pooledInput; {
		chunks.Put(<-in.spare)
	}
	if err == nil && !ended {
		err = ctx.Err()
	}
	return r.total(), cmp.Or(err, r.err)
}

// processAll passes on c, which is prepared, and each later chunk, until the input or ctx ends.
func (r *reader) processAll(ctx context.Context, c *chunk, filled <-chan *chunk, ready chan<- *chunk) {
	var next *chunk
	judgeNext := func() {
		if next = <-filled; next != nil {
			r.judgeRows(next)
		}
	}
	for ; ; r.prepare(c) {
		// Mending a torn chunk takes as long as judging one, so the next is judged meanwhile.
		// Rows are not, since they cannot be judged until a torn header has been mended.
		var beside sync.WaitGroup
		overlaps := c.torn && !c.last && r.stats.Bytes > early && !r.hasRows()
		if overlaps {
			r.judged = r.fork()
			beside.Go(judgeNext)
		}
		last := c.last
		r.finish(c)
		if ready <- c; last {
			return
		}
		if beside.Wait(); overlaps {
			r.adoptNews(r.judged)
		} else {
			judgeNext()
		}
		if c = next; c == nil || ctx.Err() != nil {
			return
		}
	}
}
