package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clean"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A head is the start of a line whose rest has not come yet.
type head struct {
	text   string
	buf    []byte // behind text, as it was first cut or extended
	from   int    // the cut lies somewhere from here to the end of text
	writer *Writer
	number int64
	count  int32
	pid    int64 // 0 if unknown
	born   int64 // in lines read

	marks    *pointers // of the block it ends, where there are no pids
	source   *Line     // the line it was just cut from
	doubtful bool      // another head may have been given its tail
	shaky    bool      // its cut may be wrong, so only a known shape completes it
	unproven bool      // its cut probably is wrong, which a known shape cannot show inside a number
	spent    bool      // passed on already; it stays so that its tail goes to no other head
	shadow   bool      // it is a guess at what a spent head has grown to
	wild     bool      // there were too many such guesses, so any tail could be its own
}

func (m *mender) newHead(l *Line) *head { return m.newHeadOf(l, l.Raw) }

// newHeadOf returns a head with the given start of l.
func (m *mender) newHeadOf(l *Line, text string) *head {
	h := m.spareHeads.Get()
	*h = head{buf: h.buf[:0]}
	h.writer, h.number, h.count, h.pid, h.born = l.Writer, l.Number, l.Count, l.Process(), m.read+int64(m.at)
	h.extend(text)
	return h
}

// extend adds to the text of h, whose cut is then known to lie at its end.
func (h *head) extend(more string) {
	if len(h.buf) != len(h.text) {
		h.buf = []byte(h.text)
	}
	h.buf = append(h.buf, more...)
	h.text, h.from = lex.View(h.buf), len(h.buf)
}

func (m *mender) hold(h *head) {
	st := m.stream(h.writer)
	if !st.listed {
		st.listed, m.waiting = true, append(m.waiting, h.writer)
	}
	if h.pid != 0 || len(st.heads) >= maxHeads {
		full := len(st.heads) >= maxHeads
		m.giveUp(st, func(old *head) bool { return h.pid != 0 && old.pid == h.pid || full && old.born <= st.heads[0].born })
	}
	st.heads, st.swept = append(st.heads, h), 0
}

func (st *stream) release(h *head) {
	st.heads = slices.DeleteFunc(st.heads, func(other *head) bool { return other == h })
}

// confirmed reports whether this stream has been seen to tear lines and bring their rest later.
func (st *stream) confirmed() bool { return st.trust > 0 || st.pieceMode || st.uneven }

// lineOf makes a line of text that began with h.
func (m *mender) lineOf(h *head, text string) *Line {
	c := m.judged.Arena
	l := c.NewLine()
	if m.tried.Is >= format.Open && m.tried.Raw == text {
		*l = m.tried.Line
		if l.Raw = text; l.Text == text {
			l.Text = text
		} else {
			l.Text = c.Keep(l.Text)
		}
		m.judged.Accept(l)
	} else {
		m.judged.Describe(l, text, clean.IsPlain(text))
	}
	l.Writer, l.Number, l.Count, h.count = h.writer, h.number, h.count, 0
	return l
}

// spend passes on what a head says without its tail.
func (m *mender) spend(h *head) {
	if h.spent {
		return
	}
	h.spent = true
	text := m.judged.Arena.Keep(h.text) // so that h can serve again
	l := m.lineOf(h, text[:h.from])
	switch {
	case l.Kind == scan.Record && l.Form != 0:
		l.Stale = m.read+int64(m.at)-h.born >= 2*nearby
		if broken(l, 0); l.Stale && h.pid == 0 {
			l.Lost = 1
		}
	case l.Kind == scan.Record || m.shapes.begins(l.Raw) || h.from < len(h.text):
		l.Text = lex.TrimEnd(strings.ToValidUTF8(text, "\ufffd"))
		broken(l, 1)
	case l.Kind == scan.Blank:
		m.blanks += int64(l.Count)
		return
	}
	m.out = append(m.out, l)
}

// An attempt is a trial join. The one that wins is often asked about again.
type attempt struct {
	Line
	joined, cleaned []byte // behind raw and Text
}

func (a *attempt) joins(start, tail string) bool {
	return len(a.Raw) == len(start)+len(tail) && a.Raw[len(start):] == tail && a.Raw[:len(start)] == start
}

