package job

import (
	"slices"
	"strings"
)

// neverJoined blames the ranks that are shown to be absent from a collective, and that wait for nobody themselves.
func (j *job) neverJoined() *Verdict {
	return firstOf(j.absentByOwnWord, j.absentByName, j.absentByCalls)
}

func (j *job) absence(did string, at Position, absent []*party, proven bool) *Verdict {
	waiting := j.waitingFor(absent)
	if who, where, found := strings.Cut(waiting, " in "); found && strings.HasSuffix(did, " "+where) {
		waiting = who + " there"
	}
	v := j.outOfStep(did, waiting, at, absent, proven)
	if !proven {
		v.End = Waits
	}
	return v
}

// absentByOwnWord finds the ranks that say, after a timeout in the default group, that they have not come that far.
func (j *job) absentByOwnWord() *Verdict {
	stalls := j.stalls()
	var first *stall
	for _, w := range stalls {
		isComparable := w.call != nil && w.call.Communicator == DefaultGroup && !isPointToPoint(w.call.Operation)
		if isComparable && (first == nil || w.call.Sequence < first.call.Sequence) {
			first = w
		}
	}
	if first == nil {
		return nil
	}
	absent := j.those(func(p *party) bool {
		said := p.progress
		hasWord := said != nil && said.HasProgress && said.Communicator == DefaultGroup
		return hasWord && !p.isNobody && !p.timedOut() && said.Enqueued < first.call.Sequence
	})
	if len(absent) == 0 || len(absent) > len(j.those((*party).timedOut)) { // a call that few ranks make may be the mistake
		return nil
	}
	// Where other groups are stuck too, one absent rank may be waiting for another, and not have timed out yet.
	inOtherGroup := func(w *stall) bool { return w.call != nil && w.call.Communicator != DefaultGroup }
	proven := len(absent) == 1 || !slices.ContainsFunc(stalls, inOtherGroup)
	return j.absence("never joined "+first.call.title(), absent[0].progress.Position, absent, proven)
}

// absentByName follows the reports that name ranks, of PyTorch's barrier, of its store and of its search for a desync.
func (j *job) absentByName() *Verdict {
	var absent []*party
	var first *Report
	var accuser *party
	for _, p := range j.parties {
		for i := range p.reports {
			r := &p.reports[i]
			if r.Says == Mismatch || len(r.Named) == 0 || !j.namesGlobalRanks(r) {
				continue
			}
			for _, named := range j.idle(r.Named) {
				if !slices.Contains(absent, named) {
					absent = append(absent, named)
				}
				if first == nil {
					first, accuser = r, p
				}
			}
		}
	}
	if len(absent) == 0 || 2*len(absent) > j.size {
		return nil
	}
	did := "never joined a collective"
	switch call := accuser.awaited(); {
	case call != nil:
		did = "never joined " + call.title()
	case first.Communicator != "":
		did = "never joined the set-up of a group"
	}
	return j.absence(did, first.Position, absent, true)
}

// idle returns those of some ranks that wait for nobody.
func (j *job) idle(ranks []int) (parties []*party) {
	for _, rank := range ranks {
		p := j.byRank[rank]
		if p == nil {
			p = j.addRank(rank)
		}
		j.size = max(j.size, rank+1)
		if !p.timedOut() {
			parties = append(parties, p)
		}
	}
	return parties
}

// namesGlobalRanks reports whether a report is on a group that holds all ranks in their order. Where it does not name its group, that
// is so if each rank below those it names waits under its global rank, and no rank waits under another.
func (j *job) namesGlobalRanks(r *Report) bool {
	if slices.Max(r.Named) > maxRank {
		return false
	}
	if r.Communicator != "" {
		return r.Communicator == DefaultGroup
	}
	for rank := range max(j.size, slices.Max(r.Named)) {
		p := j.byRank[rank]
		if slices.Contains(r.Named, rank) {
			continue
		}
		waitsUnderOwnRank := p != nil && slices.ContainsFunc(p.reports, func(own Report) bool { return own.GroupRank == rank })
		if !waitsUnderOwnRank {
			return false
		}
	}
	return true
}

// absentByCalls finds the ranks whose calls stop short of those of ranks that timed out.
func (j *job) absentByCalls() *Verdict {
	for _, c := range j.communicators {
		behind, next := c.behind(func(m *member) bool { return j.byProcess[m.process].first(Timeout) != nil })
		absent := slices.DeleteFunc(j.partiesOf(behind), func(p *party) bool { return p.timedOut() || j.isAheadBeyond(p, c) })
		if len(absent) == 0 || 2*len(absent) > c.size {
			continue
		}
		at, othersAreSilent := absent[0].lastWork, len(j.silent()) > len(absent)
		if !slices.ContainsFunc(absent, func(p *party) bool { return !p.logIsWhole(othersAreSilent) }) {
			return j.absence("never joined "+j.titleAt(next), at, absent, true)
		}
		// A rank that is killed loses the end of its log, so any that is silent may be the one.
		if othersAreSilent && c.basis == Counted {
			continue
		}
		did := forNumber(len(absent), "is", "are") + " behind when the log ends, short of " + j.titleAt(next)
		return j.absence(did, at, absent, false)
	}
	return nil
}

// titleAt names a call as the ranks that wait in it do, since PyTorch and NCCL count differently.
func (j *job) titleAt(call *Call) string {
	if stalls := j.stalls(); len(stalls) == 1 && stalls[0].call != nil {
		return stalls[0].call.title()
	}
	return call.title()
}

// logIsWhole reports whether a later line shows that a party lost none of its calls in a buffer. A buffer
// can end after any message, so where other ranks may be the cause too, it takes a closed communicator.
func (p *party) logIsWhole(othersAreSilent bool) bool {
	return p.lastWork.precedes(p.lastClose) || !othersAreSilent && p.lastWork.precedes(p.lastMessage)
}

// behind returns the members that have made fewer calls than any of the chosen ones, and the last call of the least of those.
func (c *communicator) behind(isChosen func(*member) bool) (members []*member, next *Call) {
	if c.isAmbiguous || c.basis == Assumed {
		return nil, nil
	}
	for _, m := range c.members {
		if isChosen(m) && m.last != Unknown && (next == nil || m.last < next.Sequence) {
			next = &m.lastCall
		}
	}
	for _, m := range c.members {
		if next != nil && !m.isDoubted && m.last < next.Sequence {
			members = append(members, m)
		}
	}
	return members, next
}

// isAheadBeyond reports whether a party has made a call in another communicator that some rank has not, and so may wait there.
func (j *job) isAheadBeyond(p *party, own *communicator) bool {
	return slices.ContainsFunc(j.communicators, func(c *communicator) bool {
		if c == own || !slices.ContainsFunc(p.processes, c.has) {
			return false
		}
		behind, _ := c.behind(func(m *member) bool { return j.byProcess[m.process] == p })
		return len(behind) > 0
	})
}

func (c *communicator) has(process int) bool {
	return slices.ContainsFunc(c.members, func(m *member) bool { return m.process == process })
}
