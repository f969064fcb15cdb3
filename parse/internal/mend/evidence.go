package mend

import (
	"slices"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// evidence says how sure it is that a block ended at some place in a line.
type evidence uint8

const (
	noEvidence  evidence = iota
	byGrid               // the grid says so, and nothing speaks against it
	byOneSide            // the text on one side is torn there, or later lines are in step
	byExactTail          // the text after it gives a head an exact shape
	byRecord             // a record starts exactly there
)

// weigh returns the evidence that a block ended at l.Raw[cut]. Strong evidence adds to the trust in the grid.
func (b *blocks) weigh(l *scan.Line, cut int) evidence {
	st := b.win.stream
	g := &st.grid
	if startsRecordAt(l, cut) {
		g.believe()
		return byRecord
	}
	next := b.win.nextText()
	processGoesOn := next == nil || st.goesOnIn(l, next)
	neverTore := len(st.heads) == 0 && !g.isKnown()
	showsNoChange := processGoesOn && (l.Process() != 0 || neverTore)
	switch {
	case g.isKnown() && b.endsBeforeNewline(l, cut):
		return byGrid
	case l.Sound() && showsNoChange:
		return noEvidence
	case !g.isKnown() || len(g.starts) > 1:
		return b.weighSides(l, cut, processGoesOn)
	case len(st.heads) == 0 && b.seemsUncut(l, next):
		return noEvidence
	}
	return byGrid
}

// startsRecordAt reports whether another record starts at l.Raw[cut], but for its indent.
func startsRecordAt(l *scan.Line, cut int) bool {
	const maxIndent = 8 // a tab's width
	indent := int(l.Glued) - cut
	if !l.Interrupted() || indent < 0 || indent > maxIndent {
		return false
	}
	return lex.Trim(l.Raw[cut:l.Glued]) == ""
}

// endsBeforeNewline reports whether a block ended just before the newline of l, and output came between.
func (b *blocks) endsBeforeNewline(l *scan.Line, cut int) bool {
	if next := b.win.nextLine(); next == nil || next.Raw != "" {
		return false
	}
	return b.judge.fit(l) < shape.Loose && b.judge.completesExactly(&head{text: l.Raw[:cut], from: cut}, "")
}

// seemsUncut reports whether the same process wrote the next block too, so that l is as it was written.
func (b *blocks) seemsUncut(l, next *scan.Line) bool {
	st := b.win.stream
	if l.Kind != scan.Record {
		return isRecord(next) && next.Process() == st.process
	}
	shapeDecides := l.Process() == 0 || !st.grid.isFirm()
	return shapeDecides && b.judge.fit(l) == shape.Exact
}

// weighSides is weigh where the grid alone is not enough.
func (b *blocks) weighSides(l *scan.Line, cut int, processGoesOn bool) evidence {
	g := &b.win.stream.grid
	switch {
	case b.startsExactTail(l, cut):
		return byExactTail
	case b.isBetterUncut(l, cut):
		return noEvidence
	case g.isKnown() && b.partsHeadAndTail(l, cut):
		return byOneSide
	case !l.Sound() && b.win.torn && b.keepsStep(l, cut):
		g.believe()
		return byOneSide
	case !b.judge.beginsRecord(l.Raw[:cut]):
		return noEvidence
	case l.Valid() && processGoesOn:
		return noEvidence
	case b.findsExactTail(b.win.part(l, 0, cut)):
		g.believe()
		return byOneSide
	case g.isKnown():
		return byGrid
	}
	return noEvidence
}

// startsExactTail reports whether the text from the cut on gives an exact shape to a head that may own the next block.
func (b *blocks) startsExactTail(l *scan.Line, cut int) bool {
	st, owner := b.win.stream, b.win.nextProcess()
	return slices.ContainsFunc(st.heads, func(h *head) bool {
		mayOwn := h.process == owner || h.process == 0
		if !mayOwn || !b.judge.completesExactly(h, l.Raw[cut:]) {
			return false
		}
		return owner != st.process || b.judge.fit(l) < shape.Exact
	})
}

// isBetterUncut reports whether l has a better cut, needs none, or a line just after it does.
func (b *blocks) isBetterUncut(l *scan.Line, cut int) bool {
	if l.Glued > 0 && int(l.Glued) < cut {
		return true
	}
	return b.judge.fit(l) >= shape.Loose || l.Sound() && b.isTornLater()
}

// isTornLater reports whether another possible end of this block lies in a line that is plainly torn.
func (b *blocks) isTornLater() bool {
	const within = 4 // lines; the possible starts lie no further apart
	for _, l := range b.win.following(within) {
		if l.Kind == scan.Record && !l.Sound() && b.win.stream.grid.crosses(l) {
			return true
		}
	}
	return false
}

// partsHeadAndTail reports whether a record begins before the cut, and a head of the next block's process ends after it.
func (b *blocks) partsHeadAndTail(l *scan.Line, cut int) bool {
	owner := b.win.nextProcess()
	return slices.ContainsFunc(b.win.stream.heads, func(h *head) bool {
		return h.process == owner && b.judge.completes(h, l.Raw[cut:]) && b.judge.beginsRecord(l.Raw[:cut])
	})
}

// keepsStep reports whether the next two torn lines lie where blocks would end
// if one ended at l.Raw[cut]. Output may come between blocks.
func (b *blocks) keepsStep(l *scan.Line, cut int) bool {
	const (
		enough = 2
		most   = 6 // possible starts; with more, any line would be hit
	)
	starts, hits := []int64{l.Offset + int64(cut), l.End() + 1}, 0
	for _, later := range b.win.following(manyBlocks) {
		if later.Kind != scan.Record {
			if len(starts) < most && later.Offset == starts[len(starts)-1] {
				starts = append(starts, later.End()+1)
			}
			continue
		}
		if later.Sound() {
			continue
		}
		i := slices.IndexFunc(starts, func(start int64) bool { return cutIn(later, start) >= 0 })
		if i < 0 {
			return false
		}
		hits++
		if hits == enough {
			return true
		}
		starts = append(starts[:0], later.Offset+int64(cutIn(later, starts[i])), later.End()+1)
	}
	return false
}

// findsExactTail reports whether some line ahead completes start to an exact shape.
func (b *blocks) findsExactTail(start *scan.Line) bool {
	const maxTries = 2 * nearby // about one for each block of the look-ahead, and as many for output
	h := b.out.newHead(start, start.Raw)
	if h.process == 0 {
		h.process = b.win.stream.process
	}
	tries := 0
	for i, l := range b.win.following(manyBlocks) {
		if isRecordOf(l, h.process) { // its own process goes on here, so its tail can only end the line before
			before := &b.win.lines[i-1]
			return i-1 > b.win.at && before.Writer == h.writer && b.judge.matchEnd(h, before).fit == shape.Exact
		}
		if !l.Stray() {
			continue
		}
		tries++
		if tries == maxTries {
			break
		}
		if b.judge.completesExactly(h, l.Raw) {
			return true
		}
	}
	return false
}
