// Package build turns the routed records of a run into spans.
//
// It takes a queue of events for each store, and gives each to its process, which
// pairs, follows and correlates it. A [Shard] owns one store and the state of the
// processes that draw on it. Shards share nothing, so they are built side by side.
package build

import (
	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/drawn"
	"github.com/tracemend/tracemend/parse/internal/roster"
	"github.com/tracemend/tracemend/parse/internal/route"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A Run is the shards of one run.
type Run struct {
	Roster *roster.Roster
	Exits  route.Exits
	Arrows chunked.List[drawn.Arrow] // not tied yet
	Shards []*Shard                  // those in use, in the order of their first events

	byStore     [store.Count]*Shard
	processes   []*process // by id; nil for one that has had no event
	guests      []*process // by number, likewise
	notes       []*notes   // by writer, likewise
	correlation int64
}

// A Shard is a store and the processes that draw on it.
type Shard struct {
	Store     *store.Store
	run       *Run
	processes []*process
	queue     []route.Event
}

// New returns a run with no events. correlation is as for [store.New].
func New(name string, correlation int64) *Run {
	return &Run{Roster: roster.New(name), correlation: correlation}
}

func (r *Run) shard(number int) *Shard {
	if r.byStore[number] == nil {
		r.byStore[number] = &Shard{Store: store.New(number, r.correlation), run: r}
		r.Shards = append(r.Shards, r.byStore[number])
	}
	return r.byStore[number]
}

// Assign gives the shards their queues, and returns those that now have something to Build.
func (r *Run) Assign(queues *route.Queues) (busy []*Shard) {
	r.grow()
	for number, queue := range queues {
		if len(queue) > 0 {
			s := r.shard(number)
			s.queue, busy = queue, append(busy, s)
		}
	}
	return busy
}

// grow makes room for all that the roster lists, so that shards need only fill in their own.
func (r *Run) grow() {
	r.processes = append(r.processes, make([]*process, len(r.Roster.Processes)-len(r.processes))...)
	r.guests = append(r.guests, make([]*process, len(r.Roster.Guests)-len(r.guests))...)
	r.notes = append(r.notes, make([]*notes, len(r.Roster.Writers)-len(r.notes))...)
}

// Build builds the events that the shard was assigned.
func (s *Shard) Build() {
	for i := range s.queue {
		e := &s.queue[i]
		switch {
		case e.Process != nil:
			p := s.process(e.Process)
			if e.Mixed != p.mixed {
				p.setMixed(e.Mixed)
			}
			p.take(e.Record, &e.At)
		case e.Record.Kind == format.Output:
			s.notes(e.Writer).drawOutput(e.Record, &e.At)
		default:
			s.notes(e.Writer).recordDamage(e.Record, &e.At)
		}
	}
}

// Finish draws what the shard's processes still hold, since the run has ended.
func (s *Shard) Finish() {
	for _, p := range s.processes {
		p.finish()
	}
	s.Store.Held, s.Store.HeldEvents = 0, 0
}

func (s *Shard) process(who *roster.Process) *process {
	if who.Guest != nil {
		return s.guest(who.Guest)
	}
	p := &s.run.processes[who.Info.ID]
	if *p == nil {
		*p = newProcess(who, s.Store, &s.run.Exits)
		s.processes = append(s.processes, *p)
	}
	return *p
}

func (s *Shard) notes(w *roster.Writer) *notes {
	n := &s.run.notes[w.Number]
	if *n == nil {
		*n = &notes{canvas: s.Store.Canvas(store.WritersOwner, w.Number)}
	}
	return *n
}

// Size returns the number of events that the stores hold, and about how many bytes the run takes.
func (r *Run) Size() (events int, bytes int64) {
	for _, s := range r.Shards {
		events += s.Store.Events.Len() + s.Store.HeldEvents
		bytes += s.Store.Events.Size() + s.Store.Held
	}
	return events, bytes
}

// HoldsWork reports whether device work waits for the end of the run, so that no part can be cut before that.
func (r *Run) HoldsWork() bool {
	for _, s := range r.Shards {
		if s.Store.HeldEvents > 0 {
			return true
		}
	}
	return false
}

// Report tells the roster what only building has shown of each process, and ties the arrows between drawings.
func (r *Run) Report() {
	var sheets []*drawn.Sheet
	for _, p := range r.processes {
		if p != nil {
			p.report()
		}
		if p != nil && p.sheet != nil {
			sheets = append(sheets, p.sheet)
		}
	}
	drawn.Tie(sheets, &r.Arrows)
}

// DrawDamage adds the span of a case of damage.
func (r *Run) DrawDamage(sighting *store.Sighting) {
	r.grow()
	w := r.Roster.Writers[sighting.Writer]
	if sighting.Timed {
		w.Placer.Pin(sighting.Moment)
	}
	r.shard(w.Store).notes(w).drawDamage(sighting)
}
