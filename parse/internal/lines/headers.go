package lines

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/unwrap"
)

const (
	// headerSearch is how many lines at the start of an input are searched. Text from a terminal is short.
	headerSearch = 1024
	// maxTablePieces bounds the lines that one header or row is joined from.
	maxTablePieces = 64
)

// joinTables mends the tables at the start of an input whose headers are broken, and their rows.
func joinTables(j *unwrap.Unwrapper, formats []*format.Format, lines []Line) {
	if len(lines) == 0 || lines[0].Number > 1 {
		return
	}
	for _, grammar := range formats {
		if joiner := grammar; joiner.JoinHeader != nil {
			(&brokenTable{judge: j, joiner: joiner}).mend(lines)
		}
	}
}

// A brokenTable is the latest table whose header was in pieces.
type brokenTable struct {
	judge  *unwrap.Unwrapper
	joiner *format.Format
	rest   []Line // from the line in hand on

	writer *Writer // nil until there is such a table
	width  int
	isRow  func(string) bool
}

func (b *brokenTable) mend(lines []Line) {
	piece := b.piece
	for i := 0; i < len(lines) && (i < headerSearch || b.writer != nil); i++ {
		b.rest = lines[i:]
		l := &lines[i]
		if l.Taken || l.Kind == scan.Blank || l.Kind == scan.Damaged {
			continue
		}
		if count, isRow := b.joiner.JoinHeader(piece); count > 0 {
			b.writer, b.width, b.isRow = l.Writer, len(l.Raw), isRow
			b.join(count)
		} else if l.Writer == b.writer {
			b.join(b.rowPieces()) // even a whole row was judged without its header
		}
	}
}

// piece returns the text of the nth line from the one in hand, if the same writer wrote it.
func (b *brokenTable) piece(n int) string {
	if n >= min(len(b.rest), maxTablePieces) || b.rest[n].Taken || b.rest[n].Writer != b.rest[0].Writer {
		return ""
	}
	return b.rest[n].Raw
}

// rowPieces returns how many lines make the row that starts at the one in hand.
// A row may be cut inside its last number, so the longest that fits is taken.
func (b *brokenTable) rowPieces() int {
	count, text := 1, b.piece(0)
	for n := 1; len(b.piece(n-1)) == b.width && b.piece(n) != ""; n++ {
		next := b.piece(n)
		hasAllCells := count == n && b.isRow(text)
		if hasAllCells && strings.ContainsAny(next, ",;\t") {
			break // the row just happened to fill the width
		}
		text += next
		if b.isRow(text) {
			count = n + 1
		}
	}
	return count
}

// join makes one line of the next count, and judges it anew.
func (b *brokenTable) join(count int) {
	l := &b.rest[0]
	text := l.Raw
	for n := 1; n < count; n++ {
		next := &b.rest[n]
		text += next.Raw
		l.Count += next.Count
		l.Unended = next.Unended
		*next = Line{Writer: l.Writer, Taken: true}
	}
	b.judge.Scanner.Describe(l, text, false)
	if count > 1 && l.Kind == scan.Record {
		l.Note = scan.NoteTorn
	}
}
