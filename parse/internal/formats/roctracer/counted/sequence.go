package counted

import (
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

const (
	// proofRun is how many operations in a row a shift must explain to be beyond doubt.
	// Programs repeat themselves, so a wrong shift can explain a good many.
	proofRun = 64
	// sameStart is the time, in ns, within which two threads may have taken their ids in either order.
	sameStart = 1000
	// copySlack is how long after its blocking call a copy may seem to end, in ns, since two clocks time them.
	copySlack = 10_000
)

// noCall stands for the index of a call where there is none.
const noCall = -1

// A sequence lays calls and operations side by side, and says what fits under a shift.
// A shift is what must be added to an operation's id to get its call's place. It is -1 after one lost call.
type sequence struct {
	calls  []Call      // in the order they began
	places []int64     // of each call, from 1
	total  int64       // places, with those of the calls that cause no work
	ops    []Operation // by id
	cursor int         // what callFrom returned last
}

// newSequence gives calls their places. others holds the sorted starts of the calls that cause no work.
func newSequence(calls []Call, others []model.Time, ops []Operation) *sequence {
	places := make([]int64, len(calls))
	othersBefore := 0
	for i := range calls {
		for othersBefore < len(others) && others[othersBefore] < calls[i].Start {
			othersBefore++
		}
		places[i] = int64(othersBefore + i + 1)
	}
	return &sequence{calls: calls, places: places, total: int64(len(calls) + len(others)), ops: ops}
}

// callFrom returns the index of the first call at or after a place.
func (s *sequence) callFrom(place int64) int {
	const nearby = 3 // places are mostly asked for in order, which spares the search
	for i := s.cursor; i < min(s.cursor+nearby, len(s.places)); i++ {
		if s.places[i] == place {
			s.cursor = i
			return i
		}
	}
	s.cursor, _ = slices.BinarySearch(s.places, place)
	return s.cursor
}

// owner returns the index of the call that the kth operation has under a shift, or noCall if that cannot be its cause.
func (s *sequence) owner(k int, shift int64) int {
	op := &s.ops[k]
	place := op.ID + shift
	i := s.callFrom(place)
	if i < len(s.places) && s.places[i] == place && s.calls[i].canCause(op) {
		return i
	}
	return noCall
}

// explained returns how many operations in a row a shift explains from the kth on, up to proofRun.
func (s *sequence) explained(k int, shift int64) int {
	limit := min(proofRun, len(s.ops)-k)
	n := 0
	for n < limit && s.owner(k+n, shift) != noCall {
		n++
	}
	return n
}

// isAhead reports whether the kth operation began before as many calls had as its id says.
func (s *sequence) isAhead(k int, shift int64) bool {
	op := &s.ops[k]
	place := op.ID + shift
	if place > s.total {
		return true
	}
	latest := s.callFrom(place+1) - 1
	return latest >= 0 && op.Start+sameStart < s.calls[latest].Start
}

// isSwappable reports whether the ith call may have taken its id out of turn with a neighbour.
func (s *sequence) isSwappable(i int) bool {
	c := &s.calls[i]
	if i > 0 && c.racesWith(&s.calls[i-1]) {
		return true
	}
	return i+1 < len(s.calls) && c.racesWith(&s.calls[i+1])
}

// racesWith reports whether other is a call of the same kind that began on another thread at about the same time.
func (c *Call) racesWith(other *Call) bool {
	apart := max(other.Start-c.Start, c.Start-other.Start)
	return other.Op == c.Op && other.Thread != c.Thread && apart < sameStart
}

// canCause reports whether the call fits an operation by time and by kind.
func (c *Call) canCause(op *Operation) bool {
	outlastsCall := c.Blocking && c.Op == format.Copy && op.End > c.End+copySlack
	switch {
	case op.Start < c.Start || outlastsCall:
		return false
	case c.Op == format.Graph:
		return true
	case op.Category == model.CategoryKernel:
		return c.canRunKernel(op.Kernel)
	case op.Category == model.CategoryCopy:
		return c.canCopy(op.Direction)
	}
	return true
}

func (c *Call) canRunKernel(kernel Name) bool {
	if c.Op == format.Copy { // a fill, or a copy within one device, may run as a kernel
		return c.Direction != model.DirectionHostToDevice && c.Direction != model.DirectionDeviceToHost
	}
	namesAgree := kernel == 0 || c.Kernel == 0 || kernel == c.Kernel
	return c.Op == format.Launch && namesAgree
}

func (c *Call) canCopy(direction model.Direction) bool {
	// A copy to or from pinned host memory may be reported as one within the device.
	fitsAny := direction == model.DirectionUnknown || direction == model.DirectionDeviceToDevice
	directionsAgree := fitsAny || c.Direction == model.DirectionUnknown || c.Direction == direction
	return c.Op == format.Copy && directionsAgree
}
