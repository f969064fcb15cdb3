package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/clean"
	"github.com/tracemend/tracemend/parse/internal/scan"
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
	judged  *scan.Scanner
	shapes  shapes
	lines   []Line // the window being mended, look-ahead included
	torn    bool   // some record in it is
	at      int    // the line being mended
	out     []*Line
	waiting []*Writer // those that have held a head
	blanks  int64
	streams []*stream
	wasTorn bool
	bytes   int64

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
		st := m.stream(l.Writer)
		if m.nextStray <= m.at {
			m.findStray()
		}
		switch {
		case l.Taken:
			m.blanks += int64(l.Count)
		case endsInRepeats(l):
			m.splitRepeats(l)
		case l.Sound() && (len(st.heads) == 0 && m.nextStray-m.at > nearby || m.tearsElsewhere(l)) && !l.Unended && !st.crosses(l):
			m.emit(l)
		default:
			m.mendLine(l)
		}
	}
	m.read += int64(limit)
	for _, w := range m.waiting {
		m.giveUp(m.stream(w), func(h *head) bool { return ended || m.read-h.born > maxWait })
	}
	return m.out
}

// tearsElsewhere reports whether the way its stream is known to tear leaves l whole:
// it is shorter than a piece, or the next line is in the same block.
func (m *mender) tearsElsewhere(l *Line) bool {
	st := m.stream(l.Writer)
	if l.Offset == st.lastCut || m.at+1 == len(m.lines) || m.lines[m.at+1].Junk {
		return false
	}
	if st.pieceMode {
		return !st.uneven && st.trust == 0 && (len(st.heads) == 0 || len(l.Raw) < pieceSize)
	}
	next := &m.lines[m.at+1]
	return next.Kind == scan.Record && next.Writer == l.Writer && next.Process() == l.Process() && l.Process() == st.pid &&
		(st.trust > 1 && !st.uneven || st.confirmed() && l.Process() != 0 && next.TID == l.TID && next.Usable())
}

// findStray looks for the next line that is no record, or holds junk.
func (m *mender) findStray() {
	for m.nextStray = m.at + 1; m.nextStray < len(m.lines); m.nextStray++ {
		l := &m.lines[m.nextStray]
		if l.Kind == scan.Output || l.Junk {
			return
		}
		// Where blank lines are rare, one may be the newline of a record that output ran into.
		if l.Kind == scan.Blank && m.blanks < (m.read+int64(m.at))/256 && m.lines[m.nextStray-1].Is == format.Open {
			return
		}
	}
	m.nextStray += nearby + 1
}

// emit passes on a finished line.
func (m *mender) emit(l *Line) {
	st := m.stream(l.Writer)
	if l.Kind == scan.Record {
		if l.Process() != 0 && l.Process() != st.swept && len(st.heads) > 0 {
			st.swept = l.Process()
			// A process writes in order, so a head it left behind will get no tail.
			m.giveUp(st, func(h *head) bool { return h.pid == l.Process() })
		}
		st.passRecord(l)
	} else {
		st.passText(l.Offset)
	}
	if l.Kind == scan.Blank {
		m.blanks += int64(l.Count)
		return
	}
	m.out = append(m.out, l)
}