// join judges start+tail, into m.tried.
func (m *mender) join(start, tail string) {
	if m.tried.joins(start, tail) {
		return
	}
	if m.tried.Is >= format.Open || m.triedBefore.joins(start, tail) { // an invalid one is not worth keeping
		m.tried, m.triedBefore = m.triedBefore, m.tried
	}
	a := m.tried
	if a.joins(start, tail) {
		return
	}
	a.joined = append(append(a.joined[:0], start...), tail...)
	if a.cleaned = m.judged.TryWith(&a.Line, lex.View(a.joined), a.cleaned); a.Is >= format.Open {
		m.judged.FindGlued(&a.Line)
	}
}

// try rates h.text[:cut]+tail, and leaves its judgement in m.tried.
func (m *mender) try(h *head, cut int, tail string) fit {
	if !m.isValid(h, cut, tail) {
		return fitNone
	}
	return m.fitApartFrom(&m.tried.Line, h.source)
}

// isValid is try, but asks only whether the join is one record of h's process.
func (m *mender) isValid(h *head, cut int, tail string) bool {
	m.join(h.text[:cut], tail)
	l := &m.tried.Line
	return l.Is >= format.Open && (h.pid == 0 || l.Process() == 0 || l.Process() == h.pid) && (l.Glued == 0 || l.Len > 0) && !l.Junk
}

// joinTail gives tail to the head it belongs to, and reports whether it had one.
func (m *mender) joinTail(tail *Line) bool {
	st := m.stream(tail.Writer)
	h, found, rivals := m.choose(tail)
	f := found.fit
	if h == nil {
		return m.joinOutput(tail)
	}
	if tail.Sound() && m.fit(tail) >= f && h.source == nil {
		return false // it reads as well alone
	}
	// Program output between two blocks can look like a tail too.
	if f == fitGrammar && h.pid == 0 && tail.Stray() && !m.isFragment(tail) && st.trust > 0 && len(st.heads) > 1 {
		return false
	}
	doubt := h.doubtful || len(rivals) > 0 || m.cutInDoubt(h, tail, found)
	for _, later := range m.following(m.at, nearby) {
		if later.Kind == scan.Record && (h.pid == 0 || later.Process() == h.pid || st.trust > 0) {
			break
		}
		if later.Stray() || later.Kind == scan.Blank {
			other := m.match(h, later.Raw, f).fit
			if other > f {
				return false
			}
			doubt = doubt || other == f && f == fitGrammar && later.Kind != scan.Blank
		}
	}
	if f == fitGrammar && h.source == nil && (!st.confirmed() && len(st.heads) > 1 || st.uneven && st.trust == 0) {
		doubt = true
	}
	st.release(h)
	for _, rival := range rivals {
		rival.doubtful = true
	}
	if doubt || !found.sure {
		if n := len(st.heads) - 1; f < fitExact && st.pid != 0 && n >= 0 && st.heads[n].source != nil {
			st.heads[n].unproven = true // it ends where this tail starts
		}
		h.from = min(h.from, found.cut)
		m.spend(h)
		m.emit(fragment(tail))
		return true
	}
	l := m.lineOf(h, found.text)
	l.Count += tail.Count
	if l.Note = scan.NoteTorn; h.source != nil && h.source.Raw == l.Raw {
		l.Note = h.source.Note // it was never torn
	} else if f >= fitLoose && st.onGrid(tail.Offset) {
		st.believe()
	}
	m.emitJoined(l, tail.Offset)
	m.checkStep(st, f)
	return true
}

// cutInDoubt reports whether h may end, or tail begin, at a wrong place that the join's fit does not rule out.
func (m *mender) cutInDoubt(h *head, tail *Line, found match) bool {
	st := m.stream(tail.Writer)
	switch {
	case found.fit == fitExact:
		return h.unproven && inNumber(found.text, found.cut)
	case h.unproven || h.shaky || st.shaky > 0 || st.spread > 0 && tail.Offset == st.lastCut:
		return true
	}
	return found.fit == fitGrammar && m.oddAtSeam(found)
}

// oddAtSeam reports whether a joined line stops looking familiar exactly where it was
// joined. A record that may end anywhere is exempt, since a new kernel name does that.
func (m *mender) oddAtSeam(found match) bool {
	if from, to := m.shapes.familiar(found.text); !m.shapes.isRich() || found.cut <= from || to <= found.cut {
		return false
	}
	m.join(found.text, "")
	return m.tried.Is == format.Whole
}

// fragment marks a tail whose head has been passed on without it.
func fragment(tail *Line) *Line {
	if tail.Kind != scan.Blank {
		tail.Kind, tail.Match, tail.Note = scan.Damaged, format.Match{}, scan.NoteFragment
	}
	return tail
}

