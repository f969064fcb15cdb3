package timeline

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
)

// A placer gives times to events that have only a place in the stream. They
// are spread between the nearest records whose moment is known.
type placer struct {
	anchors []anchor
	latest  anchor // the last timed record, if it is not an anchor yet
	wanted  bool   // the next timed record is to be one
	base    model.Time
	hasBase bool // base is the earliest time of a record printed late
	cursor  int
	settled int // anchors that earlier parts have used
}

type anchor struct{ tick, time model.Time }

// maxAnchors bounds the anchors kept from part to part. Older ones matter only
// to spans that are still open, so they are thinned out.
const maxAnchors = 1 << 16

func (t *Timeline) sawTime(w *writer) {
	a := anchor{t.now.tick, t.now.time}
	w.sawTimed(a)
	if w.name == "" && w.pid == 0 {
		return
	}
	if t.run.guide == nil {
		t.run.guide = w
	}
	if plain := t.run.list[0]; t.run.guide == w && len(plain.list) == 0 {
		plain.sawTimed(a)
	}
}

func (p *placer) pin(a anchor) { p.anchors = chunked.Append(p.anchors, a) }

func (p *placer) sawTimed(a anchor) {
	if p.latest = a; p.wanted {
		p.pin(a)
		p.latest, p.wanted = anchor{}, false
	}
}

func (p *placer) sawUntimed() {
	if p.wanted = true; p.latest.tick != 0 {
		p.pin(p.latest)
		p.latest = anchor{}
	}
}

func (p *placer) sawLate(time model.Time) {
	if !p.hasBase || time < p.base {
		p.base, p.hasBase = time, true
	}
}

// settle orders the anchors, keeps their times rising, and pins the present
// tick, so that later parts continue where this one ends.
func (p *placer) settle(now model.Time) {
	if byTick := func(a, b anchor) int { return cmp.Compare(a.tick, b.tick) }; !slices.IsSortedFunc(p.anchors, byTick) {
		slices.SortStableFunc(p.anchors, byTick)
	}
	p.anchors = slices.CompactFunc(p.anchors, func(a, b anchor) bool { return a.tick == b.tick })
	for i := 1; i < len(p.anchors); i++ {
		a, before := &p.anchors[i], p.anchors[i-1]
		a.time = max(a.time, before.time+(a.tick-before.tick)/step)
	}
	if n := len(p.anchors); n > maxAnchors && p.settled > maxAnchors/2 {
		kept := 0
		for i, a := range p.anchors {
			if i%2 == 0 || i >= p.settled-1 {
				p.anchors[kept] = a
				kept++
			}
		}
		p.anchors = p.anchors[:kept]
	}
	p.cursor = 0
	if n := len(p.anchors); p.wanted && n > 0 && p.anchors[n-1].tick < now {
		p.pin(anchor{now, p.place(now)})
	}
	p.settled = len(p.anchors)
}

func (p *placer) place(tick model.Time) model.Time {
	n := len(p.anchors)
	if n == 0 {
		return p.base + tick
	}
	if first := p.anchors[0]; tick <= first.tick {
		if first.time >= first.tick {
			return first.time - (first.tick - tick)
		}
		return between(anchor{}, first, tick)
	}
	if last := p.anchors[n-1]; tick >= last.tick {
		return last.time + (tick - last.tick)
	}
	for near := p.cursor + 4; p.cursor < near && tick >= p.anchors[p.cursor+1].tick; { // ticks mostly come in order
		p.cursor++
	}
	if c := p.cursor; tick < p.anchors[c].tick || tick >= p.anchors[c+1].tick {
		p.cursor = sort.Search(n, func(i int) bool { return p.anchors[i].tick > tick }) - 1
	}
	return between(p.anchors[p.cursor], p.anchors[p.cursor+1], tick)
}

func between(a, b anchor, tick model.Time) model.Time {
	if tick >= b.tick {
		return b.time
	}
	share := float64(tick-a.tick) / float64(b.tick-a.tick)
	return min(a.time+model.Time(share*float64(b.time-a.time)), b.time)
}
