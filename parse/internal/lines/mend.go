package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/chunked"
)

// A mender joins the pieces of torn lines.
//
// Wherever a line is known to be cut, the text before the cut waits as a head,
// and later text at which no record starts is tried as its tail (join.go).
// Cuts are known from a record that starts inside a line, from the 4096-byte
// step of block-buffered writers (blocks.go) and from the 128-byte step of
// unbuffered ones (pieces.go). Where the place is unknown it is searched for
// (glue.go). A join that is in doubt is not made: the head then gives only its
// name and time.
type mender struct {
	judged  *scanner
	shapes  shapes
	lines   []Line // the window being mended, look-ahead included
	torn    bool   // some record in it is
	at      int    // the line being mended
	out     []*Line
	waiting []*Writer // those that have held a head
	blanks  int64

	nextStray          int   // the first stray line after at
	nextFragment       int   // no line between at and this one is a fragment
	studied            bool  // the window's shapes have been learned
	credit             int64 // bytes that may still be learned
	read               int64 // lines so far
	tried, triedBefore *attempt
	firstBest          Line                 // of the match being searched for
	spareHeads         chunked.Spares[head] // those that are done with; no line points into their text
}

// A stream is the mending state of one writer's bytes.
type stream struct {
	size   int64
	heads  []*head
	pid    int64 // of the last record
	swept  int64 // a pid that no head has
	listed bool
	grid
	pieces
	uneven bool // cuts off the grid have been mended
}

const (
	// Learning shapes costs about as much as parsing, so a clean log with some
	// program output in it may spend only this much, and a share of its size.
	firstCredit = 8 << 20
	creditShare = 32

	nearby   = 32  // lines searched for the rest of a line that output was glued into
	maxHeads = 256 // per writer
	maxWait  = 1 << 20
)

// mend appends to out the whole lines that lines[:limit] give.
func (m *mender) mend(out []*Line, lines []Line, limit int, torn, ended bool) []*Line {
	m.lines, m.out, m.torn, m.studied, m.nextStray, m.nextFragment = lines, out, torn, false, -1, 0
	if torn {
		m.findStep(0, false)
	}
	for m.at = 0; m.at < limit; m.at++ {
		l := &lines[m.at]
		st := &l.Writer.stream
		if m.nextStray <= m.at {
			m.findStray()
		}
		switch {
		case l.taken:
			m.blanks += int64(l.Count)
		case endsInRepeats(l):
			m.splitRepeats(l)
		case l.good() && (len(st.heads) == 0 && m.nextStray-m.at > nearby || m.tearsElsewhere(l)) && !l.unended && !st.crosses(l):
			m.emit(l)
		default:
			m.mendLine(l)
		}
	}
	m.read += int64(limit)
	for _, w := range m.waiting {
		m.giveUp(&w.stream, func(h *head) bool { return ended || m.read-h.born > maxWait })
	}
	return m.out
}

// tearsElsewhere reports whether the way its stream is known to tear leaves l whole:
// it is shorter than a piece, or the next line is in the same block.
func (m *mender) tearsElsewhere(l *Line) bool {
	st := &l.Writer.stream
	if l.offset == st.lastCut || m.at+1 == len(m.lines) || m.lines[m.at+1].junk {
		return false
	}
	if st.pieceMode {
		return !st.uneven && st.trust == 0 && (len(st.heads) == 0 || len(l.raw) < pieceSize)
	}
	next := &m.lines[m.at+1]
	return next.Kind == Record && next.Writer == l.Writer && next.PID == l.PID && l.PID == st.pid &&
		(st.trust > 1 && !st.uneven || st.confirmed() && l.PID != 0 && next.TID == l.TID && next.Form != 0)
}

// findStray looks for the next line that is no record, or holds junk.
func (m *mender) findStray() {
	for m.nextStray = m.at + 1; m.nextStray < len(m.lines); m.nextStray++ {
		l := &m.lines[m.nextStray]
		if l.Kind == Output || l.junk {
			return
		}
		// Where blank lines are rare, one may be the newline of a record that output ran into.
		if l.Kind == Blank && m.blanks < (m.read+int64(m.at))/256 && m.lines[m.nextStray-1].Verdict == Open {
			return
		}
	}
	m.nextStray += nearby + 1
}

// emit passes on a finished line.
func (m *mender) emit(l *Line) {
	st := &l.Writer.stream
	if l.Kind == Record {
		if l.PID != 0 && l.PID != st.swept && len(st.heads) > 0 {
			st.swept = l.PID
			// A process writes in order, so a head it left behind will get no tail.
			m.giveUp(st, func(h *head) bool { return h.pid == l.PID })
		}
		st.passRecord(l)
	} else {
		st.passText(l.offset)
	}
	if l.Kind == Blank {
		m.blanks += int64(l.Count)
		return
	}
	m.out = append(m.out, l)
}

