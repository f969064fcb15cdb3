package mend

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// A sign is a stretch of a stream in which a block seems to end: a torn line, the two lines between
// which the process changes or, where lines name none, a line of a shape that no other has.
type sign struct {
	from, to    int64 // offsets, both included
	first, last int   // its lines in the window
	record      int64 // the offset of a record that starts inside its line, or 0
	indent      int64 // the spaces before that record, which are its own
	isWeak      bool  // it rests on a shape, and a line may simply be new
}

// signs returns the first signs in the stream of the line in hand, from that line on and before an offset.
func (s shared) signs(most int, end int64) (signs []sign) {
	win := s.win
	previous, process := win.at, win.stream.process // the latest record to name one
	for i := win.at; i < len(win.lines) && len(signs) < most; i++ {
		l := &win.lines[i]
		if l.Writer != win.lines[win.at].Writer || l.Taken {
			continue
		}
		if l.Offset >= end {
			break
		}
		own := sign{from: l.Offset, to: l.End(), first: i, last: i}
		isExplained := len(signs) > 0 && signs[len(signs)-1].last >= previous
		switch isNamed := l.Process() != 0; {
		case l.Junk || l.Unended:
		case l.Torn():
			if l.Interrupted() {
				own.record = l.Offset + int64(l.Glued)
				own.from, own.to = max(own.from, own.record-slack), min(own.to, own.record+slack)
				own.indent = int64(l.Glued) - int64(len(lex.TrimEnd(l.Raw[:l.Glued])))
			}
			signs = append(signs, own)
		case isNamed && process != 0 && l.Process() != process && !isExplained:
			own.from, own.first = win.lines[previous].Offset, previous
			signs = append(signs, own)
		case !win.isNamed && !isNamed && s.isOdd(l), isLopsided(l):
			own.isWeak = true
			signs = append(signs, own)
		}
		if l.Process() != 0 {
			previous, process = i, l.Process()
		}
	}
	return signs
}

// isLopsided reports whether l is a record whose brackets do not pair, and not one that opens or closes a block of lines.
func isLopsided(l *scan.Line) bool {
	if l.Kind != scan.Record || strings.HasSuffix(l.Text, "(") || strings.HasPrefix(l.Text, ")") {
		return false
	}
	return !isBalanced(l.Raw)
}

// endsBlockOddly is a quick test of the first lines in which a usual buffer would end. Such a cut often leaves a valid record.
func (w *window) endsBlockOddly() bool {
	const blocks = 16
	for i := 0; i < len(w.lines) && w.lines[i].Offset < blocks*usualSize; i++ {
		l := &w.lines[i]
		if l.Offset/usualSize < l.End()/usualSize && isLopsided(l) {
			return true
		}
	}
	return false
}

// isOdd reports whether l is a record of a shape that no other has, or only part of a record.
func (s shared) isOdd(l *scan.Line) bool {
	if l.Kind != scan.Record {
		return s.win.scanner.IsFragment(l)
	}
	return s.judge.fit(l) < shape.Exact
}
