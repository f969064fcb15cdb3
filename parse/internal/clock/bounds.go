package clock

import (
	"math/bits"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// An ID names one of the clocks of a stream. The zero ID is none.
type ID uint8

// The clocks. Where a runtime has none, the first that a stream has is the one that it is drawn on.
const (
	Boot = ID(format.Boot)
	Wall = ID(format.Wall)
	Own  = ID(format.Own)

	// The others are read from stamps on text. Each kind may be in a zone of its own.

	Wrapper   = Own + 1 // when a launcher or a collector took the line
	Dated     = Own + 2 // 2025-03-01 12:00:00
	Yearless  = Own + 3 // I0301 12:00:00
	TimeOfDay = Own + 4 // 12:00:00
	clocks    = Own + 5
)

// A Shift says how the times of one clock are drawn on another.
type Shift struct {
	// By is added to them.
	By model.Time
	// Doubt is how much earlier than drawn they may have been, or Unbounded.
	Doubt model.Time
	// Moved says that there are two clocks, so that the places are not measured.
	Moved bool
}

// Unbounded is longer than any log, and can be added to any time.
const Unbounded = model.Time(1 << 62)

// Apply returns a time as it is drawn, which is never before 0.
func (s Shift) Apply(t model.Time) model.Time { return max(t+s.By, 0) }

// bounds holds what the order of a stream's lines says about the offsets between its clocks.
type bounds struct {
	seen  uint8 // a bit for each clock
	fresh uint8 // the same, in the file that is being read
	last  [clocks]model.Time
	// gaps[a][b] is the least that a time of b has been ahead of an earlier line's time of a.
	gaps [clocks][clocks]gap
}

type gap struct {
	least model.Time
	known bool
}

func (b *bounds) saw(c ID, t model.Time) {
	for rest := b.fresh &^ (1 << c); rest != 0; rest &= rest - 1 {
		other := bits.TrailingZeros8(rest)
		g, ahead := &b.gaps[other][c], t-b.last[other]
		if !g.known || ahead < g.least {
			*g = gap{ahead, true}
		}
	}
	b.last[c] = t
	b.seen |= 1 << c
	b.fresh |= 1 << c
}

func (b *bounds) forget(c ID) {
	b.fresh &^= 1 << c
	for other := range clocks {
		b.gaps[c][other], b.gaps[other][c] = gap{}, gap{}
	}
}

// between returns the least and the most that can be added to times of c to put them on base.
func (b *bounds) between(c, base ID) (least, most model.Time) {
	least, most = -Unbounded, Unbounded
	if g := b.gaps[base][c]; g.known {
		least = -g.least
	}
	if g := b.gaps[c][base]; g.known {
		most = g.least
	}
	return least, most
}

// shift returns how times of c are drawn on base, and whether anything relates the two.
func (b *bounds) shift(c, base ID) (s Shift, related bool) {
	least, most := b.between(c, base)
	if b.agree(c, base) {
		return Shift{Moved: true}, true
	}
	// A wrapper stamps the runtime's own lines, which relates its clock best. Others may read the same one.
	for _, better := range []ID{Wrapper, Wall} {
		if c == better || better == base {
			break
		}
		if !b.agree(c, better) {
			continue
		}
		s, related = b.shift(better, base)
		if related {
			by := min(max(s.By, least), most)
			return Shift{By: by, Doubt: min(s.Doubt, doubt(by, least)), Moved: true}, true
		}
	}
	switch {
	case least == -Unbounded && most == Unbounded:
		return Shift{}, false
	case most == Unbounded, c == Wrapper && least != -Unbounded:
		// A wrapper's stamp is late by however long the line waited, so only the line that waited least counts.
		return Shift{By: least, Moved: true}, true
	}
	// A program logs what it is about to do, so the latest place is the likeliest. It also
	// holds if its lines waited in a buffer, or its stamps are cut to milliseconds, where least does not.
	by := most - min(max(most-least, 0)/2, Step)
	return Shift{By: by, Doubt: doubt(by, least), Moved: true}, true
}

func doubt(by, least model.Time) model.Time {
	if least == -Unbounded {
		return Unbounded
	}
	return max(by-least, 0)
}

// agree reports whether two clocks seem to be one: they count from the same moment, and the lines are in order as they stand.
func (b *bounds) agree(c, other ID) bool {
	const (
		coarsest = model.Time(time.Second)      // of stamps
		nextZone = model.Time(15 * time.Minute) // the least by which time zones differ
	)
	least, most := b.between(c, other)
	if isCalendar(c) && isCalendar(other) {
		isNear := min(max(least, -least), max(most, -most)) < nextZone
		return least <= coarsest && -coarsest <= most && isNear
	}
	isSteady := min(c, other) == Boot && max(c, other) == Own
	isEnclosed := least != -Unbounded && most != Unbounded
	return isSteady && isEnclosed && least <= 0 && 0 <= most
}

func isCalendar(c ID) bool { return c == Wall || c == Wrapper || c == Dated }
