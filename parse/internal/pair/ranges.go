package pair

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// ranges pairs by key alone. Such a range may stop on another thread, after the
// ranges around it have closed, so it goes on a track of the process.
type ranges struct {
	canvas  *store.Canvas
	pool    *callPool
	threads *Threads
	byKey   map[format.Key]*Call
	tracks  store.Slots
}

// maxRanges bounds the ranges that are open at once.
const maxRanges = 1 << 16

func (rs *ranges) open(th *Thread, r *format.Record, at *clock.At) {
	if rs.byKey == nil {
		rs.byKey = map[format.Key]*Call{}
	}
	c := rs.pool.open(th, r, at)
	old := rs.byKey[r.Key]
	switch {
	case old != nil:
		rs.canvas.Damage(model.DamageLostExit, old.Start.Position, old.Name(), at)
		rs.draw(old, old.Start.Moment, model.TimingBounded)
	case len(rs.byKey) >= maxRanges:
		rs.canvas.Damage(model.DamageOverflow, at.Position, r.Name, at)
		rs.draw(c, at.Moment, model.TimingBounded)
		return
	}
	rs.byKey[r.Key] = c
}

// close ends the range with the record's key, and reports whether there was one.
func (rs *ranges) close(r *format.Record, at *clock.At) bool {
	c := rs.byKey[r.Key]
	if c == nil {
		return false
	}
	delete(rs.byKey, r.Key)
	reversed := at.Time < c.Start.Time
	if reversed {
		rs.canvas.Damage(model.DamageTime, at.Position, c.Name()+" ends before it begins", at)
	}
	doubted := c.hasDoubtedStart() || r.Flags.Has(format.Doubted) || !at.Timed
	keyMayBeOff := c.Flags.Has(format.Counted) && c.MayHaveEnded(at)
	timing := model.TimingMeasured
	if reversed || doubted || keyMayBeOff {
		timing = model.TimingBounded
	}
	c.extra = append(c.extra, r.Extra...)
	rs.draw(c, at.Moment, timing)
	return true
}

func (rs *ranges) draw(c *Call, end clock.Moment, timing model.Timing) {
	ticks := !c.Start.Timed
	if ticks {
		timing = model.TimingOrder
	}
	s := c.span(rs.canvas)
	s.Track, s.Timing = rs.track(ticks), timing
	s.Start = c.Start.Drawn()
	s.End = max(end.On(ticks), s.Start)
	rs.canvas.Add(s)
	rs.pool.put(c)
}

func (rs *ranges) track(ticks bool) model.TrackID {
	if rs.threads.sole != nil {
		return rs.threads.Track(rs.threads.sole, ticks)
	}
	track := model.Track{Kind: model.TrackHost, Name: "ranges across threads"}
	if ticks {
		track.Name = "ranges across threads" + label.NotMeasured
	}
	return rs.canvas.Track(rs.tracks.For(ticks), track, ticks)
}

func (rs *ranges) finish() {
	byID := func(a, b *Call) int { return cmp.Compare(a.ID, b.ID) }
	for _, c := range slices.SortedFunc(maps.Values(rs.byKey), byID) {
		rs.canvas.Add(c.unfinishedSpan(rs.canvas, rs.track(!c.Start.Timed)))
	}
}
