package lines

import (
	"sync"

	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/unwrap"
)

// A Batch is one chunk of the input on its way to whole lines.
type Batch struct {
	// Lines and their text do not change from the end of Mend until Release.
	Lines []*scan.Line
	// Last says that the input ends here, and Err why, if not at its end. Everything before an error is still given.
	Last bool
	Err  error

	chunk       chunk.Chunk
	arena       scan.Arena
	unwrapper   unwrap.Unwrapper
	scannedWith *unwrap.Snapshot // nil if it has not been scanned
}

// Final reports whether the source has nothing after b.
func (b *Batch) Final() bool { return b.chunk.Last }

// Quiet reports whether b ends early, because more of the source is slow to come.
func (b *Batch) Quiet() bool { return b.chunk.Quiet }

// pool keeps batches from one input for the next, since making one costs more than reading a small file.
var pool = sync.Pool{New: func() any { return new(Batch) }}

// maxPooledInput is the size of an input after which memory is worth more than batches kept for the next.
const maxPooledInput = 32 << 20

// A shelf holds the batches of one input that are not in use.
type shelf struct {
	mu   sync.Mutex
	free []*Batch
	// The first lines of a batch point into the one before, so the latest to be released is not free yet.
	latest *Batch
}

func (s *shelf) take() *Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	var b *Batch
	if last := len(s.free) - 1; last >= 0 {
		b, s.free = s.free[last], s.free[:last]
	} else {
		b = pool.Get().(*Batch)
	}
	b.Last, b.Err, b.scannedWith = false, nil, nil
	return b
}

func (s *shelf) release(b *Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil {
		s.free = append(s.free, s.latest)
	}
	s.latest = b
}

func (s *shelf) close(inputSize int64) {
	s.release(nil)
	if inputSize < maxPooledInput {
		for _, b := range s.free {
			pool.Put(b)
		}
	}
	s.free = nil
}
