package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/tracemend/tracemend/parse/format"
)

// A start is what is known of a line's first bytes, by which one is found inside other text.
// If its head is empty, none can be.
type start struct {
	optional byteSet // a byte that may stand before the head, such as a bracket
	head     head
	// Each line has the byte mark at offset, so that a search can skip from one to the next. offset is -1 if there is no such byte.
	mark   byte
	offset int
	marks  int // bytes of literal text in the whole pattern, but for spaces
}

func startOf(x *expression, stamps stampReader) (s start) {
	if !x.anchored {
		return s
	}
	from := 1
	if len(x.atoms) > from && (x.atoms[from].Op == syntax.OpQuest || x.atoms[from].Op == syntax.OpStar) {
		set, isByte := bytesOf(x.atoms[from].Sub[0])
		if isByte {
			s.optional, from = set, from+1
		}
	}
	s.head = headOf(x.atoms[from:])
	// A pattern may be as loose about the time as \S+, where its layout is exact.
	if x.beforeTime >= from && stamps.layout != "" {
		before := x.atoms[from:x.beforeTime]
		withStamp := append(headOf(before), headOfLayout(stamps.layout)...)
		isFixed := !slices.ContainsFunc(before, func(atom *syntax.Regexp) bool { return !isOneByte(atom) })
		if isFixed && len(withStamp) > len(s.head) {
			s.head = withStamp
		}
	}
	s.mark, s.offset = landmarkOf(s.head)
	s.marks = len(strings.ReplaceAll(strings.Join(x.literals, ""), " ", ""))
	return s
}

func isOneByte(atom *syntax.Regexp) bool {
	_, isByte := bytesOf(atom)
	return isByte
}

// headOfLayout compares a date of long numbers and names with one of short ones, for as long as they keep in step.
func headOfLayout(layout string) (h head) {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for _, unfixed := range []string{"%f", "%z", "%:", "%Z"} {
		layout, _, _ = strings.Cut(layout, unfixed)
	}
	long := timefmt.Format(time.Date(2025, time.December, 24, 22, 34, 56, 0, time.UTC), layout)
	short := timefmt.Format(time.Date(2025, time.May, 2, 3, 4, 5, 0, time.UTC), layout)
	for i := range min(len(long), len(short)) {
		allowed := long[i : i+1]
		for _, class := range []string{digits, letters} {
			if strings.Contains(class, long[i:i+1]) {
				allowed = class
			}
		}
		if !strings.Contains(allowed, short[i:i+1]) {
			break
		}
		var set byteSet
		for _, c := range []byte(allowed) {
			set[c] = true
		}
		h = append(h, set)
	}
	return h
}

func landmarkOf(h head) (mark byte, offset int) {
	for offset, set := range h {
		first := slices.Index(set[:], true)
		if first > ' ' && !slices.Contains(set[first+1:], true) {
			return byte(first), offset
		}
	}
	return 0, -1
}

// next returns the first index, from a given one on, at which the head might stand, or -1.
func (s *start) next(text string, from int) int {
	if s.offset >= 0 {
		skipped := strings.IndexByte(text[min(from+s.offset, len(text)):], s.mark)
		if skipped < 0 {
			return -1
		}
		return from + skipped
	}
	// A line that starts with a number of any length would also be found at that number's second digit.
	first := &s.head[0]
	for at := from; at < len(text); at++ {
		if first[text[at]] && !first[text[at-1]] {
			return at
		}
	}
	return -1
}

func (g *grammar) find(text string) int {
	// Each failed match may read the rest of the text, so a long line of near misses must not get many.
	const maxTries = 32
	tries := 0
	for at := g.start.next(text, 1); at > 0 && tries < maxTries; at = g.start.next(text, at+1) {
		begin := at
		if g.start.optional[text[at-1]] {
			begin--
		}
		if begin == 0 || !g.start.head.fits(text[at:]) {
			continue
		}
		if g.surelyStarts(text[begin:]) {
			return begin
		}
		tries++
	}
	return -1
}

// surelyStarts reports whether text is a line, and too much like one to be the rest of a message, as "3 seconds" may be.
func (g *grammar) surelyStarts(text string) bool {
	const (
		tellingMarks = 4 // bytes of literal text; fewer come by chance
		tellingStamp = len("12:00:00")
	)
	offsets := g.match(text)
	if offsets == nil {
		return false
	}
	stamp := g.time.in(text, offsets)
	if stamp == "" {
		return g.start.marks >= tellingMarks
	}
	_, clock := g.stamps.read(stamp)
	switch {
	case clock == format.NoClock:
		return false
	case g.start.marks >= tellingMarks:
		return true
	case len(stamp) < tellingStamp:
		return false
	}
	// A size in bytes is a long number too, and a loss a long fraction.
	isWallWithFraction := clock == format.Wall && strings.Contains(stamp, ".")
	return g.stamps.layout != "" || g.start.marks > 1 || isWallWithFraction
}
