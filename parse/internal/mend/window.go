package mend

import (
	"iter"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/clean"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// How many lines a search goes through.
const (
	nearby     = 32                   // for text that was written at about the same time
	inBlock    = 8 * nearby           // for the lines of one block, even if they are short or mixed with other writers'
	manyBlocks = chunk.LookAhead / 64 // for a writer's next block: all the look-ahead, at a short line's length
)

// A window is the lines of one chunk, and the place that mending has reached in them.
type window struct {
	scanner *scan.Scanner
	lines   []scan.Line // the look-ahead included
	torn    bool        // some of them are, or some of the chunk before
	before  int64       // how many lines earlier windows have passed

	at        int     // the line in hand
	stream    *stream // of its writer
	nextStray int     // the first line after it that is no record

	streams []*stream // by the index of the writer
}

func newWindow() *window { return &window{streams: []*stream{{}}} }

// open moves to the next chunk. It gives an Offset to the lines that were not
// carried over, and reports whether any of those is torn.
func (w *window) open(sc *scan.Scanner, lines []scan.Line, carried int) (torn bool) {
	w.scanner, w.lines, w.nextStray = sc, lines, -1
	for i := carried; i < len(lines); i++ {
		l := &lines[i]
		st := w.streamOf(l)
		l.Offset = st.size
		if !l.Taken {
			st.size += int64(len(l.Raw)) + 1
		}
		torn = torn || l.Torn()
	}
	return torn
}

func (w *window) streamOf(l *scan.Line) *stream {
	for len(w.streams) <= l.Writer.Index {
		w.streams = append(w.streams, new(stream))
	}
	return w.streams[l.Writer.Index]
}

// plainStream returns that of the lines with no wrapper.
func (w *window) plainStream() *stream { return w.streams[0] }

// now returns how many lines of the input come before the one in hand.
func (w *window) now() int64 { return w.before + int64(w.at) }

// enter returns the line in hand, after at has moved. blanks is how many blank lines the input has had.
func (w *window) enter(blanks int64) *scan.Line {
	l := &w.lines[w.at]
	w.stream = w.streamOf(l)
	if w.nextStray <= w.at {
		const rare = 256 // fewer blank lines than one in so many are no habit of the program's
		w.findStray(blanks < w.now()/rare)
	}
	return l
}

// findStray looks for the next line that is no record, or holds junk.
func (w *window) findStray(blanksAreRare bool) {
	for w.nextStray = w.at + 1; w.nextStray < len(w.lines); w.nextStray++ {
		l := &w.lines[w.nextStray]
		if l.Kind == scan.Output || l.Junk {
			return
		}
		// A rare blank line may be the newline of a record that output ran into.
		if l.Kind == scan.Blank && blanksAreRare && w.lines[w.nextStray-1].Is == format.Open {
			return
		}
	}
	w.nextStray += nearby + 1
}

func (w *window) strayIsNear() bool { return w.nextStray-w.at <= nearby }

// lineAt returns the line at an index, or nil past the last.
func (w *window) lineAt(i int) *scan.Line {
	if i >= len(w.lines) {
		return nil
	}
	return &w.lines[i]
}

// following yields the lines of the writer in hand, blank ones included, among the next limit lines.
func (w *window) following(limit int) iter.Seq2[int, *scan.Line] {
	return func(yield func(int, *scan.Line) bool) {
		writer := w.lines[w.at].Writer
		for i := w.at + 1; i < min(w.at+1+limit, len(w.lines)); i++ {
			l := &w.lines[i]
			if l.Writer == writer && !l.Taken && !yield(i, l) {
				return
			}
		}
	}
}

// nextLine returns the writer's next line, even a blank one, or nil.
func (w *window) nextLine() *scan.Line {
	for _, l := range w.following(nearby) {
		return l
	}
	return nil
}

// nextText returns the writer's next line with any text, or nil.
func (w *window) nextText() *scan.Line {
	for _, l := range w.following(inBlock) {
		if l.Kind != scan.Blank {
			return l
		}
	}
	return nil
}

// nextProcess returns that of the writer's next record, or 0. A block that starts in the line in hand is that process's.
func (w *window) nextProcess() int64 {
	for _, l := range w.following(nearby) {
		if l.Kind == scan.Record {
			return l.Process()
		}
	}
	return 0
}

// part returns l.Raw[from:to] as a line of its own.
func (w *window) part(l *scan.Line, from, to int) *scan.Line {
	p := w.slice(l, from, to)
	w.scanner.FindGlued(p)
	return p
}

// slice is part, but does not look for a second record in it.
func (w *window) slice(l *scan.Line, from, to int) *scan.Line {
	p := w.scanner.Arena.NewLine()
	p.Writer, p.Number, p.Offset = l.Writer, l.Number, l.Offset+int64(from)
	if to == len(l.Raw) {
		p.Count, p.Unended = l.Count, l.Unended
	}
	raw := l.Raw[from:to]
	w.scanner.Scan(p, raw, clean.IsPlain(raw))
	isSameRecord := from == 0 && p.Valid() && p.Format == l.Format
	if isSameRecord && p.Next == nil {
		p.Next = l.Next // the scanner has taken it from l, and so is not told again
	}
	return p
}

// isRecord reports whether l is a line, and a record.
func isRecord(l *scan.Line) bool { return l != nil && l.Kind == scan.Record }

// isRecordOf reports whether l is a record of the given process, which is known.
func isRecordOf(l *scan.Line, process int64) bool {
	return process != 0 && l.Kind == scan.Record && l.Process() == process
}
