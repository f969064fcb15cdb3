package export

import (
	"context"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
)

// segmentEvents is how many events are encoded as one unit. It is fixed, so
// that the output does not depend on the number of cores.
const segmentEvents = 1 << 15

// A segment is a run of events that is encoded without regard to the others.
type segment struct {
	number   int
	slots    []slot
	counters []model.Counter
}

// segments cuts the spans, and then the counters, into segments. There is always one.
func (l *layout) segments(yield func(segment) bool) {
	s := segment{slots: l.slots}
	for ; len(s.slots) > segmentEvents; s.number, s.slots = s.number+1, s.slots[segmentEvents:] {
		if !yield(segment{number: s.number, slots: s.slots[:segmentEvents]}) {
			return
		}
	}
	for c := range l.trace.Counters() {
		if len(s.slots)+len(s.counters) == segmentEvents {
			if !yield(s) {
				return
			}
			s = segment{number: s.number + 1, counters: make([]model.Counter, 0, segmentEvents)}
		}
		s.counters = chunked.Append(s.counters, c)
	}
	yield(s)
}

// An encoder turns a segment into bytes that stay valid until its next use.
type encoder interface {
	encode(l *layout, s segment) ([]byte, error)
}

// writeSegments encodes the segments on all cores, with encoders from pool, and writes them in order.
func (l *layout) writeSegments(w io.Writer, pool *sync.Pool) error {
	work, failed := errgroup.WithContext(context.Background())
	work.SetLimit(runtime.GOMAXPROCS(0) + 1) // one more fills the gaps while others wait their turn
	written := make(chan struct{})
	close(written)
	for s := range l.segments {
		if failed.Err() != nil {
			break
		}
		turn, done := written, make(chan struct{})
		written = done
		work.Go(func() error {
			e := pool.Get().(encoder)
			defer pool.Put(e)
			data, err := e.encode(l, s)
			if err != nil {
				return err
			}
			select {
			case <-failed.Done():
				return nil
			case <-turn:
			}
			if _, err = w.Write(data); err == nil {
				close(done)
			}
			return err
		})
	}
	return work.Wait()
}
