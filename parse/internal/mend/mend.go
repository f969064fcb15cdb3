// Package mend takes the scanned lines of an input in order, and gives whole lines:
// it joins those that were torn, and marks as damage what it cannot join.
//
// A cut is where a writer's line was interrupted. The text before it is a head, and waits.
// Later text at which no record starts is tried as its tail. A join that is in doubt is not made:
// the head then gives only its name and time. A fragment is text that is surely part of
// a record, but is joined to nothing. Each way of tearing has a strategy that finds its cuts:
//
//	glue     a record starts inside another line
//	blocks   writers flush 4096 bytes at a time
//	pieces   unbuffered writers write 128 bytes at a time
//	uneven   writers flush blocks of any size
//	inserts  the program's output lands inside a record
//	junk     binary data lands inside a line
//
// They share a window on the lines, a judge of joins, and an outbox that also keeps the heads.
// A [Mender] owns all of those, and a stream of state for each writer.
package mend

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A Mender mends one input, a chunk at a time.
type Mender struct {
	shared
	steps   steps
	tails   tails
	glue    glue
	blocks  blocks
	pieces  pieces
	uneven  uneven
	inserts inserts
	junk    junk

	bytes   int64 // of the input so far
	wasTorn bool  // the chunk before had torn lines
}

// shared is what every strategy works with.
type shared struct {
	win   *window
	judge *judge
	out   *outbox
}

// New returns a Mender for the start of an input.
func New() *Mender {
	win := newWindow()
	judge := newJudge(win)
	s := shared{win, judge, &outbox{win: win, judge: judge}}
	m := &Mender{shared: s}
	m.steps = steps{s}
	m.tails = tails{s, &m.steps}
	m.glue = glue{s, &m.tails}
	m.blocks = blocks{s, &m.steps, &m.tails, &m.glue}
	m.pieces = pieces{s, m.mendCuts}
	m.uneven = uneven{s}
	m.inserts = inserts{shared: s}
	m.junk = junk{shared: s}
	return m
}

// A Chunk is the input to one call of Mend.
type Chunk struct {
	// Scanner scans the lines that mending makes, and its Arena holds them.
	Scanner *scan.Scanner
	// Lines start with the Carried ones that the call before returned.
	Lines   []scan.Line
	Carried int
	// Ending is how many of the last Lines come from the last chunk.LookAhead bytes.
	Ending int
	Bytes  int64
	Last   bool // the input ends here
}

// Mend appends the whole lines of c to out. It also returns the end of c.Lines,
// which it has only looked at, since what comes next may bear on them.
func (m *Mender) Mend(out []*scan.Line, c Chunk) (whole []*scan.Line, carried []scan.Line) {
	m.bytes += c.Bytes
	isTorn := m.win.open(c.Scanner, c.Lines, c.Carried)
	m.win.torn, m.wasTorn = isTorn || m.wasTorn, isTorn
	m.judge.open(c.Bytes)
	m.out.lines, m.inserts.nextFragment = out, 0
	if m.win.torn {
		m.steps.find(0)
	}
	limit := m.limit(&c)
	for m.win.at = 0; m.win.at < limit; m.win.at++ {
		m.take(m.win.enter(m.out.blanks))
	}
	m.win.before += int64(limit)
	m.out.expire(c.Last)
	return m.out.lines, c.Lines[limit:]
}

// limit returns how many lines of c can be mended now.
func (m *Mender) limit(c *Chunk) int {
	const linesAhead = 8 * nearby // as far as any search goes, but for those that cross blocks
	settled := len(c.Lines) - c.Ending
	partsLieClose := m.win.plainStream().inPieces && m.bytes > chunk.Early
	switch {
	case c.Last:
		return len(c.Lines)
	case !m.win.torn || partsLieClose:
		return max(settled, len(c.Lines)-linesAhead)
	}
	return settled
}

// PlainLinesTear reports whether the lines with no wrapper are known to tear.
func (m *Mender) PlainLinesTear() bool { return m.win.plainStream().tears() }

// Blanks returns how many lines of the input have been left out, for having no text of their own.
func (m *Mender) Blanks() int64 { return m.out.blanks }

// take deals with the next line of the window.
func (m *Mender) take(l *scan.Line) {
	switch {
	case l.Taken:
		m.out.blanks += int64(l.Count)
	case endsInRepeats(l):
		m.splitRepeats(l)
	case l.Kind == scan.Damaged || m.isSurelyWhole(l):
		m.out.emit(l)
	default:
		m.mend(l)
	}
}

// isSurelyWhole is the quick test that nearly every line passes.
func (m *Mender) isSurelyWhole(l *scan.Line) bool {
	st := m.win.stream
	if !l.Sound() || l.Unended {
		return false
	}
	isQuiet := len(st.heads) == 0 && !m.win.strayIsNear()
	return (isQuiet || m.tearsElsewhere(l)) && !st.grid.crosses(l)
}

// tearsElsewhere reports whether the way its stream is known to tear leaves l whole:
// it is shorter than a piece, or the next line is in the same block.
func (m *Mender) tearsElsewhere(l *scan.Line) bool {
	st, next := m.win.stream, m.win.lineAt(m.win.at+1)
	switch {
	case next == nil || next.Junk || l.Offset == st.grid.lastCut:
		return false
	case st.inPieces:
		onlyInPieces := !st.uneven && !st.grid.isKnown()
		return onlyInPieces && (len(st.heads) == 0 || len(l.Raw) < pieceSize)
	case next.Writer != l.Writer || !st.goesOnIn(l, next):
		return false
	case st.grid.isFirm() && !st.uneven:
		return true
	}
	return st.tears() && isSameThread(l, next)
}

// isSameThread reports whether other is a usable record that surely comes from the thread of l.
func isSameThread(l, other *scan.Line) bool {
	sameProcess := l.Process() != 0 && other.Process() == l.Process()
	return sameProcess && other.TID == l.TID && other.Usable()
}

// mend handles a line that may be torn, or may belong to one that is.
func (m *Mender) mend(l *scan.Line) {
	sc := m.win.scanner
	sc.SeenOnly = l.Kind == scan.Record && l.Glued == 0 || m.win.stream.tears()
	switch {
	case l.Junk:
		m.mendCuts(m.junk.split(l))
	case m.pieces.split(l):
	default:
		m.mendCuts(l)
	}
	sc.SeenOnly = false
}

// mendCuts deals with l, which may be nil, one cut at a time.
func (m *Mender) mendCuts(l *scan.Line) {
	for l != nil {
		cut := m.blocks.findCut(l)
		switch {
		case cut > 0:
			l = m.blocks.split(l, cut)
		case l.Glued > 0:
			l = m.glue.split(l)
		default:
			m.place(l)
			return
		}
	}
}

// place gives a line with no known cut to the first strategy that takes it.
func (m *Mender) place(l *scan.Line) {
	st := m.win.stream
	mayBeTail := len(st.heads) > 0 && (!l.Sound() || l.Offset == st.grid.lastCut)
	switch {
	case mayBeTail && m.tails.join(l):
	case l.Kind != scan.Blank && m.uneven.split(l):
	case l.Kind != scan.Blank && m.inserts.remove(l):
	default:
		m.out.settle(l)
	}
}

// isPartial reports whether l starts with a record whose end is missing or wrong.
func isPartial(l *scan.Line) bool { return l.Is == format.Partial }