// emitJoined passes on a joined line. Its writer's block began at tailOffset.
func (m *mender) emitJoined(l *Line, tailOffset int64) {
	st := m.stream(l.Writer)
	if l.Glued > 0 && l.Len == 0 {
		broken(l, 1)
	}
	keep := st.starts
	l.Offset = tailOffset
	m.emit(l)
	if l.Note != 0 || len(keep) == 0 {
		st.restart(tailOffset)
	} else {
		st.starts = keep
	}
}

// joinOutput rejoins a line of the program's own output that a block's end cut.
func (m *mender) joinOutput(tail *Line) bool {
	st := m.stream(tail.Writer)
	next := m.next(m.at)
	if st.trust == 0 || !tail.Stray() || next != nil && next.Stray() || m.isFragment(tail) {
		return false
	}
	owner := m.owner(m.at)
	i := slices.IndexFunc(st.heads, func(h *head) bool {
		var l Line
		m.judged.Try(&l, h.text)
		return !h.spent && (owner == h.pid && owner != 0 || h.source != nil && owner == 0) && l.Kind == scan.Output && !m.shapes.begins(h.text)
	})
	if i < 0 {
		return false
	}
	h := st.heads[i]
	st.release(h)
	l := m.lineOf(h, h.text+tail.Raw)
	l.Count += tail.Count
	l.Offset = tail.Offset
	m.settle(l)
	st.restart(tail.Offset)
	return true
}

// choose returns the head that tail fits best, and any that it fits as well.
func (m *mender) choose(tail *Line) (best *head, found match, rivals []*head) {
	st := m.stream(tail.Writer)
	owner := m.owner(m.at)
	type candidate struct {
		*head
		match
	}
	var valid []candidate
	inBlock := (st.trust > 0 || st.uneven) && owner != 0
	if inBlock { // a block belongs to the writer of its first whole record
		if i := slices.IndexFunc(st.heads, func(h *head) bool { return h.pid == owner }); i >= 0 {
			if found = m.match(st.heads[i], tail.Raw, fitGrammar); found.fit > fitGrammar || found.fit == fitGrammar && !m.undoesCut(tail) {
				return st.heads[i], found, nil
			}
		}
	}
	heads := st.heads
	if len(heads) > 1 && st.trust > 0 && owner == 0 {
		heads = m.kindred(heads, tail)
	}
	for _, h := range heads {
		least := fitGrammar
		if inBlock && h.pid != 0 {
			if least = fitExact; !m.endsBlock(h) {
				continue
			}
		}
		if found = m.match(h, tail.Raw, least); found.fit >= least {
			valid = append(valid, candidate{h, found})
		}
	}
	if len(valid) == 0 {
		return nil, match{}, nil
	}
	slices.SortStableFunc(valid, func(a, b candidate) int { return int(b.fit) - int(a.fit) })
	for _, c := range valid[1:] {
		if c.fit == valid[0].fit && c.head.text != valid[0].head.text {
			rivals = append(rivals, c.head)
		}
	}
	return valid[0].head, valid[0].match, rivals
}

// undoesCut reports whether tail is its own writer's last block, which came right after the one before.
func (m *mender) undoesCut(tail *Line) bool {
	heads := m.stream(tail.Writer).heads
	h := heads[len(heads)-1]
	return h.source != nil && m.endsBlock(h) && m.completes(h, tail.Raw, fitExact)
}

// endsBlock reports whether the rest of h could be all of its writer's last, short block.
func (m *mender) endsBlock(h *head) bool {
	next := m.next(m.at)
	return next == nil || next.Kind != scan.Record || h.source == nil && next.Process() != m.stream(h.writer).pid
}

// findsTail reports whether the rest of h can be seen in the look-ahead.
func (m *mender) findsTail(h *head) bool {
	limit, tries := 4*nearby, nearby
	if h.pid != 0 {
		limit = lookAhead / 64
	}
	var last *Line
	for _, l := range m.following(m.at, limit) {
		if l.Kind == scan.Record && l.Process() == h.pid && h.pid != 0 {
			// Its own process goes on here, so its tail can only end the line before.
			if last != nil && m.fit(last) < fitExact && m.matchAnywhere(h, last).fit == fitExact {
				m.stream(h.writer).uneven = true
				return true
			}
			return false
		}
		if last = l; l.Kind == scan.Output || l.Kind == scan.Blank {
			raw := l.Raw
			if l.Glued > 0 {
				raw = raw[:l.Glued]
			}
			if !l.Junk && m.completes(h, raw, fitGrammar) && (l.Kind != scan.Blank || m.completes(h, raw, fitExact)) {
				return true
			}
			if tries--; tries == 0 {
				break
			}
		}
	}
	return false
}
