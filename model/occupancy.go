package model

import "slices"

// A piece is a kernel or a copy.
type piece struct {
	mark
	role role
}

// An occupancy adds up the work of one GPU. Work does not come in the order it
// starts, so the latest pieces wait until nothing earlier is likely to follow.
type occupancy struct {
	waiting  []piece
	swept    sweep
	unplaced int64
	measured int64
	rest     int // how many parts have begun since the last with its work
}

const (
	// mostWaiting is twice the work of one process that package parse holds back for its times.
	mostWaiting = 1 << 13
	// ordinaryGrowth is the factor by which the next parts would grow a list again anyway.
	ordinaryGrowth = 12
)

func (o *occupancy) add(p piece) {
	if p.role == roleUnplaced {
		o.unplaced++
	} else {
		o.measured++
	}
	o.waiting = append(o.waiting, p)
}

// extendUnplaced takes unplaced work that starts within the last such piece, as most does, and reports whether it did.
func (o *occupancy) extendUnplaced(at stretch) bool {
	if len(o.waiting) == 0 {
		return false
	}
	last := &o.waiting[len(o.waiting)-1]
	if last.role != roleUnplaced || at.start <= last.start || at.start > last.end {
		return false
	}
	last.end = max(last.end, at.end)
	o.unplaced++
	return true
}

func (o *occupancy) sort() {
	slices.SortFunc(o.waiting, func(a, b piece) int { return compareMarks(&a.mark, &b.mark) })
}

// settle sweeps all but the latest keep pieces, once enough have come.
func (o *occupancy) settle(keep, gaps int) {
	if len(o.waiting) < 2*keep {
		return
	}
	o.sort()
	early := len(o.waiting) - keep
	o.swept.add(o.waiting[:early], gaps)
	o.waiting = slices.Delete(o.waiting, 0, early)
	if cap(o.waiting) > ordinaryGrowth*keep {
		o.waiting = slices.Clone(o.waiting)
	}
}

// keptWaiting returns how many pieces of a GPU may wait, when so many GPUs have work in the part in hand.
func (o *occupancy) keptWaiting(working int) int {
	// A GPU may rest for a few parts while other ranks write, but after that its process has probably ended.
	const resting, whenEnded = 4, 1 << 7
	const shared, least = 4 * mostWaiting, 1 << 10
	switch {
	case o.rest > resting:
		return whenEnded
	case o.measured == 0: // it has no busy time to get wrong
		return least
	}
	return min(max(shared/max(working, 1), least), mostWaiting)
}

// total returns the sweep over all the work so far. More can be added afterwards.
func (o *occupancy) total(gaps int) sweep {
	o.sort()
	all := o.swept
	all.gaps, all.trailing = slices.Clone(all.gaps), slices.Clone(all.trailing)
	all.add(o.waiting, gaps)
	all.uncounted += o.unplaced
	return all
}

// A sweep goes over pieces in the order they start.
type sweep struct {
	begun       bool // a measured piece has come
	first, last Time // the earliest and the latest start of one
	reached     Time // the latest start, with unplaced work
	quietFrom   Time // the latest end, with unplaced work
	uncounted   int64

	busy, compute, communication union
	either                       union // compute or communication

	gaps     []mark // the longest, each with the name and line of the work that ends it
	trailing []mark // those that no measured piece follows yet
}

func (s *sweep) add(pieces []piece, gaps int) {
	for i := range pieces {
		p := &pieces[i]
		if p.start < s.reached {
			s.noteLate(p)
		}
		if s.begun && p.start > s.quietFrom {
			gap := p.mark
			gap.stretch = stretch{s.quietFrom, p.start}
			s.trailing = keepLongest(s.trailing, gap, gaps)
		}
		s.reached, s.quietFrom = max(s.reached, p.start), max(s.quietFrom, p.end)
		if p.role == roleUnplaced {
			continue
		}
		for _, gap := range s.trailing {
			s.gaps = keepLongest(s.gaps, gap, gaps)
		}
		s.trailing = s.trailing[:0]
		s.count(p)
	}
}

func (s *sweep) count(p *piece) {
	if !s.begun {
		s.begun, s.first = true, p.start
	}
	s.first, s.last = min(s.first, p.start), max(s.last, p.start)
	s.busy.add(p.stretch)
	switch p.role {
	case roleCompute:
		s.compute.add(p.stretch)
		s.either.add(p.stretch)
	case roleCommunication:
		s.communication.add(p.stretch)
		s.either.add(p.stretch)
	default:
	}
}

// noteLate takes a piece that starts in time which has been swept. That
// part of it cannot be counted, and a gap that it reaches into was none.
func (s *sweep) noteLate(p *piece) {
	if p.role != roleUnplaced && p.start < s.last {
		s.uncounted++
	}
	isFalse := func(gap mark) bool { return gap.within(p.stretch).length() > 0 }
	s.gaps, s.trailing = slices.DeleteFunc(s.gaps, isFalse), slices.DeleteFunc(s.trailing, isFalse)
}

// keepLongest puts a gap into a list of at most n, longest first. Of equal ones, the earlier stays ahead.
func keepLongest(gaps []mark, gap mark, n int) []mark {
	at := len(gaps)
	for at > 0 && gaps[at-1].length() < gap.length() {
		at--
	}
	if at >= n {
		return gaps
	}
	return slices.Insert(gaps[:min(len(gaps), n-1)], at, gap)
}

func (s *sweep) device() Device {
	span := s.busy.end - s.first
	return Device{
		Start: s.first, Span: span, Busy: s.busy.total, Idle: span - s.busy.total,
		Communication: s.communication.total, Exposed: max(s.either.total-s.compute.total, 0),
		Uncounted: s.uncounted, Gaps: []Gap{},
	}
}
