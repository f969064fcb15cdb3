package mend

import (
	"slices"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A stream is the state of one writer's bytes. Several processes may write to it.
type stream struct {
	size    int64
	process int64 // of the last record that named one
	begun   bool  // it has had a record

	heads    []*head // that wait, the oldest first
	headless int64   // a process that is known to have none of them
	listed   bool    // the outbox knows that it has had some

	// How it has been seen to tear.
	grid     grid
	inPieces bool
	uneven   bool
	// droppedEnds counts the last pieces that belonged to one of the spent heads.
	droppedEnds int
}

// tears reports whether the stream has been seen to cut lines and bring their rest later.
func (st *stream) tears() bool { return st.grid.isKnown() || st.inPieces || st.uneven }

// passRecord notes the process of l. If that is another, its block began at l or at the text before it.
func (st *stream) passRecord(l *scan.Line) {
	process := l.Process()
	isOther := process != 0 && process != st.process
	st.grid.passRecord(l.Offset, isOther || !st.begun)
	st.begun = true
	if isOther {
		st.process = process
	}
}

// goesOnIn reports whether l and the record next both come from the process of the last record.
func (st *stream) goesOnIn(l, next *scan.Line) bool {
	return next.Kind == scan.Record && next.Process() == l.Process() && l.Process() == st.process
}

// changesTo reports whether next is a record that names another process than the last did.
func (st *stream) changesTo(next *scan.Line) bool {
	return isRecord(next) && next.Process() != 0 && next.Process() != st.process
}

// headOf returns the oldest head of a process, or nil.
func (st *stream) headOf(process int64) *head {
	for _, h := range st.heads {
		if h.process == process {
			return h
		}
	}
	return nil
}

// newest returns the latest head, or nil.
func (st *stream) newest() *head {
	if len(st.heads) == 0 {
		return nil
	}
	return st.heads[len(st.heads)-1]
}

func (st *stream) add(h *head) { st.heads, st.headless = append(st.heads, h), 0 }

func (st *stream) remove(h *head) {
	st.heads = slices.DeleteFunc(st.heads, func(other *head) bool { return other == h })
}

// A head is the start of a line whose rest has not come yet.
type head struct {
	text string
	buf  []byte // behind text, as it was first cut or extended
	from int    // the cut lies somewhere from here to the end of text
	cut  certainty

	writer  *scan.Writer
	number  int64
	count   int32
	process int64 // 0 if unknown
	born    int64 // the window's now when it was cut

	source  *scan.Line // the line that it was cut from, while that is in hand
	regions *regions   // those of the block that it ends, where records name no process

	// contested says that another head may have been given its tail. It is then joined to nothing.
	contested bool
	// spent says that it has been passed on without a tail. It stays so that its tail goes to no other head.
	spent bool
	// isGuess says that it is what a spent head may have grown to by a piece.
	isGuess bool
	// takesAny says that there were too many such guesses to keep, so any piece could be its own.
	takesAny bool
}

// A certainty says how likely it is that a head ends at a true cut.
type certainty uint8

const (
	cutLikely certainty = iota
	// cutUnsure lets only a tail complete the head that gives it an exact shape.
	cutUnsure
	// cutUnlikely also bars a join inside a number, where a shape shows nothing.
	cutUnlikely
)

// extend adds to the text of h, whose cut is then known to lie at its end.
func (h *head) extend(more string) {
	if len(h.buf) != len(h.text) {
		h.buf = []byte(h.text)
	}
	h.buf = append(h.buf, more...)
	h.text, h.from = lex.View(h.buf), len(h.buf)
}

// isJustCut reports whether h comes from the line in hand.
func (h *head) isJustCut() bool { return h.source != nil }

// hasOneCut reports whether h is known to be cut at the end of its text.
func (h *head) hasOneCut() bool { return h.from >= len(h.text) }