// mendLine handles a line that may be torn, or may belong to one that is.
func (m *mender) mendLine(l *Line) {
	m.judged.mending = l.Kind == Record && l.glued == 0 || l.Writer.stream.confirmed()
	defer func() { m.judged.mending = false }()
	switch {
	case l.Kind == Damaged:
		m.emit(l)
	case l.junk:
		m.splitJunk(l)
	case m.splitPieces(l):
	default:
		for l != nil {
			l = m.mendStart(l)
		}
	}
}

// mendStart deals with l up to its first cut, and returns what is left of it.
func (m *mender) mendStart(l *Line) (rest *Line) {
	st := &l.Writer.stream
	if cut := m.blockCut(l); cut > 0 {
		return m.splitBlock(l, cut)
	}
	if l.glued > 0 {
		return m.splitGlued(l)
	}
	switch {
	case len(st.heads) > 0 && (!l.good() || l.offset == st.lastCut) && m.joinTail(l):
	case l.Kind != Blank && (m.splitUneven(l) || m.joinGlued(l)):
	default:
		m.settle(l)
	}
	return nil
}

// splitGlued cuts l where a second record starts.
func (m *mender) splitGlued(l *Line) (rest *Line) {
	first, rest := m.part(l, 0, int(l.glued)), m.part(l, int(l.glued), len(l.raw))
	st := &l.Writer.stream
	switch {
	case l.Len > 0: // its format prints it with no newline
		m.emit(first)
	case first.Verdict == None && len(st.heads) > 0 && m.joinTail(first):
	case first.Verdict == None && !m.beginsRecord(first):
		m.settle(first) // output that lacked a newline
	default:
		h := m.newHead(first)
		complete := first.Verdict == Whole || first.Verdict == Open && (strings.HasSuffix(first.raw, "  ") || m.fit(first) == fitExact)
		switch {
		case st.confirmed() && !complete || m.findsTail(h):
			m.hold(h)
		case complete || first.Verdict == Open && strings.HasSuffix(first.raw, " ") && !m.isCutShort(first):
			first.note = noteTorn
			m.emit(first)
		case first.Verdict == None && !m.isFragment(first) && len(first.Text) < 4:
			m.settle(first)
		default:
			m.emit(broken(first, Many))
		}
	}
	return rest
}

// part returns l.raw[from:to] as a line of its own.
func (m *mender) part(l *Line, from, to int) *Line {
	p := m.piece(l, from, to)
	m.judged.findGlued(p)
	return p
}

// piece is part, but does not look for a second record in it.
func (m *mender) piece(l *Line, from, to int) *Line {
	p := m.judged.chunk.newPart()
	p.Writer, p.Number, p.offset = l.Writer, l.Number, l.offset+int64(from)
	if to == len(l.raw) {
		p.Count, p.unended = l.Count, l.unended
	}
	raw := l.raw[from:to]
	m.judged.scan(p, raw, plainPrefix(raw) == len(raw))
	return p
}

// following yields the later lines of the same writer, blank ones included,
// from the next limit lines after index i.
func (m *mender) following(i, limit int) func(yield func(int, *Line) bool) {
	return func(yield func(int, *Line) bool) {
		w := m.lines[i].Writer
		for k := i + 1; k < min(i+1+limit, len(m.lines)); k++ {
			if l := &m.lines[k]; l.Writer == w && !l.taken && !yield(k, l) {
				return
			}
		}
	}
}

// next returns the writer's next line with any text, or nil.
func (m *mender) next(i int) *Line {
	for _, l := range m.following(i, 8*nearby) {
		if l.Kind != Blank {
			return l
		}
	}
	return nil
}

// owner returns the pid of the next record after index i, or 0.
func (m *mender) owner(i int) int64 {
	for _, l := range m.following(i, nearby) {
		if l.Kind == Record {
			return l.PID
		}
	}
	return 0
}

// giveUp passes on, as they are, the heads for which drop is true.
func (m *mender) giveUp(st *stream, drop func(*head) bool) {
	st.heads = slices.DeleteFunc(st.heads, func(h *head) bool {
		if !drop(h) {
			return false
		}
		if h.spent && !h.shadow {
			st.debt = max(st.debt-1, 0)
		}
		m.spend(h)
		m.spareHeads.Put(h)
		return true
	})
}
