package mend

import (
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// blocks cuts lines where the grid of their stream says that a block ends.
// The text before the cut is a head, and the text after it another process's tail.
type blocks struct {
	shared
	steps *steps
	tails *tails
	glue  *glue
}

// findCut returns where a block ends inside l, or 0.
func (b *blocks) findCut(l *scan.Line) int {
	g := &b.win.stream.grid
	cut := b.correct(l, b.predict(l))
	isUnexplained := cut == 0 && l.Offset != g.lastCut
	isTornRecord := l.Kind == scan.Record && l.Len == 0 && l.Torn()
	if isUnexplained && isTornRecord && g.isKnown() {
		g.trust--
		if !g.isKnown() {
			b.steps.findAgain(b.win.at)
		}
	}
	return cut
}

// predict returns the likeliest of the cuts that the grid allows in l, or 0. If several
// are as likely, it returns the latest, and the grid's spread reaches back to the others.
func (b *blocks) predict(l *scan.Line) int {
	g := &b.win.stream.grid
	best, bestEvidence := 0, noEvidence
	g.spread = 0
	for _, start := range g.starts {
		cut := cutIn(l, start)
		if cut == 0 && g.isKnown() { // the block ended with the line before
			g.lastCut, g.between = l.Offset, g.between || l.Kind != scan.Record
			if len(l.Raw) >= blockSize {
				cut = blockSize
			}
		}
		if cut <= 0 {
			continue
		}
		switch e := b.weigh(l, cut); {
		case e > bestEvidence:
			best, bestEvidence, g.spread = cut, e, 0
		case e == bestEvidence && e > noEvidence:
			earliest := min(best-g.spread, cut)
			best = max(best, cut)
			g.spread = min(best-earliest, maxSpread)
		}
	}
	return best
}

// correct checks a predicted cut, which is 0 for none, against the head of the next line's
// process. Output between blocks, or a process's last short block, shifts the grid.
func (b *blocks) correct(l *scan.Line, cut int) int {
	const searched = 512 // bytes of l; a tail that starts later is rare, and each start costs a look
	g := &b.win.stream.grid
	h := b.headThatGoesOn(l)
	if h == nil || cut == 0 && b.judge.fit(l) == shape.Exact {
		return cut
	}
	var found match
	if cut > 0 || !l.Usable() {
		found = b.judge.matchKnown(h, l.Raw, max(cut-g.spread, 0), cut, shape.Loose)
	}
	if predicted := found.fit; predicted < shape.Exact {
		found = b.judge.matchKnown(h, l.Raw, 0, min(len(l.Raw), searched), shape.Exact)
		if found.fit < shape.Exact {
			return cut
		}
		// A number that is longer than any before fits better without some of its digits. That must not move the grid.
		if predicted == shape.Loose && !found.sameText {
			h.contested = true
			return cut
		}
		g.probation = probationJoins
	}
	h.contested = h.contested || !found.sameText
	g.spread = min(found.to-found.from, maxSpread)
	return found.to
}

// headThatGoesOn returns the head whose tail must be in l, since its process writes the next line. It may be nil.
func (b *blocks) headThatGoesOn(l *scan.Line) *head {
	st := b.win.stream
	if !st.grid.isKnown() || l.Offset == st.grid.lastCut {
		return nil
	}
	next := b.win.nextLine() // a blank line counts here: it may be the tail, a newline alone
	if !st.changesTo(next) {
		return nil
	}
	return st.headOf(next.Process())
}

// split holds the text before the end of a block. It returns the text after it, or nil if that is dealt with.
func (b *blocks) split(l *scan.Line, cut int) (rest *scan.Line) {
	first := b.win.part(l, 0, cut)
	rest = b.win.part(l, cut, len(l.Raw))
	first.Count, first.Unended = 0, false
	for first.Glued > 0 {
		first = b.glue.split(first)
	}
	h := b.headOf(first)
	h.source = l
	b.out.hold(h)
	b.win.stream.grid.cutAt(rest.Offset)
	if hasMoreCuts := rest.Glued > 0 || cutIn(rest, rest.Offset) >= 0; hasMoreCuts {
		h.source = nil
		return rest
	}
	joined := b.tails.join(rest)
	h.source = nil
	if !joined {
		b.settle(h, rest)
	}
	return nil
}

// headOf returns the head that ends with the last text of a block.
func (b *blocks) headOf(l *scan.Line) *head {
	st := b.win.stream
	var h *head
	// A whole block may come from the middle of one long line. That can be told only if a single head waits.
	isMiddle := l.Offset == st.grid.lastCut && l.Kind != scan.Record
	if isMiddle && len(st.heads) == 1 && len(st.heads[0].text) < chunk.MaxLine {
		h = st.heads[0]
		st.remove(h)
		h.extend(l.Raw)
	} else {
		h = b.newHead(l)
	}
	if st.process == 0 {
		h.regions = b.win.regionsBefore(l)
	}
	return h
}

func (b *blocks) newHead(l *scan.Line) *head {
	st := b.win.stream
	h := b.out.newHead(l, l.Raw)
	isBlockOwned := !st.grid.between && st.process != 0
	if h.process == 0 || isBlockOwned { // the cut may have gone through the pid itself
		h.process = st.process
	}
	h.from = max(h.from-st.grid.spread, 1)
	if st.grid.isOnProbation() {
		h.cut = cutUnsure
	}
	return h
}

// settle passes on the text that followed h, and that is no head's tail.
func (b *blocks) settle(h *head, rest *scan.Line) {
	st := b.win.stream
	st.grid.lastCut = -1
	if rest.Kind == scan.Record {
		b.out.settle(rest)
		return
	}
	st.grid.probation = probationJoins // nothing has borne out the cut
	isFragment := b.win.scanner.IsFragment(rest)
	if isFragment && st.process != 0 {
		h.cut = cutUnlikely
	}
	isNewProcess := st.newest() == h && st.headOf(b.win.nextProcess()) == nil
	if isNewProcess && !isFragment {
		b.out.emit(rest) // its own first words
	} else {
		b.out.settle(rest)
	}
}
