package mend

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// A score is the weight of the evidence for a join. A point makes it some ten times likelier.
type score int

const (
	// A join is accepted if it has enough points, and a margin more than any rival.
	enough score = 1
	margin score = 2

	exactShape score = 3
	looseShape score = 1
	// soleHead is for a head that has no other beside it, so that a tail can only be its own.
	soleHead score = 1

	sameProcess  score = 3
	otherProcess score = -6
	// These two are for a process that is named only after other text.
	likelyProcess   score = 1
	unlikelyProcess score = -2

	nearestRegions  score = 2 // and a point less for each region that it shares fewer
	farthestRegions score = -4
	noRegions       score = -3

	timeGoesBack score = -2
	// oddSeam is for a line of no known shape that goes wrong just where it was joined.
	oddSeam score = -4

	impossible score = -100
)

// scoreOf weighs a join of a head with the tail of an opening. Like all in this file, it changes nothing.
func (j *judge) scoreOf(h *head, o *opening, found *match) score {
	return j.scoreShape(h, o, found) + scoreWriter(h, o) + scoreTime(h, o, found)
}

func pointsFor(fit shape.Fit) score {
	return [...]score{shape.Invalid: impossible, shape.Unfamiliar: 0, shape.Loose: looseShape, shape.Exact: exactShape}[fit]
}

// scoreShape weighs the text of a join. Where its cut is in doubt, only a known shape can show that it is right.
func (j *judge) scoreShape(h *head, o *opening, found *match) score {
	switch {
	case found.fit == shape.Exact || found.fit == shape.Invalid:
		return pointsFor(found.fit)
	case h.isVague || o.isVague:
		return oddSeam
	case found.fit == shape.Unfamiliar && j.isOddAtSeam(found, h.chain != nil && scoreWriter(h, o) < sameProcess):
		return oddSeam
	case len(j.win.stream.heads) == 1:
		return pointsFor(found.fit) + soleHead
	}
	return pointsFor(found.fit)
}

// isOddAtSeam reports whether a join has brackets that do not pair, or stops looking familiar exactly at its cut.
// A record that may end anywhere is exempt from the latter, since a new kernel name does that, unless its writer is in doubt.
func (j *judge) isOddAtSeam(found *match, isWriterInDoubt bool) bool {
	mayEndAnywhere := found.is != format.Whole && !isWriterInDoubt
	return !isBalanced(found.text) || !mayEndAnywhere && j.turnsOddAt(found.text, found.cut, false)
}

// turnsOddAt reports whether text looks familiar up to a place, and no further. isLearned says that it is one of the known lines.
func (j *judge) turnsOddAt(text string, at int, isLearned bool) bool {
	from, to := j.shapes.FirstUnfamiliar(text, isLearned)
	return from <= at && at <= to && j.shapes.IsRich()
}

// isBalanced reports whether s closes as many round and curly brackets as it opens. Square ones also start colour codes.
func isBalanced(s string) bool {
	return strings.Count(s, "(") == strings.Count(s, ")") && strings.Count(s, "{") == strings.Count(s, "}")
}

// scoreWriter weighs whether the block of an opening is by the writer of a head: by its pid, or else its threads and pointers.
func scoreWriter(h *head, o *opening) score {
	switch isSame := h.process == o.process; {
	case h.chain == nil:
		return 0
	case h.process == 0 || o.process == 0:
		return scoreRegions(h.chain.regions, o)
	case isSame && o.isParted:
		return likelyProcess
	case isSame:
		return sameProcess
	case o.isParted:
		return unlikelyProcess
	}
	return otherProcess
}

func scoreRegions(own *regions, o *opening) score {
	const (
		telling = 2 // regions; one pointer gives two, and one may be shared by chance
		many    = 4 // so many are not all new to the process that wrote them
	)
	if own == nil {
		return 0
	}
	common, all := own.common(&o.regions), o.regions.common(&o.regions)
	points := max(nearestRegions-score(o.mostCommon-common), farthestRegions)
	switch {
	case o.mostCommon < telling && common == 0 && min(own.common(own), all) >= many:
		return noRegions
	case o.mostCommon < telling:
		return 0
	case 2*common <= all: // it may be a new process, which has some addresses in common with all others
		return min(points, 0)
	}
	return points
}

// scoreTime weighs whether the stamps of a head's chain, of the join and of the lines after it come in order.
func scoreTime(h *head, o *opening, found *match) score {
	if h.chain == nil {
		return 0
	}
	latest := h.chain.latest
	if found.time != 0 && found.time < latest || o.time != 0 && o.time < max(latest, found.time) {
		return timeGoesBack
	}
	return 0
}
