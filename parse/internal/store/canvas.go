package store

import (
	"strings"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
)

// A Canvas is one process's way into its store.
type Canvas struct {
	// Guest is the number of the guest that draws on it, or 0.
	Guest int

	store   *Store
	process model.ProcessID
	writer  int
}

// Canvas returns the canvas of a process, whose lines come from the writer with the given number.
func (s *Store) Canvas(process model.ProcessID, writer int) *Canvas {
	return &Canvas{store: s, process: process, writer: writer}
}

// NewID reserves the id of a span. The ids of one process rise in the order they are reserved.
func (c *Canvas) NewID() model.SpanID {
	c.store.ids++
	return c.store.LastID()
}

// Correlation returns the correlation id for the flows of a span, or 0 if flows need none.
func (c *Canvas) Correlation(id model.SpanID) int64 {
	if c.store.correlation == 0 {
		return 0
	}
	return c.store.correlation + int64(id)
}

// Span starts a span, to be filled and passed to Add. The next call reuses its memory.
func (c *Canvas) Span(category model.Category, name string, at model.Position) *model.Span {
	s := &c.store.span
	*s = model.Span{}
	s.Category, s.Name, s.Position = category, name, at
	return s
}

// Add adds a copy of a span, and returns its id.
func (c *Canvas) Add(s *model.Span) model.SpanID {
	if s.ID == 0 {
		s.ID = c.NewID()
	}
	return c.store.Events.Add(s)
}

// AddInstant adds a span of no length, on a track of times if the moment has one and else on one of ticks.
func (c *Canvas) AddInstant(s *model.Span, track model.TrackID, at clock.Moment) model.SpanID {
	s.Track, s.Start, s.End = track, at.Drawn(), at.Drawn()
	if !at.Timed {
		s.Timing = model.TimingOrder
	}
	return c.Add(s)
}

// AddFlow adds an arrow.
func (c *Canvas) AddFlow(from, to model.SpanID) {
	c.store.Events.AddFlow(model.Flow{From: from, To: to})
}

// AddCounter adds a sample.
func (c *Canvas) AddCounter(sample model.Counter) { c.store.Events.AddCounter(sample) }

// AddAllocation records an allocation or a release.
func (c *Canvas) AddAllocation(a model.Allocation) {
	a.Process = c.process
	c.store.Events.AddAllocation(a)
}

// Keep returns a lasting copy of a text that is likely to come again, such as a name.
func (c *Canvas) Keep(text string) string { return c.store.keep(text) }

// AppendArgs appends lasting copies of args to list.
func (c *Canvas) AppendArgs(list, args []model.Arg) []model.Arg {
	for _, a := range args {
		a.Name, a.Text = c.Keep(a.Name), strings.Clone(a.Text)
		list = append(list, a)
	}
	return list
}

// Labels returns room for the labels of the span in hand.
func (c *Canvas) Labels() *label.Scratch { return &c.store.labels }

// Hold counts memory that the process keeps for the end of the run.
func (c *Canvas) Hold(bytes int64) { c.store.Held += bytes }

// HoldEvent is Hold for an event that is drawn only then.
func (c *Canvas) HoldEvent(bytes int64) {
	c.store.HeldEvents++
	c.Hold(bytes)
}

// A Slot remembers a track that is made when it is first needed. The zero value has none yet.
type Slot struct {
	ID   model.TrackID
	Made bool
}

// Slots is a track of times and its counterpart of ticks.
type Slots struct{ times, ticks Slot }

// For returns one of the two.
func (s *Slots) For(ticks bool) *Slot {
	if ticks {
		return &s.ticks
	}
	return &s.times
}

// Track returns the track of a slot, after making it if need be. If ticks is set, it holds ticks in place of times.
func (c *Canvas) Track(slot *Slot, track model.Track, ticks bool) model.TrackID {
	if slot.Made {
		return slot.ID
	}
	track.Process = c.process
	*slot = Slot{model.TrackID(len(c.store.Tracks)), true}
	c.store.Tracks = chunked.Append(c.store.Tracks, Track{track, c.writer, c.Guest, ticks})
	return slot.ID
}

// Describe replaces what is known of a track that has been made.
func (c *Canvas) Describe(id model.TrackID, track model.Track) {
	track.ID, track.Process = 0, c.process
	track.Name, track.GPU = strings.Clone(track.Name), strings.Clone(track.GPU)
	c.store.Tracks[id].Track = track
}
