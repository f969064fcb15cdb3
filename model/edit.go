package model

import (
	"fmt"
	"maps"
	"slices"
)

// Filter returns a trace with the spans of t for which keep reports true. A flow goes when
// either of its ends does. Ids, tracks, processes, counters, allocations and damage stay as
// they are, so the parts of a trace can be filtered one by one.
//
// A verdict on the result would blame whatever is left in it. Take that from t.
// If any span goes, the processes are marked as Partial.
func Filter(t *Trace, keep func(Span) bool) *Trace {
	b := t.outline()
	kept := make([]bool, t.Len())
	for i := range kept {
		s := t.At(i)
		kept[i] = keep(s)
		if kept[i] {
			b.Add(&s)
		}
	}
	if slices.Contains(kept, false) {
		for i := range b.t.processes {
			b.t.processes[i].Partial = true
		}
	}
	isDropped := func(id SpanID) bool {
		i, inThisPart := t.Find(id)
		return inThisPart && !kept[i]
	}
	for f := range t.Flows() {
		if !isDropped(f.From) && !isDropped(f.To) {
			b.AddFlow(f)
		}
	}
	for c := range t.Counters() {
		b.AddCounter(c)
	}
	return b.Build()
}

// Map returns a trace in which each span of t is replaced by what change returns for it.
// A span keeps its ID, and so its flows. It may move to any other track of t.
//
// If all the spans of a process move by the same time, its counters, Start and End move
// with them. Otherwise Start and End widen as needed. [Trace.Check] reports a change that
// breaks the model, such as a span that ends before it starts.
func Map(t *Trace, change func(Span) Span) *Trace {
	b := t.outline()
	moves := make([]move, len(t.processes))
	for old := range t.Spans() {
		s := change(old)
		s.ID = old.ID
		b.Add(&s)
		if p, ok := t.ownerOf(old.Track); ok {
			moves[p].note(s.Start - old.Start)
		}
	}
	for id, m := range moves {
		if p := &b.t.processes[id]; m.by != 0 {
			p.Start, p.End = m.apply(p.Start), m.apply(p.End)
		}
	}
	for f := range t.Flows() {
		b.AddFlow(f)
	}
	for c := range t.Counters() {
		if p, ok := t.ownerOf(c.Track); ok {
			c.Time = moves[p].apply(c.Time)
		}
		b.AddCounter(c)
	}
	return b.Build()
}

// A move is the time by which all the spans of a process have moved, or 0 if they differ.
type move struct {
	by   Time
	seen bool
}

func (m *move) note(by Time) {
	switch {
	case !m.seen:
		m.by, m.seen = by, true
	case by != m.by:
		m.by = 0
	}
}

func (m move) apply(t Time) Time { return max(t+m.by, 0) }

// ownerOf returns the process of a track. Only a trace that fails Check has tracks without one.
func (t *Trace) ownerOf(track TrackID) (id ProcessID, ok bool) {
	if !t.hasTrack(track) {
		return 0, false
	}
	id = t.tracks[track].Process
	return id, t.hasProcess(id)
}

// outline returns a builder that has all of t but its spans, flows and counters.
func (t *Trace) outline() *Builder {
	b := &Builder{reach: make([]reach, len(t.tracks))}
	b.t.processes, b.t.processGaps = slices.Clone(t.processes), maps.Clone(t.processGaps)
	b.t.tracks, b.t.trackGaps = slices.Clone(t.tracks), maps.Clone(t.trackGaps)
	b.t.inputs = t.inputs
	b.addNotes(t, 0)
	return b
}

// addNotes adds the allocations and damage of t, whose processes start at the given id in b.
func (b *Builder) addNotes(t *Trace, firstProcess ProcessID) {
	for a := range t.Allocations() {
		a.Process += firstProcess
		b.AddAllocation(a)
	}
	for d := range t.Damage() {
		b.AddDamage(d)
	}
}

// Merge returns one trace with all that the given ones hold. The first keeps its ids, and
// those of the others follow. Times stay as they are; use [Map] to move them.
//
// The processes of different traces stay apart and are not taken to share a clock. One whose
// name an earlier trace has used gets the number of its trace, as in "rank 0 (2)".
func Merge(traces ...*Trace) *Trace {
	m := merger{names: map[string]bool{}}
	m.b.t.processGaps, m.b.t.trackGaps = gaps{}, gaps{}
	for i, t := range traces {
		firstProcess := m.addProcesses(t, i+1)
		m.addEvents(t, m.addTracks(t, firstProcess))
		m.b.addNotes(t, firstProcess)
		m.b.t.inputs = append(m.b.t.inputs, t.inputs...)
	}
	return m.b.Build()
}

// A merger appends traces to a builder, each with ids beyond those in use.
type merger struct {
	b        Builder
	names    map[string]bool // of the processes of earlier traces
	clocks   int
	lastSpan SpanID // the highest id of a span or of a flow's end
}

func (m *merger) addProcesses(t *Trace, number int) (first ProcessID) {
	first = ProcessID(len(m.b.t.processes))
	firstClock := m.clocks
	for _, p := range t.processes {
		isGap := !t.hasProcess(p.ID)
		p.ID += first
		p.Clock += firstClock
		for m.names[p.Name] {
			p.Name = fmt.Sprintf("%s (%d)", p.Name, number)
		}
		m.b.SetProcess(p)
		if isGap {
			m.b.t.processGaps[uint32(p.ID)] = true
		}
		m.clocks = max(m.clocks, p.Clock+1)
	}
	for _, p := range m.b.t.processes[first:] {
		m.names[p.Name] = p.Name != ""
	}
	return first
}

func (m *merger) addTracks(t *Trace, firstProcess ProcessID) (first TrackID) {
	first = TrackID(len(m.b.t.tracks))
	for _, track := range t.tracks {
		isGap := !t.hasTrack(track.ID)
		track.ID += first
		track.Process += firstProcess
		m.b.SetTrack(track)
		if isGap {
			m.b.t.trackGaps[uint32(track.ID)] = true
		}
	}
	return first
}

func (m *merger) addEvents(t *Trace, firstTrack TrackID) {
	offset := m.lastSpan
	for s := range t.Spans() {
		s.ID += offset
		s.Track += firstTrack
		m.lastSpan = max(m.lastSpan, m.b.Add(&s))
	}
	for f := range t.Flows() {
		f.From += offset
		f.To += offset
		m.b.AddFlow(f)
		m.lastSpan = max(m.lastSpan, f.From, f.To)
	}
	for c := range t.Counters() {
		c.Track += firstTrack
		m.b.AddCounter(c)
	}
}
