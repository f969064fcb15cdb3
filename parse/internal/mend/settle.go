package mend

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// What cannot be joined to anything is passed on as it is, or as damage.

// isDecodableIfCut reports whether l is a record that its format would decode even as a Partial one.
func isDecodableIfCut(l *scan.Line) bool { return l.Kind == scan.Record && l.Form != 0 }

// broken marks l as a record without its end, or as a mere fragment. lost records may be missing after it.
func broken(l *scan.Line, lost uint8) *scan.Line {
	l.Lost = lost
	if isDecodableIfCut(l) {
		l.Is, l.Note = format.Partial, scan.NoteCut
	} else {
		l.Discard(scan.NoteFragment)
	}
	return l
}

// fragment marks a tail whose head has been passed on without it.
func fragment(tail *scan.Line) *scan.Line {
	if tail.Kind != scan.Blank {
		tail.Discard(scan.NoteFragment)
	}
	return tail
}

// settle passes on a line that nothing will be joined to.
func (o *outbox) settle(l *scan.Line) {
	sc := o.win.scanner
	switch {
	case isPartial(l):
		broken(l, o.lostAfter(l))
	case l.Kind == scan.Record:
		o.checkEnd(l)
	case l.Kind == scan.Blank:
	case isEllipsis(lex.Trim(l.Text)):
		l.Discard(scan.NoteHole)
		l.Lost = scan.Many
	case sc.IsFragment(l):
		broken(l, o.lostAfter(l))
	case l.Unended && sc.FormatsSeen() > 0 && o.judge.isCutShort(l):
		broken(l, 0)
	}
	o.emit(l)
}

// lostAfter returns how many records may be missing after a line that is only part of one.
func (o *outbox) lostAfter(l *scan.Line) uint8 {
	switch {
	case l.Unended:
		return 0
	case o.win.stream.tears():
		return 1 // tearing moves text, but does not remove any
	}
	return scan.Many
}

// checkEnd marks a valid record whose end is in doubt, for the input ends there or junk follows.
func (o *outbox) checkEnd(l *scan.Line) {
	switch {
	case l.Unended && l.Is == format.Open && o.judge.isCutShort(l):
		broken(l, 0)
	case l.Unended:
		l.Suspect = true
	case o.runsIntoJunk(l):
		broken(l, scan.Many)
	}
}

// runsIntoJunk reports whether the next line is junk that may have begun before the newline of l.
func (o *outbox) runsIntoJunk(l *scan.Line) bool {
	next := o.win.nextText()
	if next == nil || !next.Junk {
		return false
	}
	mayHoldText := next.Raw[0] != 0 // a run of NULs does not, so the newline is the record's own
	mayBeLonger := l.Is == format.Open && mayHoldText
	return l.Odd || mayBeLonger && o.judge.fit(l) < shape.Loose
}

// isEllipsis recognises what people and grep put in place of lines.
//
//	--    ...    [...]    <snip>    …
func isEllipsis(s string) bool {
	const longest = 16 // with brackets and spaces
	if len(s) > longest {
		return false
	}
	inner := strings.Trim(s, "[]()<> ")
	switch inner {
	case "…", "⋮", "...", "....", ".....", "......":
		return true
	}
	return s == "--" || strings.EqualFold(inner, "snip")
}
