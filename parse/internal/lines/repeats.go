package lines

import "strings"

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
	return marked && strings.Contains(l.raw, repeatsStart)
}

// splitRepeats passes on the worker's own text, and then the mark as a loss of lines.
func (m *mender) splitRepeats(l *Line) {
	at := strings.LastIndex(l.raw, repeatsStart)
	m.settle(m.part(l, 0, at))
	mark := m.piece(l, at, len(l.raw))
	mark.Kind, mark.Head = Damaged, Head{}
	mark.note, mark.Lost = noteDropped, Many
	m.emit(mark)
}
