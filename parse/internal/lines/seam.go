package lines

import "github.com/tracemend/tracemend/parse/internal/lex"

// A seam is the end of a head, ready to have many tails tried on it. Nearly all
// of them leave the known shapes within a token or two, and need no further look.
type seam struct {
	open          bool // some known line starts as the head does, its last token apart
	before, after step // that token
	last          string
	closed        bool // the token is known as it stands
}

// seamTokens is how many tokens after the seam are looked at.
const seamTokens = 3

func (sh *shapes) seamAfter(head string) seam {
	steps := sh.walk(head)
	before, after := steps[max(len(steps)-2, 0)], steps[len(steps)-1]
	s := seam{before.end == 0 || sh.knows(before), before, after, head[before.end:], after.end == 0 || sh.knows(after)}
	s.before.end, s.after.end = 0, 0
	return s
}

// continues reports whether the head and tail could make a known line.
func (sh *shapes) continues(s *seam, tail string) bool {
	if tail = lex.TrimEnd(tail); tail == "" || s.last == "" {
		return true
	}
	at := s.after
	if kind, first := s.last[0], tail[0]; classes[kind] != 0 && classes[first] != 0 || kind == ' ' && lex.Spaces(tail, 0) > 0 {
		rest := lex.Spaces(tail, 0)
		if rest == 0 {
			rest, _, _ = token(tail, 0)
		}
		sh.merged = append(append(sh.merged[:0], s.last...), tail[:rest]...)
		if at = s.before.next(lex.View(sh.merged)); !sh.knows(at) {
			return false
		}
		at.end = int32(rest)
	} else if !s.closed {
		return false
	}
	for n := 0; n < seamTokens && int(at.end) < len(tail); n++ {
		if at = at.next(tail); !sh.knows(at) {
			return false
		}
	}
	return true
}
