package export

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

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

func (l *layout) segment(n int) segment {
	from, to, spans := n*segmentEvents, (n+1)*segmentEvents, len(l.slots)
	clamp := func(i, size int) int { return min(max(i, 0), size) }
	return segment{
		n,
		l.slots[clamp(from, spans):clamp(to, spans)],
		l.counters[clamp(from-spans, len(l.counters)):clamp(to-spans, len(l.counters))],
	}
}

// An encoder turns a segment into bytes that stay valid until its next use.
type encoder interface {
	encode(l *layout, s segment) ([]byte, error)
}

// writeSegments encodes the segments on all cores, with encoders from pool,
// and writes them in order. There is always a segment 0.
func (l *layout) writeSegments(w io.Writer, pool *sync.Pool) error {
	count := (len(l.slots)+len(l.counters))/segmentEvents + 1
	turns := make([]chan error, count+1) // turns[n] carries the outcome of all before n
	for n := range turns {
		turns[n] = make(chan error, 1)
	}
	turns[0] <- nil
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		e := pool.Get().(encoder)
		defer pool.Put(e)
		for n := int(next.Add(1)) - 1; n < count; n = int(next.Add(1)) - 1 {
			var data []byte
			var err error
			if !failed.Load() {
				data, err = e.encode(l, l.segment(n))
			}
			if earlier := <-turns[n]; earlier != nil {
				err = earlier
			}
			if err == nil {
				_, err = w.Write(data)
			}
			failed.Store(err != nil)
			turns[n+1] <- err
		}
	}
	// One worker more than there are cores fills the gaps while others wait their turn.
	for range min(runtime.GOMAXPROCS(0), count-1) {
		go work()
	}
	work()
	return <-turns[count]
}
