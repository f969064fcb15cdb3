package counted

import "github.com/tracemend/tracemend/model"

const (
	// maxUnnoticed is how many lost lines could have gone unnoticed until a check failed.
	maxUnnoticed = 16
	// maxTries bounds the calls that are tried from each end of a gap, so that a search stays cheap.
	maxTries = 64
	// fairRun is how many operations in a row are unlikely to fit by chance.
	fairRun = 8
	// maxSlip is how many lines in one spot are taken to be doubled, or lost along with an operation's own call.
	maxSlip = 2
)

// A search weighs new shifts for an operation that does not fit under the present one.
type search struct {
	*sequence
	k         int   // the operation
	shift     int64 // the present one
	lastPlace int64 // of the last call that fitted

	best    int64
	longest int  // how many operations best explains
	tied    bool // another shift is as good
}

// findShift returns the shift that best explains the operations from the kth on, unless another does as well.
func findShift(seq *sequence, k int, shift, lastPlace int64) (best int64, found bool) {
	if seq.ops[k].Category == model.CategoryBarrier { // any call may own one
		return 0, false
	}
	s := search{sequence: seq, k: k, shift: shift, lastPlace: lastPlace}
	s.tryCalls()
	if s.longest == 0 || s.tied || s.ownCallMayBeLost() {
		return 0, false
	}
	return s.best, true
}

// tryCalls tries the calls that could be the operation's own. The nearest come first,
// because of two shifts that explain a long run, the smaller needs fewer lost lines.
func (s *search) tryCalls() {
	wanted := s.ops[s.k].ID + s.shift
	from := s.callFrom(wanted)

	// A few lines are lost, so its call lies a little before the place that it names.
	for i := from - 1; i >= max(from-maxTries, 0); i-- {
		if s.places[i] <= s.lastPlace && wanted-s.places[i] > maxUnnoticed {
			break
		}
		s.try(i)
	}
	// Many are lost, so its call lies soon after the last that fitted.
	next := s.callFrom(s.lastPlace + 1)
	for i := next; i < min(from-maxTries, next+maxTries); i++ {
		s.try(i)
	}
	// Lines are doubled.
	for i := from; i < len(s.places) && s.places[i] <= wanted+maxSlip; i++ {
		s.try(i)
	}
}

// try weighs the shift under which the ith call is the operation's own.
func (s *search) try(i int) {
	shift := s.places[i] - s.ops[s.k].ID
	run := s.explained(s.k, shift)
	if run < s.runNeeded(i, shift) {
		return
	}
	switch {
	case run > s.longest:
		s.best, s.longest, s.tied = shift, run, false
	case run == s.longest && s.isRival(shift, run):
		s.tied = true
	}
}

// runNeeded returns how many operations a shift must explain to be weighed at all.
func (s *search) runNeeded(i int, shift int64) int {
	left := len(s.ops) - s.k
	switch {
	case s.meansDoubledLines(shift):
		return min(proofRun, left)
	case s.places[i] <= s.lastPlace: // it overturns a link
		return min(fairRun, left)
	}
	return 1
}

// meansDoubledLines reports whether a shift takes lines to be doubled, which is far rarer than their loss.
func (s *search) meansDoubledLines(shift int64) bool { return shift > s.shift }

// isRival reports whether a shift that explains as long a run as the best one puts that in doubt.
func (s *search) isRival(shift int64, run int) bool {
	if s.meansDoubledLines(s.best) {
		return true
	}
	return !s.meansDoubledLines(shift) && run < fairRun
}

// ownCallMayBeLost reports whether the operations after this one fit as well
// under a smaller change than the best, as they would if its own call were the lost line.
func (s *search) ownCallMayBeLost() bool {
	if s.k+1 == len(s.ops) {
		return false
	}
	for lost := range min(maxSlip+1, distance(s.shift, s.best)) {
		if s.explained(s.k+1, s.shift-lost) >= min(s.longest, proofRun-1) {
			return true
		}
	}
	return false
}
