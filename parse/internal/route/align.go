package route

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/roster"
)

// An aligner gives a collective that has no time the same place on every rank: where the first of them logged it.
// The zero value is ready.
type aligner struct {
	recent, older map[format.Key]format.Place
}

const (
	// collectiveWidth leaves room for a name, among the lines around it.
	collectiveWidth = 24 * clock.Step
	// maxAligned is how many collectives are remembered at least. A rank that lags by more is drawn where its lines stand.
	maxAligned = 1 << 19
)

// align sets both ends of a collective that has just been placed.
func (a *aligner) align(r *format.Record, run *roster.Roster) {
	place := a.recent[r.Key]
	if place == 0 {
		place = a.older[r.Key]
	}
	if place == 0 {
		place = r.Place
		run.Tick += collectiveWidth
		a.remember(r.Key, place)
	}
	r.Place, r.EndPlace = place, place+collectiveWidth
}

func (a *aligner) remember(key format.Key, place format.Place) {
	if key == 0 {
		return
	}
	if a.recent == nil || len(a.recent) == maxAligned {
		a.recent, a.older = map[format.Key]format.Place{}, a.recent
	}
	a.recent[key] = place
}