// mendLine handles a line that may be torn, or may belong to one that is.
func (m *mender) mendLine(l *Line) {
	m.judged.SeenOnly = l.Kind == scan.Record && l.Glued == 0 || m.stream(l.Writer).confirmed()
	defer func() { m.judged.SeenOnly = false }()
	switch {
	case l.Kind == scan.Damaged:
		m.emit(l)
	case l.Junk:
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
	st := m.stream(l.Writer)
	if cut := m.blockCut(l); cut > 0 {
		return m.splitBlock(l, cut)
	}
	if l.Glued > 0 {
		return m.splitGlued(l)
	}
	switch {
	case len(st.heads) > 0 && (!l.Sound() || l.Offset == st.lastCut) && m.joinTail(l):
	case l.Kind != scan.Blank && (m.splitUneven(l) || m.joinGlued(l)):
	default:
		m.settle(l)
	}
	return nil
}

// splitGlued cuts l where a second record starts.
func (m *mender) splitGlued(l *Line) (rest *Line) {
	first, rest := m.part(l, 0, int(l.Glued)), m.part(l, int(l.Glued), len(l.Raw))
	st := m.stream(l.Writer)
	switch {
	case l.Len > 0: // its format prints it with no newline
		m.emit(first)
	case first.Is == format.None && len(st.heads) > 0 && m.joinTail(first):
	case first.Is == format.None && !m.beginsRecord(first):
		m.settle(first) // output that lacked a newline
	default:
		h := m.newHead(first)
		complete := first.Is == format.Whole || first.Is == format.Open && (strings.HasSuffix(first.Raw, "  ") || m.fit(first) == fitExact)
		switch {
		case st.confirmed() && !complete || m.findsTail(h):
			m.hold(h)
		case complete || first.Is == format.Open && strings.HasSuffix(first.Raw, " ") && !m.isCutShort(first):
			first.Note = scan.NoteTorn
			m.emit(first)
		case first.Is == format.None && !m.isFragment(first) && len(first.Text) < 4:
			m.settle(first)
		default:
			m.emit(broken(first, scan.Many))
		}
	}
	return rest
}

// part returns l.Raw[from:to] as a line of its own.
func (m *mender) part(l *Line, from, to int) *Line {
	p := m.piece(l, from, to)
	m.judged.FindGlued(p)
	return p
}

// piece is part, but does not look for a second record in it.
func (m *mender) piece(l *Line, from, to int) *Line {
	p := m.judged.Arena.NewLine()
	p.Writer, p.Number, p.Offset = l.Writer, l.Number, l.Offset+int64(from)
	if to == len(l.Raw) {
		p.Count, p.Unended = l.Count, l.Unended
	}
	raw := l.Raw[from:to]
	m.judged.Scan(p, raw, clean.IsPlain(raw))
	return p
}

// following yields the later lines of the same writer, blank ones included,
// from the next limit lines after index i.
func (m *mender) following(i, limit int) func(yield func(int, *Line) bool) {
	return func(yield func(int, *Line) bool) {
		w := m.lines[i].Writer
		for k := i + 1; k < min(i+1+limit, len(m.lines)); k++ {
			if l := &m.lines[k]; l.Writer == w && !l.Taken && !yield(k, l) {
				return
			}
		}
	}
}

// next returns the writer's next line with any text, or nil.
func (m *mender) next(i int) *Line {
	for _, l := range m.following(i, 8*nearby) {
		if l.Kind != scan.Blank {
			return l
		}
	}
	return nil
}

// owner returns the pid of the next record after index i, or 0.
func (m *mender) owner(i int) int64 {
	for _, l := range m.following(i, nearby) {
		if l.Kind == scan.Record {
			return l.Process()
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

// The mender works on these.
type (
	Line   = scan.Line
	Writer = scan.Writer
)

// The end of each chunk is mended only once the next has come: this many
// bytes where lines are torn, and this many lines elsewhere.
const (
	lookAhead  = 96 << 10
	linesAhead = 256
)

// Input is one chunk's lines, after those carried over.
type Input struct {
	Scanner *scan.Scanner
	Lines   []Line
	Carried int
	Settled int // how many lines come before the look-ahead
	Bytes   int64
	Last    bool
}

func newMender() *mender {
	return &mender{credit: firstCredit, tried: new(attempt), triedBefore: new(attempt)}
}

func (m *mender) stream(w *Writer) *stream {
	for len(m.streams) <= w.Index {
		m.streams = append(m.streams, new(stream))
	}
	return m.streams[w.Index]
}

func (m *mender) PlainLinesTear() bool { return m.stream(&Writer{}).confirmed() }
func (m *mender) Blanks() int64        { return m.blanks }

func (m *mender) Mend(out []*Line, in Input) ([]*Line, []Line) {
	m.judged, m.bytes, m.credit = in.Scanner, m.bytes+in.Bytes, m.credit+in.Bytes/creditShare
	torn, limit := m.wasTorn, in.Settled
	m.wasTorn = false
	for i := in.Carried; i < len(in.Lines); i++ {
		l := &in.Lines[i]
		st := m.stream(l.Writer)
		if l.Offset = st.size; !l.Taken {
			st.size += int64(len(l.Raw)) + 1
		}
		if l.Torn() {
			torn, m.wasTorn = true, true
		}
	}
	switch {
	case in.Last:
		limit = len(in.Lines)
	case !torn || m.stream(&Writer{}).pieceMode && m.bytes > chunk.Early:
		limit = max(limit, len(in.Lines)-linesAhead)
	}
	return m.mend(out, in.Lines, limit, torn, in.Last), in.Lines[limit:]
}
