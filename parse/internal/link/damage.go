package link

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracemend/tracemend/parse/internal/build"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A damageDrawer chooses which of a run's damage gets spans: the first of each kind
// in each file, whichever process met it, and then one span for all the rest.
type damageDrawer struct {
	seen map[store.Class]int
	rest []store.Sighting // the first of each class that is not drawn
}

func (d *damageDrawer) draw(run *build.Run, ended bool) {
	var sightings []store.Sighting
	for _, shard := range run.Shards {
		sightings = append(sightings, shard.Store.TakeSightings()...)
	}
	slices.SortStableFunc(sightings, func(a, b store.Sighting) int {
		return cmp.Or(cmp.Compare(a.Tick, b.Tick), cmp.Compare(a.Line, b.Line))
	})
	for _, s := range sightings {
		if d.seen == nil {
			d.seen = map[store.Class]int{}
		}
		d.seen[s.Class()]++
		switch n := d.seen[s.Class()]; {
		case n <= store.MaxDrawn:
			run.DrawDamage(&s)
		case n == store.MaxDrawn+1:
			d.rest = append(d.rest, s)
		}
	}
	if ended {
		d.drawRest(run)
	}
}

func (d *damageDrawer) drawRest(run *build.Run) {
	for _, s := range d.rest {
		total := 0
		for _, shard := range run.Shards {
			total += shard.Store.DamageCount(s.Class())
		}
		s.Text = fmt.Sprintf("%d more from here on are not drawn", total-store.MaxDrawn)
		run.DrawDamage(&s)
	}
	d.rest = nil
}
