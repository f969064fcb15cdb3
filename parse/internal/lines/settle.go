package lines

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clean"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// What cannot be joined to anything is passed on as it is, or as damage.

// broken marks l as a record without its end, or as a mere fragment.
func broken(l *Line, lost uint8) *Line {
	l.Lost, l.Note = lost, scan.NoteCut
	if l.Kind == scan.Record && l.Form != 0 {
		l.Is = format.Partial
	} else {
		l.Kind, l.Match, l.Note = scan.Damaged, format.Match{}, scan.NoteFragment
	}
	return l
}

// settle passes on a line that nothing will be joined to.
func (m *mender) settle(l *Line) {
	st := m.stream(l.Writer)
	lost := uint8(scan.Many)
	if st.confirmed() {
		lost = 1 // tearing moves text, but does not remove any
	}
	if l.Unended {
		lost = 0
	}
	switch {
	case l.Is == format.Partial:
		broken(l, lost)
	case l.Kind == scan.Record:
		if l.Unended && l.Is == format.Open && m.isCutShort(l) {
			broken(l, 0)
		} else if l.Unended {
			l.Suspect = true
		} else if next := m.next(m.at); next != nil && next.Junk && (l.Odd || l.Is == format.Open && next.Raw[0] != 0 && m.fit(l) < fitLoose) {
			broken(l, scan.Many) // the junk may have begun before this line's newline
		}
	case l.Kind == scan.Blank:
	case isEllipsis(lex.Trim(l.Text)):
		l.Kind, l.Note, l.Lost = scan.Damaged, scan.NoteHole, scan.Many
	case m.isFragment(l):
		broken(l, lost)
	case l.Unended && m.judged.FormatsSeen() > 0 && m.isCutShort(l):
		broken(l, 0)
	}
	m.emit(l)
}

// isEllipsis recognises what people and grep put in place of lines.
func isEllipsis(s string) bool {
	if len(s) > 16 {
		return false
	}
	inner := strings.Trim(s, "[]()<> ")
	return s == "--" || inner == "…" || inner == "⋮" || strings.EqualFold(inner, "snip") ||
		len(inner) >= 3 && len(inner) <= 6 && strings.Trim(inner, ".") == ""
}

// isCutShort reports whether l, which has no newline, is the start of a longer line.
// A last line often lacks its newline and nothing else, so this takes evidence.
func (m *mender) isCutShort(l *Line) bool {
	if l.Kind == scan.Record && m.fit(l) == fitExact {
		return false
	}
	text := lex.TrimEnd(l.Raw)
	if l.Kind != scan.Record && len(lex.Trim(text)) < 3 {
		return false
	}
	for i := m.at - 1; i >= max(m.at-4096, 0); i-- {
		if other := &m.lines[i]; other.Sound() && cutShort(text, lex.TrimEnd(other.Raw)) {
			return true
		}
	}
	return false
}

// splitJunk keeps what is readable on either side of binary junk.
func (m *mender) splitJunk(l *Line) {
	for l.Junk {
		end := len(l.Raw)
		if l.Glued > 0 {
			end = int(l.Glued)
		}
		_, odd := clean.Append(nil, l.Raw[:end])
		rest := l
		if odd.End == 0 {
			odd.First = end // the junk comes after another record's start
		}
		first, junk := m.part(l, 0, odd.First), m.part(l, odd.First, end)
		switch {
		case first.Kind != scan.Record && odd.End > 0:
			junk = m.part(l, 0, end)
		case first.Is == format.Whole && m.fit(first) == fitExact && odd.End == 0:
			m.emit(first)
		default:
			m.emit(broken(first, scan.Many))
		}
		if odd.End > 0 {
			junk.Kind, junk.Match, junk.Note, junk.Lost = scan.Damaged, format.Match{}, scan.NoteJunk, scan.Many
			m.emit(junk)
		}
		if end == len(l.Raw) {
			return
		}
		l = m.part(rest, end, len(rest.Raw))
	}
	for l != nil {
		l = m.mendStart(l)
	}
}
