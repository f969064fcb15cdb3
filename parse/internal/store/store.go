// Package store keeps the events of some of a run's processes until they are linked into a trace.
//
// A run has up to [Count] stores, so that as many goroutines can build processes
// side by side. Each process draws on its store through a [Canvas]. A store owns
// its spans, tracks and damage, and a share of the run's span ids.
package store

import (
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/label"
)

// Count is how many stores a run can have. It does not follow the number of cores, since the trace must not.
const Count = 16

// idBlock is how many ids in a row belong to one store. Whole blocks keep an index of the ids compact.
const idBlock = 256

// A Store holds events whose process, track and span ids count within their run.
type Store struct {
	Events model.Builder
	Tracks []Track
	// Held is about how many bytes its processes keep for the end of the run.
	Held int64
	// HeldEvents is how many events are among that.
	HeldEvents int

	number      int
	ids         uint64 // how many it has given out
	correlation int64  // see New
	damage      damageLog

	span   model.Span
	labels label.Scratch
	texts  intern.Table
}

// A Track is a track with the number of the writer whose lines it shows.
type Track struct {
	model.Track
	Writer int
	Guest  int  // the number of the guest whose records it shows, or 0
	Ticks  bool // it holds ticks, which that writer's placer turns into times
}

// WritersOwner stands for the process that a writer's output and damage belong to, which is known only when its lines end.
const WritersOwner = ^model.ProcessID(0)

// New returns the store with a number below Count. If correlation is not 0, the two ends of each
// flow get a correlation id from there on, so that the link survives when they land in different parts.
func New(number int, correlation int64) *Store {
	return &Store{number: number, correlation: correlation}
}

// LastID returns the highest span id that the store has given out, or 0.
func (s *Store) LastID() model.SpanID {
	if s.ids == 0 {
		return 0
	}
	block, offset := (s.ids-1)/idBlock, (s.ids-1)%idBlock
	return model.SpanID((block*Count+uint64(s.number))*idBlock + offset + 1)
}

// maxTexts bounds the table of strings that outlive their record.
const maxTexts = 1 << 16

func (s *Store) keep(text string) string {
	if text == "" {
		return ""
	}
	if s.texts.Len() >= maxTexts {
		s.texts.Reset()
	}
	return s.texts.Keep(text)
}
