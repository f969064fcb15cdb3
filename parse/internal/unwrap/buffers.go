package unwrap

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// MPI launchers tag each buffer that they read, and not each line. So a tag can
// land inside a line, and the rest of that line follows its writer's next tag:
//
//	[1,0]<stderr>:the start of a li[1,1]<stderr>:a line of another rank
//	[1,0]<stderr>:ne of rank 0

// fillFromBuffers fills l from s, which stood behind the tag w and may hold more such tags.
func (u *Unwrapper) fillFromBuffers(l *scan.Line, w *wrapper, s string, plain bool) {
	for {
		l.Raw = s
		at := u.innerTag(w, s)
		if at < 0 {
			u.takeBuffer(l, s, plain, false)
			return
		}
		u.takeBuffer(l, s[:at], plain, true)
		var t tag
		s, _ = w.peel(s[at:], &t)
		l.Writer = u.writer(&t)
	}
}

// takeBuffer adds text to the line of l's writer, and fills l with that line unless more is to come.
func (u *Unwrapper) takeBuffer(l *scan.Line, text string, plain, more bool) {
	whole, number, done := u.unfinished.join(l, "", text, more)
	if !done {
		return
	}
	joined := len(whole) > len(text)
	u.Scanner.Describe(l, whole, plain && !joined)
	if joined && l.Kind == scan.Record {
		l.Number, l.Note = number, scan.NoteTorn
	}
}

// innerTag returns the index above 0 of the first tag w in s, or -1.
func (u *Unwrapper) innerTag(w *wrapper, s string) int {
	distinct := strings.Contains(w.pattern, "<") // no other text looks like "[1,0]<stdout>:"
	if distinct && !strings.Contains(s, "<std") {
		return -1
	}
	for at := 1; at < len(s); at++ {
		at += len(lex.Before(s[at:], '['))
		if at+1 >= len(s) {
			break
		}
		if !distinct && !lex.IsDigit(s[at+1]) {
			continue
		}
		rest, ok := w.peel(s[at:], &tag{})
		if ok && (distinct || u.isTag(s, at, rest)) {
			return at
		}
	}
	return -1
}

// isTag tells MPICH's "[0] " at s[at:], with rest after it, from that in text such as "c[0] = 1".
func (u *Unwrapper) isTag(s string, at int, rest string) bool {
	sc := &u.Scanner
	before := sc.Wholeness(s[:at])
	endsRecord := before != format.None && !strings.HasPrefix(rest, "= ")
	if endsRecord || sc.Wholeness(rest) != format.None {
		return true
	}
	inDoubt := sc.Wholeness(s) < format.Open || before == format.Partial && s[at-1] == ' '
	return inDoubt && sc.Wholeness(s[:at]+rest) >= format.Open
}
