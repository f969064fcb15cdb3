// Package clock says where a record stands, and gives times to the events that have none.
//
// Every record has a tick, which is its place in the stream. Events with no time
// are stored with their ticks. A [Placer] takes the records whose tick and time are
// both known, owns them as anchors, and gives a time for any tick. Where a stream
// holds several clocks, it also bounds their offsets by the order of the lines, and gives a [Shift] for each.
package clock

import "github.com/tracemend/tracemend/model"

// Step is how far apart the ticks of two records are. Where nothing places them, ticks are drawn as nanoseconds.
const Step = 1000

// A Moment is a place in the stream, and the latest time of its process there.
type Moment struct {
	Tick, Time model.Time
	Timed      bool // Time is the record's own
	Clock      ID   // of Time; 0 stands for the main clock of its writer
}

// On returns the moment as it goes on a track of ticks, or on one of times.
func (m Moment) On(ticks bool) model.Time {
	if ticks {
		return m.Tick
	}
	return m.Time
}

// Drawn returns the moment's time if it has one, and else its tick.
func (m Moment) Drawn() model.Time { return m.On(!m.Timed) }

// At is where a record stands.
type At struct {
	Moment
	model.Position
	Late bool // it was written from a buffer, so its tick says nothing about its time
	Lost Lost
	// Latest is the latest time of its process so far.
	Latest model.Time
}

// A Mark is enough of an At to say what it precedes, even in a later file.
type Mark struct {
	tick model.Time
	line int64
}

// Mark returns the mark of a record.
func (at *At) Mark() Mark { return Mark{at.Tick, at.Line} }

// Precedes reports whether the marked record stands before another. Late records share a tick, and their lines tell.
func (m Mark) Precedes(other *At) bool {
	return m.tick < other.Tick || m.tick == other.Tick && m.line < other.Line
}

// Lost counts the records of a writer that may be missing so far.
type Lost uint64

// HidesCall reports whether enough went missing since an earlier count to hide
// one call's exit and another's enter.
func (now Lost) HidesCall(since Lost) bool { return now >= since+2 }

// Slack is how far a device's times may lie outside the records around them before they count as another clock's.
const Slack = 1_000_000
