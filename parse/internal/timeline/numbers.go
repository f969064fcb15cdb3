package timeline

import "strconv"

// lineNumbers lists where the lines of one output event stand in the input. Blank
// lines and those of other writers leave gaps, and a progress bar repeats a number.
type lineNumbers struct {
	text        []byte // the ranges before the latest, as model.ArgLines has them
	first, last int64  // of the latest range
}

func (n *lineNumbers) start(line int64) { n.text, n.first, n.last = n.text[:0], line, line }

func (n *lineNumbers) add(line int64) {
	if line != n.last+1 {
		n.text = append(n.all(), ',')
		n.first = line
	}
	n.last = line
}

// hasGaps reports whether the first number is too little to tell the others.
func (n *lineNumbers) hasGaps() bool { return len(n.text) > 0 }

// all returns the whole list. It is valid until n changes.
func (n *lineNumbers) all() []byte {
	text := strconv.AppendInt(n.text, n.first, 10)
	if n.last > n.first {
		text = strconv.AppendInt(append(text, '-'), n.last, 10)
	}
	return text
}
