package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A camp is the parties that made the same call at one place in a sequence.
type camp struct {
	call    *Call
	parties []*party
}

// A dispute is the calls that the ranks of a group made at one place.
type dispute struct {
	camps []*camp
	// size is that of the group or, if that is unknown, of the job.
	size int
	// assumption is what has to be taken on trust for the calls to be of one collective, if anything.
	assumption string
}

func (d *dispute) add(p *party, call *Call) {
	for _, c := range d.camps {
		if !c.call.Signature.differsFrom(&call.Signature) && c.call.Sequence == call.Sequence && c.call.Shape == call.Shape {
			c.parties = append(c.parties, p)
			return
		}
	}
	d.camps = append(d.camps, &camp{call, []*party{p}})
}

// largestFirst puts the camps in order, and returns the first.
func (d *dispute) largestFirst() *camp {
	slices.SortStableFunc(d.camps, func(a, b *camp) int { return len(b.parties) - len(a.parties) })
	return d.camps[0]
}

// mismatch finds the first collective on which ranks differ, by their calls, by PyTorch's check or by the watchdog.
func (j *job) mismatch() *Verdict {
	for _, find := range []func() *dispute{j.disputeInCalls, j.checkedDispute, j.disputeInTimeouts} {
		if d := find(); d != nil && len(d.camps) > 1 {
			return j.settle(d)
		}
	}
	return nil
}

// settle blames the minority of a dispute. With a tie, it blames nobody.
func (j *job) settle(d *dispute) *Verdict {
	most, next := d.largestFirst(), d.camps[1]
	var odd []*party
	for _, c := range d.camps[1:] {
		odd = append(odd, c.parties...)
	}
	did := "called " + next.call.against(most.call.Signature)
	if len(d.camps) > 2 {
		did = "made other calls, such as " + next.call.against(most.call.Signature) + ","
	}
	if next.call.Sequence != most.call.Sequence {
		did += fmt.Sprintf(" as collective %d", next.call.Sequence)
	}
	did += " where " + namesOf(most.parties) + " called " + most.call.against(next.call.Signature)
	switch {
	case d.assumption != "" && most.call.Basis == Assumed: // as the lines have it
		did += fmt.Sprintf(", at opCount %x", most.call.Sequence-1)
	case most.call.Sequence != Unknown:
		did += fmt.Sprintf(", at collective %d", most.call.Sequence)
	}
	if len(most.parties) <= len(odd) {
		text := sentence(namesOf(odd)+" "+did, "no majority says which is wrong", d.assumption)
		return about(Statement{OutOfStep, text, next.call.Position}, slices.Concat(odd, most.parties), "")
	}
	proven := d.assumption == "" && 2*len(most.parties) > d.size
	return j.outOfStep(did, d.assumption, next.call.Position, odd, proven)
}

// disputeInCalls returns the first difference in the calls of a communicator. Later ones may only follow from it.
func (j *job) disputeInCalls() (first *dispute) {
	for _, c := range j.communicators {
		d := j.firstDispute(c)
		if d != nil && (first == nil || d.camps[0].call.precedes(first.camps[0].call.Position)) {
			first = d
		}
	}
	return first
}

func (j *job) firstDispute(c *communicator) *dispute {
	dissenters := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.dissent == nil })
	if len(dissenters) == 0 || c.isAmbiguous || c.basis == Assumed && !j.hasOnlyOne(c.size) {
		return nil
	}
	first := slices.MinFunc(dissenters, func(a, b *member) int { return cmp.Compare(a.dissent.Sequence, b.dissent.Sequence) })
	if j.mayBeMisread(first.dissent) || j.mayBeMisread(first.opposed) {
		return nil
	}
	place := first.dissent.Sequence
	d := &dispute{size: c.size}
	if c.basis == Assumed {
		d.assumption = "that these lines are of one communicator is assumed"
	}
	for _, m := range c.members {
		switch {
		case m.dissent != nil && m.dissent.Sequence == place:
			d.add(j.byProcess[m.process], m.dissent)
		case m.first <= place && place <= m.last:
			d.add(j.byProcess[m.process], first.opposed)
		}
	}
	return d
}

// hasOnlyOne reports whether the job is too small for two communicators of a size.
func (j *job) hasOnlyOne(size int) bool {
	return j.size <= size && len(j.those(func(p *party) bool { return !p.isNobody })) <= size
}

// mayBeMisread reports whether a call may have a piece of another line. In a file that has lost
// some, that is likelier than a mismatch if the line was torn, or if no rank had to wait.
func (j *job) mayBeMisread(call *Call) bool {
	_, hasLoss := j.firstLoss[call.File]
	return hasLoss && (call.IsMended || !slices.ContainsFunc(j.parties, (*party).waits))
}

// checkedDispute gathers what each rank says of its own call when PyTorch's check fails. The lines name no group.
func (j *job) checkedDispute() *dispute {
	d, byGroupRank := &dispute{size: j.size}, map[int]*party{}
	for _, p := range j.parties {
		r := p.first(Mismatch)
		if r == nil || r.Operation == "" {
			continue
		}
		if byGroupRank[r.GroupRank] != nil { // several groups have failed
			return nil
		}
		byGroupRank[r.GroupRank] = p
		d.add(p, &r.Call)
	}
	return d
}

// disputeInTimeouts compares the works of one group that have the same number.
func (j *job) disputeInTimeouts() *dispute {
	for _, w := range j.stalls() {
		if w.call == nil || w.call.Basis == Logged || w.isAmbiguous {
			continue
		}
		d := &dispute{size: max(w.call.GroupSize, len(w.parties))}
		if w.call.GroupSize == Unknown && w.call.Communicator == DefaultGroup {
			d.size = j.size
		}
		if w.call.Communicator == "" && !j.isWholeJob(w.parties) {
			d.assumption = "that these ranks are in one group is assumed"
		}
		for _, p := range w.parties {
			if call := p.awaited(); call.Operation != "" && !isPointToPoint(call.Operation) {
				d.add(p, call)
			}
		}
		if len(d.camps) > 1 {
			return d
		}
	}
	return nil
}

// isWholeJob reports whether some waiters are all the ranks, each with its global rank as that within the group.
func (j *job) isWholeJob(waiters []*party) bool {
	return len(waiters) == j.size && !slices.ContainsFunc(waiters, func(p *party) bool { return p.wait().GroupRank != p.rank })
}

// disagreement reports a mismatch that some rank noticed, where the log does not show who made which call.
func (j *job) disagreement() *Verdict {
	noticed := j.those(func(p *party) bool { return p.first(Mismatch) != nil })
	if len(noticed) == 0 {
		return nil
	}
	r := earliest(noticed, func(p *party) Position { return p.first(Mismatch).Position }).first(Mismatch)
	text := "ranks disagree, and the log does not show which is wrong: " + quote(strings.Replace(r.Text, sourceOf(r.Text), "", 1))
	return about(Statement{OutOfStep, text, r.Position}, noticed, j.rerun())
}
