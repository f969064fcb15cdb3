package roster

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
)

// A Guest is records that are built apart from their process: the program's own, or those
// of another clock than its runtime's. So they never pair with the runtime's, and their times
// are never compared. Their process, and their place in time, are settled when they are linked.
type Guest struct {
	// Process stands in for theirs while they are built. It is not among the roster's.
	Process
	Number int    // from 1
	Name   string // of its format, if that is an application's
	Clock  clock.ID

	// Home is the process that it is drawn in, and Shift how. They are set by SettleGuests.
	Home  *Process
	Shift clock.Shift

	identity
	known  *Process // if its records tell it as any others do
	made   *Process // one that was added for it, which stays its home
	apart  *Process // the same, for as long as nothing relates its clock
	keeper *Writer  // whose clock it is drawn on
}

// An identity is what an application's line says of who wrote it.
type identity struct {
	rank      format.Rank
	host      string
	processID int64
}

type guestKey struct {
	writer *Writer
	known  *Process
	name   string
	clock  clock.ID
	identity
}

// IsGuest reports whether a record of w in the format f is a guest's.
func (w *Writer) IsGuest(record *format.Record, f *format.Format) bool {
	c := clock.ID(record.Clock)
	switch {
	case f.Application:
		return true
	case c == 0 || c == w.Placer.Main():
		return false
	}
	// A library's stamped message may well come before the first line of the runtime.
	isAside := record.Kind == format.Instant || record.Flags.Has(format.Late)
	isOnlyClock := record.About != "" // such a writer has no lines of its own
	leads := f.Runtime != "" || c == clock.Boot || isOnlyClock
	if leads || !isAside {
		w.Placer.Lead(c)
	}
	return c != w.Placer.Main()
}

// Author returns the process, or the stand-in for one, in which a record of w is built.
func (r *Roster) Author(w *Writer, record *format.Record, f *format.Format) *Process {
	if !w.IsGuest(record, f) {
		return r.ProcessOf(w, record)
	}
	key := guestKey{writer: w, clock: clock.ID(record.Clock)}
	if f.Application {
		key.name, key.identity = f.Name, identity{record.Rank, record.Host, record.PID}
	} else {
		key.known = r.Process(w, record.PID)
		key.known.Adopt(f)
	}
	g := r.guestsByKey[key]
	if g == nil {
		g = r.addGuest(key)
		g.Adopt(f)
	}
	return &g.Process
}

func (r *Roster) addGuest(key guestKey) *Guest {
	key.host = strings.Clone(key.host)
	g := &Guest{Number: len(r.Guests) + 1, Name: key.name, Clock: key.clock, identity: key.identity, known: key.known}
	// With the store of its writer's output, their ids tell which came first.
	g.Process = Process{Writer: key.writer, Store: key.writer.Store, Guest: g}
	if g.known != nil {
		g.Info.ID, g.Store = g.known.Info.ID, g.known.Store
	}
	if r.guestsByKey == nil {
		r.guestsByKey = map[guestKey]*Guest{}
	}
	r.guestsByKey[key], r.Guests = g, append(r.Guests, g)
	return g
}

// SawGuest takes a record of a guest that was written at its time.
func (r *Roster) SawGuest(g *Guest, m clock.Moment) {
	g.Saw(m)
	g.Writer.Placer.SawOther(m)
	if plain := r.standIn(g.Writer); plain != nil {
		plain.SawOther(m)
	}
}

// SawStamp takes the stamp on a line of w. See [clock.Placer.SawStamp].
func (r *Roster) SawStamp(w *Writer, m clock.Moment) {
	w.Placer.SawStamp(m)
	if plain := r.standIn(w); plain != nil && m.Tick != 0 {
		plain.SawUntimed()
		plain.SawStamp(m)
	}
}

// standIn returns the placer that may turn out to place the lines of w, or nil.
// That is the one of the lines with no label, for as long as no runtime has written behind that of w.
func (r *Roster) standIn(w *Writer) *clock.Placer {
	plain := r.Plain().Current()
	if w == plain || w.Placer.Main() != 0 {
		return nil
	}
	return &plain.Placer
}

// SawHostOf takes the host that a record names, for the process that it is known to be from.
func (g *Guest) SawHostOf(record *format.Record) {
	if g.known != nil {
		g.known.SawHost(record.Host)
	}
}

// SawLateGuest takes the times of a guest's record that was written from a buffer.
func (g *Guest) SawLateGuest(start, end model.Time) {
	g.Saw(clock.Moment{Time: start, Timed: true})
	g.Saw(clock.Moment{Time: end, Timed: true})
}

// Guest returns the guest with a number, or nil for 0.
func (r *Roster) Guest(number int) *Guest {
	if number == 0 {
		return nil
	}
	return r.Guests[number-1]
}

// BeginFile says that the order of the lines starts anew.
func (r *Roster) BeginFile() {
	for _, w := range r.Writers {
		w.Placer.BeginFile()
	}
}
