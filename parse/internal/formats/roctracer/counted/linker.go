package counted

import "fmt"

// A linker goes through the operations by id, and keeps track of the shift.
type linker struct {
	*sequence
	report func(op *Operation, text string)

	shift     int64
	since     int   // the first operation under this shift
	lastPlace int64 // of the last call that fitted
	adrift    bool  // lines are known to be missing, but not how many
}

func (l *linker) linkAll() {
	for k := range l.ops {
		i := l.callOf(k)
		if i == noCall {
			continue
		}
		l.adrift, l.lastPlace = false, l.places[i]
		if !l.isSwappable(i) {
			l.ops[k].Cause = l.calls[i].Key
		}
	}
	if l.adrift {
		l.unlinkEnd()
	}
}

// callOf returns the index of the kth operation's call, or noCall. It changes the shift if it must.
func (l *linker) callOf(k int) int {
	i := l.owner(k, l.shift)
	if i == noCall {
		return l.resync(k)
	}
	if l.adrift && l.explained(k, l.shift) < proofRun { // it may fit by chance
		return noCall
	}
	return i
}

// resync is callOf for an operation that does not fit under the present shift.
func (l *linker) resync(k int) int {
	shift, found := findShift(l.sequence, k, l.shift, l.lastPlace)
	if !found {
		if !l.adrift && l.isAhead(k, l.shift) {
			l.adrift = true
			l.report(&l.ops[k], "the id of this operation is beyond the calls made before it: lines are missing, and operations in doubt have no call")
		}
		return noCall
	}
	if !l.adrift {
		const text = "the id of this operation is %d off its call's place: lines are missing or doubled before it"
		l.report(&l.ops[k], fmt.Sprintf(text, distance(l.shift, shift)))
	}
	l.unlinkBefore(k, shift)
	l.shift, l.since = shift, k
	return l.owner(k, shift)
}

// unlinkBefore takes their calls from the operations before the kth that fit
// another shift as well, since the loss may lie before them.
func (l *linker) unlinkBefore(k int, shift int64) {
	for back := k - 1; back >= l.since; back-- {
		op := &l.ops[back]
		isSure := op.Cause != 0 && l.owner(back, shift) == noCall && !l.mayBeLost(back, shift)
		if isSure {
			return
		}
		op.Cause = 0
	}
}

// mayBeLost reports whether the kth operation's own call could be the lost line. Its link
// then fits only by chance, to the call that the next operation has under the new shift.
func (l *linker) mayBeLost(k int, shift int64) bool {
	op, next := &l.ops[k], &l.ops[k+1]
	i := l.owner(k+1, shift)
	return i != noCall && l.calls[i].Key == op.Cause && op.ID != next.ID
}

// unlinkEnd takes back the links in doubt when the operations end before a new shift is found.
func (l *linker) unlinkEnd() {
	last := len(l.ops) - 1
	missing := max(l.ops[last].ID+l.shift-l.total, 1)
	l.unlinkBefore(last, l.shift-missing)
	// Fewer may be lost among the calls, with the rest cut off the end.
	for lost := int64(1); lost < min(missing, maxUnnoticed); lost++ {
		l.unlinkBefore(last, l.shift-lost)
	}
}

func distance(a, b int64) int64 { return max(a-b, b-a) }
