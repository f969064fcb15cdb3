package model

import (
	"cmp"
	"slices"
)

// A hostLog keeps the measured host spans of a process, to say later what it did while a GPU
// was idle. Device work may come long after them, so when there are too many it keeps the longest.
type hostLog struct {
	spans []mark
	floor Time // 0 or a power of two; no span shorter than this is kept
}

// hostRoom returns how many spans each of so many processes may keep. They share about 1 MB.
func hostRoom(processes int) int {
	const shared, least = 1 << 15, 1 << 10
	return max(shared/processes, least)
}

func (h *hostLog) takes(length Time) bool { return length > 0 && length >= h.floor }

func (h *hostLog) add(m mark, room int) {
	h.spans = append(h.spans, m)
	h.prune(room)
}

// shrink is prune, and gives back the memory beyond its room, which gets smaller with more processes.
func (h *hostLog) shrink(room int) {
	h.prune(room)
	if cap(h.spans) > 2*room {
		h.spans = slices.Clone(h.spans)
	}
}

// prune doubles the floor until the spans fit. So what is kept does not depend on their order.
func (h *hostLog) prune(room int) {
	const highest = NoEnd/2 + 1
	for len(h.spans) > room {
		if h.floor == highest {
			h.spans = h.spans[:room]
			return
		}
		h.floor = max(2*h.floor, 1)
		h.spans = slices.DeleteFunc(h.spans, func(m mark) bool { return m.length() < h.floor })
	}
}

// A cover is the spans of one name that reach into a gap.
type cover struct {
	stat    *stat
	count   int64
	covered union // of the gap
	whole   union // of the spans, in the gap and beyond
	most    mark  // the one that overlaps it most
}

// mostTelling returns the most telling cover of each category, and the most telling of those first.
func mostTelling(covers []*cover, gap stretch) []*cover {
	slices.SortStableFunc(covers, func(a, b *cover) int {
		return cmp.Or(cmp.Compare(a.shortfall(gap), b.shortfall(gap)), cmp.Compare(a.excess(), b.excess()))
	})
	var seen [categoryCount]bool
	return slices.DeleteFunc(covers, func(c *cover) bool {
		isRepeat := seen[c.stat.category]
		seen[c.stat.category] = true
		return isRepeat
	})
}

// shortfall is how far c is from covering half of the gap, which is what it takes to explain it.
func (c *cover) shortfall(gap stretch) Time { return max(gap.length()/2-c.covered.total, 0) }

// excess ranks the covers that explain a gap. The shortest is the innermost, and says more
// than the step around it or than another thread that sleeps throughout.
func (c *cover) excess() Time { return c.whole.total }

// during returns the spans that reach into a gap, in the order they start.
func (h *hostLog) during(gap stretch) (inside []mark) {
	for _, m := range h.spans {
		if m.within(gap).length() > 0 {
			inside = append(inside, m)
		}
	}
	slices.SortFunc(inside, func(a, b mark) int { return compareMarks(&a, &b) })
	return inside
}

func coversOf(inside []mark, gap stretch, stats *statistics) (covers []*cover) {
	byName := map[uint32]*cover{}
	for _, m := range inside {
		c := byName[m.stat]
		if c == nil {
			c = &cover{stat: stats.all.At(int(m.stat)), most: m}
			byName[m.stat] = c
			covers = append(covers, c)
		}
		c.count++
		c.covered.add(m.within(gap))
		c.whole.add(m.stretch)
		if m.within(gap).length() > c.most.within(gap).length() {
			c.most = m
		}
	}
	return covers
}
