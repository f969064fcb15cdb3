package lines

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// What cannot be joined to anything is passed on as it is, or as damage.

// broken marks l as a record without its end, or as a mere fragment.
func broken(l *Line, lost uint8) *Line {
	l.Lost, l.note = lost, noteCut
	if l.Kind == Record && l.Form != 0 {
		l.Verdict = Partial
	} else {
		l.Kind, l.Head, l.note = Damaged, Head{}, noteFragment
	}
	return l
}

// settle passes on a line that nothing will be joined to.
func (m *mender) settle(l *Line) {
	st := &l.Writer.stream
	lost := uint8(Many)
	if st.confirmed() {
		lost = 1 // tearing moves text, but does not remove any
	}
	if l.unended {
		lost = 0
	}
	switch {
	case l.Verdict == Partial:
		broken(l, lost)
	case l.Kind == Record:
		if l.unended && l.Verdict == Open && m.isCutShort(l) {
			broken(l, 0)
		} else if l.unended {
			l.Suspect = true
		} else if next := m.next(m.at); next != nil && next.junk && (l.odd || l.Verdict == Open && next.raw[0] != 0 && m.fit(l) < fitLoose) {
			broken(l, Many) // the junk may have begun before this line's newline
		}
	case l.Kind == Blank:
	case isEllipsis(lex.Trim(l.Text)):
		l.Kind, l.note, l.Lost = Damaged, noteHole, Many
	case m.isFragment(l):
		broken(l, lost)
	case l.unended && len(m.judged.seen) > 0 && m.isCutShort(l):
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
	if l.Kind == Record && m.fit(l) == fitExact {
		return false
	}
	text := lex.TrimEnd(l.raw)
	if l.Kind != Record && len(lex.Trim(text)) < 3 {
		return false
	}
	for i := m.at - 1; i >= max(m.at-4096, 0); i-- {
		if other := &m.lines[i]; other.good() && cutShort(text, lex.TrimEnd(other.raw)) {
			return true
		}
	}
	return false
}

// splitJunk keeps what is readable on either side of binary junk.
func (m *mender) splitJunk(l *Line) {
	for l.junk {
		end := len(l.raw)
		var odd oddities
		if l.glued > 0 {
			end = int(l.glued)
		}
		m.judged.scratch = odd.clean(m.judged.scratch[:0], l.raw[:end])
		rest := l
		if odd.last == 0 {
			odd.first = end // the junk comes after another record's start
		}
		first, junk := m.part(l, 0, odd.first), m.part(l, odd.first, end)
		switch {
		case first.Kind != Record && odd.last > 0:
			junk = m.part(l, 0, end)
		case first.Verdict == Whole && m.fit(first) == fitExact && odd.last == 0:
			m.emit(first)
		default:
			m.emit(broken(first, Many))
		}
		if odd.last > 0 {
			junk.Kind, junk.Head, junk.note, junk.Lost = Damaged, Head{}, noteJunk, Many
			m.emit(junk)
		}
		if end == len(l.raw) {
			return
		}
		l = m.part(rest, end, len(rest.raw))
	}
	for l != nil {
		l = m.mendStart(l)
	}
}
