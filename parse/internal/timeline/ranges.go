package timeline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracemend/tracemend/model"
)

// A Keyed range may stop on another thread, after the ranges around it have
// closed. So it goes on a track of the process, not of a thread.

func (t *Timeline) rangeTrack(p *process) model.TrackID {
	return t.processTrack(p, &p.spans, model.TrackHost, "ranges across threads", false)
}

func (t *Timeline) openRange(p *process, th *thread, r *Record) {
	if p.ranges == nil {
		p.ranges = map[uint64]*call{}
	}
	c := t.newCall(p.actor(th, nil), r)
	if old := p.ranges[r.Key]; old != nil {
		t.Damage(model.DamageLostExit, old.line, string(old.name))
		t.endRange(old, old.start.time, model.TimingBounded)
	} else if len(p.ranges) >= maxKeyed {
		t.Damage(model.DamageOverflow, r.Line, r.Name)
		t.endRange(c, r.Time, model.TimingBounded)
		return
	}
	p.ranges[r.Key] = c
}

func (t *Timeline) closeRange(p *process, th *thread, r *Record) {
	c := p.ranges[r.Key]
	if c == nil {
		t.lone(p, th, r)
		return
	}
	delete(p.ranges, r.Key)
	timing := model.TimingMeasured
	if r.Time < c.start.time {
		t.Damage(model.DamageTime, r.Line, string(c.name)+" ends before it begins")
		timing = model.TimingBounded
	}
	if c.doubtful || c.flags&Counted != 0 && c.damaged() {
		timing = model.TimingBounded
	}
	t.endRange(c, max(r.Time, c.start.time), timing)
}

func (t *Timeline) endRange(c *call, end model.Time, timing model.Timing) {
	t.b.Add(t.callSpan(c, t.rangeTrack(c.th.p), c.start.time, end, timing))
	t.freeCalls.Put(c)
}

func (t *Timeline) finishRanges(p *process) {
	for _, c := range slices.SortedFunc(maps.Values(p.ranges), func(a, b *call) int { return cmp.Compare(a.id, b.id) }) {
		t.unfinished(c, t.rangeTrack(p))
	}
}
