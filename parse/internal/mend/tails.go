package mend

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// tails gives a tail to the head that it belongs to, whichever strategy cut that.
type tails struct {
	shared
	steps *steps
}

// A candidate is a head, and how a tail fits it.
type candidate struct {
	head *head
	match
}

// join passes on tail with its head, and reports whether it had one.
func (t *tails) join(tail *scan.Line) bool {
	best, rivals := t.choose(tail)
	if best.head == nil {
		return t.joinOutput(tail)
	}
	if t.standsAlone(tail, &best) {
		return false
	}
	inDoubt := best.head.contested || len(rivals) > 0 || t.isCutInDoubt(tail, &best)
	later := t.bestLaterTail(&best)
	if later > best.fit {
		return false
	}
	t.win.stream.remove(best.head)
	for _, rival := range rivals {
		rival.contested = true
	}
	isOneOfMany := best.fit == shape.Unfamiliar && (later == best.fit || t.needsShape(best.head))
	if inDoubt || isOneOfMany || !best.sameText {
		t.refuse(tail, &best)
	} else {
		t.accept(tail, &best)
	}
	return true
}

// choose returns the head that tail fits best, if any, and the others that it fits as well.
func (t *tails) choose(tail *scan.Line) (best candidate, rivals []*head) {
	st, owner := t.win.stream, t.win.nextProcess()
	// A block belongs to the process of its first whole record.
	isOwned := owner != 0 && (st.grid.isKnown() || st.uneven)
	if h := st.headOf(owner); isOwned && h != nil {
		found := t.judge.match(h, tail.Raw, shape.Unfamiliar)
		if found.fit >= shape.Loose || found.fit == shape.Unfamiliar && !t.undoesCut(tail) {
			return candidate{h, found}, nil
		}
	}
	heads := st.heads
	if len(heads) > 1 && st.grid.isKnown() && owner == 0 {
		heads = kindred(heads, t.win.regionsAfter(tail))
	}
	for _, h := range heads {
		least := shape.Unfamiliar
		if isOwned && h.process != 0 {
			if !t.mayEndProcess(h) {
				continue
			}
			least = shape.Exact
		}
		switch found := t.judge.match(h, tail.Raw, least); {
		case found.fit < least:
		case found.fit > best.fit:
			best, rivals = candidate{h, found}, nil
		case found.fit == best.fit && h.text != best.head.text:
			rivals = append(rivals, h)
		}
	}
	return best, rivals
}

// undoesCut reports whether tail is its own process's last block, which came right after the one before.
func (t *tails) undoesCut(tail *scan.Line) bool {
	h := t.win.stream.newest()
	return h.isJustCut() && t.mayEndProcess(h) && t.judge.completesExactly(h, tail.Raw)
}

// mayEndProcess reports whether the rest of h could be all of its process's last, short block.
func (t *tails) mayEndProcess(h *head) bool {
	next := t.win.nextText()
	return !isRecord(next) || !h.isJustCut() && next.Process() != t.win.stream.process
}

// standsAlone reports whether tail is as likely a line of its own.
func (t *tails) standsAlone(tail *scan.Line, c *candidate) bool {
	st := t.win.stream
	if tail.Sound() {
		return t.judge.fit(tail) >= c.fit && !c.head.isJustCut()
	}
	// Program output between two blocks can look like a tail too.
	isWeak := c.fit == shape.Unfamiliar && c.head.process == 0 && len(st.heads) > 1
	return isWeak && st.grid.isKnown() && t.mayBeOutput(tail)
}

func (t *tails) mayBeOutput(l *scan.Line) bool { return l.Stray() && !t.win.scanner.IsFragment(l) }

