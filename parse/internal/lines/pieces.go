package lines

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// pieceSize is how much of a line glibc 2.39 writes at a time to an unbuffered
// stream. Other writers' pieces land in between, so a line of the input is some
// full pieces and one last piece that brought the newline.
const pieceSize = 128

// maxShadows bounds the guesses at what spent heads have grown to.
const maxShadows = 48

// pieces is the state of a stream that tears this way.
type pieces struct {
	pieceMode bool
	debt      int // last pieces that belonged to one of the spent heads
}

// splitPieces mends l if it is made of pieces, and reports whether it was.
func (m *mender) splitPieces(l *Line) bool {
	st := m.stream(l.Writer)
	torn := l.Glued > 0 && l.Len == 0 && l.Glued%pieceSize == 0
	if !st.pieceMode {
		if !torn || st.trust > 0 || !m.morePieces() {
			return false
		}
		st.pieceMode = true
		m.studied = false
		m.study()
	}
	if !torn && (len(st.heads) == 0 || l.Glued > 0 && l.Kind == scan.Record && l.Glued < pieceSize) {
		return false
	}
	var output *Line
	for from := 0; from <= len(l.Raw); from += pieceSize {
		to := min(from+pieceSize, len(l.Raw))
		last := to-from < pieceSize
		if from == 0 && !last && l.Kind == scan.Record && l.Usable() && l.Body < pieceSize { // its start has been judged
			h := m.newHeadOf(l, l.Raw[:to])
			h.count = 0
			m.hold(h)
			continue
		}
		p := l
		if from > 0 || !last {
			p = m.piece(l, from, to)
		}
		if !last {
			p.Count = 0
		}
		switch {
		case p.Kind == scan.Record && last:
			for m.judged.FindGlued(p); p != nil; {
				p = m.mendStart(p)
			}
		case p.Kind == scan.Record:
			m.hold(m.newHead(p))
		case !m.joinPiece(p, last):
			if output != nil && output.Offset+int64(len(output.Raw)) == p.Offset {
				p = m.part(l, int(output.Offset-l.Offset), to)
			} else if output != nil {
				m.settle(output)
			}
			output = p
		}
	}
	if output != nil {
		m.settle(output)
	}
	return true
}

// morePieces reports whether the tear at the current line is not a chance multiple of pieceSize.
func (m *mender) morePieces() bool {
	on, off := 0, 0
	for _, l := range m.following(m.at, lookAhead/64) {
		switch {
		case l.Glued == 0 || l.Len > 0:
		case l.Glued%pieceSize == 0:
			on++
		default:
			off++
		}
	}
	return on > off
}

// joinPiece gives a continuation to the head it belongs to, and reports whether it had one.
// It is joined only if one head waits, or exactly one can take it.
func (m *mender) joinPiece(p *Line, last bool) bool {
	st := m.stream(p.Writer)
	if last && p.Kind != scan.Blank && len(st.heads) == 1 && m.isOnlyWay(st.heads[0], p) {
		m.finishPieces(st.heads[0], p, true)
		return true
	}
	var room [3][8]*head
	known, possible := room[0][:0], room[1][:0] // those it completes to a known shape, and those with nothing against them
	allowed := room[2][:0]                      // those that only their grammar allows
	settled := false                            // an exact fit needs no more learning
	for _, h := range st.heads {
		if h.wild || !last && len(st.heads) == 1 && len(h.text) < chunk.MaxLine {
			possible = append(possible, h)
			continue
		}
		f := m.ratePiece(h, p, last)
		switch settled = settled || f == fitExact; {
		case f >= fitLoose:
			known = append(known, h)
		case f == fitGrammar && !m.shapes.begins(h.text):
			possible = append(possible, h)
		case f == fitGrammar:
			allowed = append(allowed, h)
		}
	}
	heads := append(known, possible...)
	if len(known) == 0 {
		if heads = append(heads, allowed...); last && len(heads) == 1 && m.betterPiece(heads[0]) {
			return false
		}
	}
	switch {
	case len(heads) == 0:
		return false
	case len(heads) > 1 || heads[0].spent || last && p.Kind == scan.Blank && len(known) == 0:
		m.dropPiece(p, heads, last)
	case last:
		m.finishPieces(heads[0], p, p.Kind != scan.Blank && !settled)
	default:
		heads[0].extend(p.Raw)
	}
	return true
}

// ratePiece says how well p goes on from h. Unless it is the last, the two need only start a line.
func (m *mender) ratePiece(h *head, p *Line, last bool) fit {
	if last || len(h.text) >= chunk.MaxLine {
		return m.try(h, len(h.text), p.Raw)
	}
	switch m.join(h.text, p.Raw); {
	case m.tried.Is == format.None:
		return fitNone
	case m.beginsRecord(&m.tried.Line):
		return fitLoose
	}
	return fitGrammar
}

// isOnlyWay reports whether h can end with p, and with no coming line. Its shape then does not matter.
func (m *mender) isOnlyWay(h *head, p *Line) bool {
	return !h.spent && !m.anyLastPiece(h, func(*Line) bool { return true }) && m.isValid(h, len(h.text), p.Raw)
}

// finishPieces passes on h with its last piece.
func (m *mender) finishPieces(h *head, p *Line, learn bool) {
	m.stream(p.Writer).release(h)
	m.join(h.text, p.Raw)
	l := m.lineOf(h, m.judged.Arena.Keep(m.tried.Raw))
	if l.Count += p.Count; l.Number != p.Number {
		l.Note = scan.NoteTorn
	}
	if learn {
		m.shapes.learn(l)
	}
	m.emitJoined(l, p.Offset)
	m.spareHeads.Put(h)
}

// betterPiece reports whether a coming line completes h to a known shape, which
// would make the current one the program's output.
func (m *mender) betterPiece(h *head) bool {
	return m.anyLastPiece(h, func(l *Line) bool { return m.try(h, len(h.text), l.Raw) >= fitLoose })
}

// anyLastPiece reports whether a coming line that could be the end of h passes test.
func (m *mender) anyLastPiece(h *head, test func(*Line) bool) bool {
	for _, l := range m.following(m.at, nearby) {
		if l.Kind == scan.Record && l.Process() == h.pid {
			break
		}
		if l.Stray() && len(l.Raw) < pieceSize && test(l) {
			return true
		}
	}
	return false
}

// dropPiece reports a piece that could belong to several heads. They all lose
// their rest, and stay only until as many last pieces have passed.
func (m *mender) dropPiece(p *Line, heads []*head, last bool) {
	st := m.stream(p.Writer)
	for _, h := range heads {
		if m.spend(h); last || h.wild {
			continue
		}
		// It may have grown by this piece, or not.
		if h.wild = len(st.heads) >= maxShadows; !h.wild {
			st.swept = 0
			shadow := m.newHeadOf(p, h.text)
			shadow.extend(p.Raw)
			shadow.from, shadow.pid, shadow.born, shadow.spent, shadow.shadow = 0, h.pid, h.born, true, true
			st.heads = append(st.heads, shadow)
		}
	}
	m.emit(fragment(p))
	if !last {
		return
	}
	spent := 0
	for _, h := range st.heads {
		if h.spent && !h.shadow {
			spent++
		}
	}
	if st.debt++; st.debt >= spent {
		m.giveUp(st, func(h *head) bool { return h.spent })
	}
}
