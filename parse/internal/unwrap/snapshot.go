package unwrap

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A Snapshot is all that has been learned about an input up to some chunk. It never
// changes. The lines of a chunk depend on nothing but its text and a Snapshot.
type Snapshot struct {
	formats scan.Known
	wrapping
	roster *roster
}

// wrapping is what has been learned about the wrappers of an input.
type wrapping struct {
	chains     chains
	hasPlain   bool   // some record had no wrapper
	enveloped  bool   // some line was an envelope
	numberWord string // what the number in a label is called
	unfinished continuations
}

// NewSnapshot returns what is known before the first line of an input.
func NewSnapshot(formats []*format.Format) *Snapshot {
	return &Snapshot{scan.NewKnown(formats), wrapping{numberWord: rankWord}, newRoster()}
}

// MidLine reports whether some line waits for its rest. The next chunk is then sure to end in another Snapshot.
func (s *Snapshot) MidLine() bool { return len(s.unfinished) > 0 }

// Snapshot returns what u knows. That is the one it started from unless it has learned something,
// which is seldom in a steady log: the order in which formats and chains were last used does not count.
func (u *Unwrapper) Snapshot() *Snapshot {
	if u.start.formats.Covers(&u.Scanner.Known) && u.start.covers(&u.wrapping) {
		return u.start
	}
	s := &Snapshot{u.Scanner.Clone(), u.wrapping, u.start.roster}
	s.unfinished = s.unfinished.clone()
	return s
}

// covers reports whether w holds all that has been learned in later, which began as its copy.
func (w *wrapping) covers(later *wrapping) bool {
	if len(w.unfinished) > 0 || len(later.unfinished) > 0 {
		return false
	}
	hasNewChain := slices.ContainsFunc(later.chains, func(c chain) bool { return !w.chains.has(c) })
	sameSigns := w.hasPlain == later.hasPlain && w.enveloped == later.enveloped && w.numberWord == later.numberWord
	return sameSigns && !hasNewChain
}
