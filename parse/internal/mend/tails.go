package mend

import (
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// tails accepts joins. It gives a tail to the head that scores best, whichever model of tearing cut the two.
type tails struct {
	shared
	candidates []candidate
}

// A candidate is a head, and how a tail fits it.
type candidate struct {
	head *head
	match
	score score
}

// A ruling is what the scores say about a tail.
type ruling struct {
	candidate // the best; its head is nil if the tail is no head's
	// rivals are the other heads that are not behind by the margin.
	rivals []*head
	// isClear says that the best has enough points, and that any rivals would give the same text.
	isClear bool
}

// rule weighs the tail of o against each waiting head. uncut, if not nil, is the case that the line is as it was written.
func (t *tails) rule(o *opening, uncut *candidate) (r ruling) {
	t.candidates = t.candidates[:0]
	if uncut != nil {
		t.candidates = append(t.candidates, *uncut)
	}
	for _, h := range t.win.stream.heads {
		if c := t.try(h, o); c.score > impossible {
			t.candidates = append(t.candidates, c)
		}
	}
	for _, c := range t.candidates {
		if r.head == nil || c.score > r.score {
			r.candidate = c
		}
	}
	if r.head == nil {
		return r
	}
	r.isClear = r.score >= enough && !r.head.contested
	for _, c := range t.candidates {
		if c.head != r.head && c.score > r.score-margin {
			r.rivals = append(r.rivals, c.head)
			r.isClear = r.isClear && lex.Trim(c.text) == lex.Trim(r.text)
		}
	}
	return r
}

// try scores the best join of a head with the tail of o.
func (t *tails) try(h *head, o *opening) candidate {
	c := candidate{head: h, score: impossible}
	if scoreWriter(h, o) <= noRegions {
		return c // not even an exact shape would be enough
	}
	if o.from == o.to {
		c.match = t.judge.match(h, o.tail(), shape.Unfamiliar)
		c.from, c.to = o.from, o.to
	} else if (o.to-o.from+1)*(len(h.text)-h.from+1) <= maxSeams {
		c.match = t.judge.matchKnown(h, o.line.Raw, o.from, o.to, shape.Loose)
	}
	switch {
	case c.fit > shape.Invalid:
		c.score = t.judge.scoreOf(h, o, &c.match)
	case t.isOutput(h, o):
		c.text, c.sameText = h.text+o.tail(), true
		c.score = scoreWriter(h, o)
	}
	return c
}

// isOutput reports whether a head and the tail of o make a line of the program's own, which a block's end cut.
func (t *tails) isOutput(h *head, o *opening) bool {
	if !h.isOutput || o.from < o.to || !h.hasOneCut() {
		return false
	}
	joined := t.judge.join(h.text, o.tail())
	return joined.Stray() && t.win.scanner.Find(joined.Raw) < 0 && !t.win.scanner.IsFragmentText(joined.Text)
}

// join passes on a line with the head that it is the tail of, and reports whether it had one.
func (t *tails) join(l *scan.Line) bool {
	st, o := t.win.stream, t.win.openingAt(l, 0, 0)
	isMidBlock := st.inBlocks() && !st.grid.startsAt(l.Offset) && (st.chain.hasRecords || o.process == 0)
	changesProcess := o.process != 0 && o.process != st.chain.process && !o.isParted
	o.isVague = isMidBlock && !changesProcess && !t.win.scanner.IsFragment(l)
	r := t.rule(o, nil)
	if r.head == nil || !t.isTail(l, &r) {
		return false
	}
	t.carryOut(&r, l)
	return true
}

// joinExact is join for a line that a grid cuts to no effect. It takes only a clear join of an exact shape.
func (t *tails) joinExact(l *scan.Line) bool {
	r := t.rule(t.win.openingAt(l, 0, 0), nil)
	if !r.isClear || r.fit < shape.Exact || r.head.text == "" {
		return false
	}
	t.carryOut(&r, l)
	return true
}

// abandon takes a block that names no process, and whose opening fits no head. If its regions show
// whose it is, that chain goes on without its head. It reports whether they do. own has just been cut.
func (t *tails) abandon(own *head, o *opening) bool {
	const telling = 4 // regions
	st := t.win.stream
	if o.process != 0 || o.mostCommon < telling {
		return false
	}
	var nearest *head
	for _, h := range st.heads {
		if scoreWriter(h, o) <= nearestRegions-margin {
			continue
		}
		if nearest != nil || h == own {
			return false
		}
		nearest = h
	}
	if nearest == nil || nearest.text == "" {
		return false
	}
	st.remove(nearest)
	t.out.spend(nearest)
	st.chain = nearest.chain
	st.chain.isLinked, st.chain.number = false, t.win.newChain().number
	return true
}

// isTail reports whether l is better explained as the tail of the best head than as a line of its own.
func (t *tails) isTail(l *scan.Line, r *ruling) bool {
	switch {
	case l.Sound():
		return lex.Trim(r.text) == lex.Trim(l.Raw) || r.fit > t.judge.fit(l)
	case r.score < enough && scoreWriter(r.head, &t.win.opening) < sameProcess && !t.win.scanner.IsFragment(l):
		return false
	case r.fit == shape.Unfamiliar && t.mayPrecedeTail(l):
		return false
	case l.Kind == scan.Blank && r.fit < shape.Loose && !t.win.stream.grid.startsAt(l.Offset):
		return false
	}
	later := t.bestLaterTail(&r.candidate)
	if r.fit == shape.Unfamiliar && later == shape.Unfamiliar {
		r.isClear = false
	}
	return later <= r.fit
}

// mayPrecedeTail reports whether l may be output between two blocks, so that the tail is the line after it.
func (t *tails) mayPrecedeTail(l *scan.Line) bool {
	next := t.win.nextLine()
	isFollowed := next != nil && next.Stray()
	return isFollowed && t.win.stream.inBlocks() && !t.win.scanner.IsFragment(l)
}

// bestLaterTail returns how well a coming line fits the head, if that is at least as well as in c.
// A blank line counts only if it fits better.
func (t *tails) bestLaterTail(c *candidate) shape.Fit {
	h, best := c.head, shape.Invalid
	anyRecordEnds := h.process == 0 || t.win.stream.inBlocks()
	for _, later := range t.win.following(nearby) {
		if later.Kind == scan.Record && (anyRecordEnds || later.Process() == h.process) {
			break
		}
		if !later.Stray() && later.Kind != scan.Blank {
			continue
		}
		fit := t.judge.match(h, later.Raw, c.fit).fit
		if fit > c.fit {
			return fit
		}
		if fit == c.fit && later.Kind != scan.Blank {
			best = fit
		}
	}
	return best
}

// carryOut passes on the best head of a ruling and its tail: as one line if that is clear, and otherwise apart.
func (t *tails) carryOut(r *ruling, tail *scan.Line) {
	st, h := t.win.stream, r.head
	st.remove(h)
	t.followChain(r)
	if r.isClear && r.sameText && r.fit >= shape.Loose {
		t.confirm(tail.Offset)
	}
	if r.isClear && (r.sameText || r.sameRecord) {
		t.accept(r, tail)
		return
	}
	for _, rival := range r.rivals {
		rival.contested = true
	}
	if r.fit > shape.Invalid {
		h.from = min(h.from, r.cut)
	}
	t.out.spend(h)
	st.chain.number = t.win.newChain().number // a line is missing from it
	t.out.emit(fragment(tail))
}

// confirm notes that a join has shown a block to begin at an offset. Uneven blocks may turn out to have one size after all.
func (t *tails) confirm(offset int64) {
	st := t.win.stream
	st.chain.isLinked, st.wait, st.retry, st.unjoined = true, 0, 0, 0
	if size := st.grid.confirm(offset); st.uneven && size > 0 {
		st.uneven, st.grid.size = false, size
		t.judge.startAfresh(false)
	}
}

// followChain goes on with the chain of the best head. If it has rivals, any of their chains may be the one, so they all end.
func (t *tails) followChain(r *ruling) {
	st := t.win.stream
	if r.head.chain == nil {
		return
	}
	st.chain = r.head.chain
	st.chain.isLinked = false
	if len(r.rivals) > 0 || r.score < enough {
		st.chain = t.win.newChain()
	}
	for _, rival := range r.rivals {
		if rival.chain != nil {
			rival.chain.number = t.win.newChain().number
		}
	}
	if r.isClear && len(r.rivals) == 0 && r.head.process == 0 {
		t.out.giveUp(st, func(h *head) bool { return h.contested && scoreWriter(h, &t.win.opening) == nearestRegions })
	}
}

// accept passes on a head and its tail as one line. If they can be joined in several ways, its values are withheld.
func (t *tails) accept(r *ruling, tail *scan.Line) {
	l := t.out.lineOf(r.head, r.text)
	l.Count, l.Offset, l.Unended = l.Count+tail.Count, tail.Offset, tail.Unended
	if r.head.text == "" {
		l.Number = tail.Number
	} else if l.Kind == scan.Record {
		l.Note = scan.NoteTorn
	}
	for l.Glued > 0 { // its format prints a record with no newline
		t.out.emit(t.win.slice(l, 0, int(l.Glued)))
		l = t.win.part(l, int(l.Glued), len(l.Raw))
	}
	if !r.sameText {
		broken(l, 0)
	}
	t.out.settle(l)
	t.out.spare.Put(r.head)
}
