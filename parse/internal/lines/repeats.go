package lines

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// Ray drops lines that several workers print alike, and marks the one that it keeps.
// The first mark of a run also has an explanation:
//
//	hipInit: Returned hipSuccess :  [repeated 6x across cluster]
//	step 1 [repeated 6x across cluster] (Ray deduplicates logs by default. ... for more options.)
const (
	repeatsStart     = " [repeated "
	repeatsEnd       = "x across cluster]"
	repeatsExplained = "#log-deduplication for more options.)"
)

// endsInRepeats reports whether l has Ray's mark.
func endsInRepeats(l *Line) bool {
	marked := strings.HasSuffix(l.Text, repeatsEnd) || strings.HasSuffix(l.Text, repeatsExplained)
	return marked && strings.Contains(l.Raw, repeatsStart)
}

// splitRepeats passes on the worker's own text, and then the mark as a loss of lines.
func (m *mender) splitRepeats(l *Line) {
	at := strings.LastIndex(l.Raw, repeatsStart)
	m.settle(m.part(l, 0, at))
	mark := m.piece(l, at, len(l.Raw))
	mark.Kind, mark.Match = scan.Damaged, format.Match{}
	mark.Note, mark.Lost = scan.NoteDropped, scan.Many
	m.emit(mark)
}