// isCutInDoubt reports whether the head may end, or tail begin, at a wrong place that the join's fit does not rule out.
func (t *tails) isCutInDoubt(tail *scan.Line, c *candidate) bool {
	g := &t.win.stream.grid
	startIsVague := g.spread > 0 && tail.Offset == g.lastCut
	switch {
	case c.fit == shape.Exact:
		return c.head.cut == cutUnlikely && shape.InNumber(c.text, c.cut)
	case c.head.cut != cutLikely || g.isOnProbation() || startIsVague:
		return true
	}
	return c.fit == shape.Unfamiliar && t.isOddAtSeam(&c.match)
}

// isOddAtSeam reports whether a joined line stops looking familiar exactly where it was
// joined. A record that may end anywhere is exempt, since a new kernel name does that.
func (t *tails) isOddAtSeam(found *match) bool {
	from, to := t.judge.shapes.FirstUnfamiliar(found.text)
	atSeam := from < found.cut && found.cut < to
	return atSeam && t.judge.shapes.IsRich() && t.judge.join(found.text, "").Is == format.Whole
}

// bestLaterTail returns how well a coming line fits the head, if that is at least as well as in c.
// A blank line counts only if it fits better.
func (t *tails) bestLaterTail(c *candidate) shape.Fit {
	h, best := c.head, shape.Invalid
	anyRecordEnds := h.process == 0 || t.win.stream.grid.isKnown()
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

// needsShape reports whether too little is known of the stream's cuts for the grammar alone to
// join h. It has been removed, so any head that is left is another.
func (t *tails) needsShape(h *head) bool {
	st := t.win.stream
	isUnexplained := !st.tears() && len(st.heads) > 0
	isOnlyUneven := st.uneven && !st.grid.isKnown()
	return !h.isJustCut() && (isUnexplained || isOnlyUneven)
}

// refuse passes on a head and its likely tail apart.
func (t *tails) refuse(tail *scan.Line, c *candidate) {
	st := t.win.stream
	before := st.newest()
	endsAtTail := before != nil && before.isJustCut()
	if endsAtTail && c.fit < shape.Exact && st.process != 0 {
		before.cut = cutUnlikely
	}
	c.head.from = min(c.head.from, c.cut)
	t.out.spend(c.head)
	t.out.emit(fragment(tail))
}

// accept passes on a head and its tail as one line.
func (t *tails) accept(tail *scan.Line, c *candidate) {
	g, h := &t.win.stream.grid, c.head
	l := t.out.lineOf(h, c.text)
	l.Count += tail.Count
	l.Note = scan.NoteTorn
	switch {
	case h.isJustCut() && h.source.Raw == l.Raw:
		l.Note = h.source.Note // it was never torn
	case c.fit >= shape.Loose && (g.isKnown() || tail.Offset == g.lastCut):
		g.believe()
	}
	t.out.emitJoined(l, tail.Offset)
	t.steps.check(c.fit)
}

// joinOutput rejoins a line of the program's own output that a block's end cut, and reports whether tail ended one.
func (t *tails) joinOutput(tail *scan.Line) bool {
	st := t.win.stream
	if !st.grid.isKnown() || !t.mayBeOutput(tail) {
		return false
	}
	if next := t.win.nextText(); next != nil && next.Stray() {
		return false // that may be the tail as well
	}
	owner := t.win.nextProcess()
	i := slices.IndexFunc(st.heads, func(h *head) bool { return mayGoOnIn(h, owner) && t.isOutput(h) })
	if i < 0 {
		return false
	}
	h := st.heads[i]
	st.remove(h)
	l := t.out.lineOf(h, h.text+tail.Raw)
	l.Count += tail.Count
	l.Offset = tail.Offset
	t.out.settle(l)
	st.grid.restart(tail.Offset)
	return true
}

// mayGoOnIn reports whether a block of owner may bring the rest of h.
func mayGoOnIn(h *head, owner int64) bool {
	if owner == 0 {
		return h.isJustCut() && !h.spent
	}
	return h.process == owner && !h.spent
}

func (t *tails) isOutput(h *head) bool {
	var l scan.Line
	t.win.scanner.Try(&l, h.text)
	return l.Kind == scan.Output && !t.judge.shapes.Begins(h.text)
}
