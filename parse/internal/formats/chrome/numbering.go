package chrome

import "github.com/tracemend/tracemend/parse/internal/formats/chrome/split"

// A numbering gives the events of a trace that is written on one line their numbers, from 1, in place of that line.
// Damage keeps its line, since its text has the byte offset.
type numbering struct {
	isDecided, isNeeded bool
	events              int64
}

// apply takes the next batch. The first that has events decides.
func (n *numbering) apply(pieces []split.Piece) {
	if !n.isDecided {
		n.decide(pieces)
	}
	for i := range pieces {
		if n.isNeeded && pieces[i].Kind == split.Event {
			n.events++
			pieces[i].Line = n.events
		}
	}
}

func (n *numbering) decide(pieces []split.Piece) {
	var line int64
	for i := range pieces {
		switch piece := &pieces[i]; {
		case piece.Kind != split.Event:
		case !n.isDecided:
			n.isDecided, line = true, piece.Line
		case piece.Line == line:
			n.isNeeded = true
		default:
			n.isNeeded = false
			return
		}
	}
}
