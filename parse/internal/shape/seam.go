package shape

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// The hashes of a shape are polynomials in its tokens. So those of a join follow
// from its two sides in constant time, and only joins of a known shape are read.
// The token at the seam is half of each, so a join is first looked up with a gap in that place.

// A Seam is a way to join a head and a tail: head[:Cut] + text[Start:].
type Seam struct {
	Cut, Start int
	Most       Fit // the best that it could turn out to be
}

// An ending is one token of a text, and the hashes of all that follows it.
type ending struct {
	from, to int
	rest     step   // from zero
	shift    uint64 // tokenPrime to the power of the tokens in rest
}

// after returns the step at the end of a text that goes on from at as this one does after its token.
func (e *ending) after(at step) step {
	return step{widths: at.widths*uint32(e.shift) + e.rest.widths, loose: at.loose*e.shift + e.rest.loose}
}

// gapAfter returns the loose hash of such a text with a gap for the token.
func (e *ending) gapAfter(at step) uint64 { return e.after(at.add(0, 0, 0)).loose }

// endings returns those of the tokens that hold any of text[from] to text[to], the last first.
func (set *Set) endings(text string, from, to int) []ending {
	steps := set.walker.walk(text)
	set.ends = set.ends[:0]
	last, shift := steps[len(steps)-1], uint64(1)
	for i := len(steps) - 1; int(steps[i].end) > from; i-- {
		if at, begin := steps[i], steps[i-1].end; int(begin) <= to {
			rest := step{widths: last.widths - at.widths*uint32(shift), loose: last.loose - at.loose*shift}
			set.ends = append(set.ends, ending{int(begin), int(at.end), rest, shift})
		}
		shift *= tokenPrime
	}
	return set.ends
}

// Seams returns the joins that may have a known shape, of head cut at or after cutFrom with text from
// any of text[from] to text[to] on. The latest cuts and starts come first. They are valid until the next call.
func (set *Set) Seams(head string, cutFrom int, text string, from, to int) []Seam {
	set.seams, text = set.seams[:0], lex.TrimEnd(text)
	endings, steps := set.endings(text, from, to), set.walker.walk(head)
	hasTabs := strings.IndexByte(text, '\t') >= 0
	for i, cut := len(steps)-2, len(head); i >= 0 && cut >= cutFrom; i-- {
		before := steps[i]
		if i > 0 && !set.knows(before) { // no known line starts so, whatever follows
			cut = int(before.end)
		}
		for ; cut > int(before.end) && cut >= cutFrom; cut-- {
			for start := to; start >= max(from, len(text)); start-- { // the head would end here
				set.seams = append(set.seams, Seam{cut, start, Exact})
			}
			last := tokenAt(head[:cut], int(before.end))
			closed := before.over(last)
			for k := range endings {
				e, at, own := &endings[k], closed, token{}
				if last.runsInto(byteToken(text[e.from])) {
					at, own = before, last
				}
				if set.gaps.has(e.gapAfter(at)) || hasTabs && text[e.from] <= ' ' {
					set.seamsInToken(at, own, e, text, Seam{Cut: cut, Start: to}, from)
				}
			}
		}
	}
	return set.seams
}

// seamsInToken adds the seams that start in the token of e, from latest.Start back to from.
// The head has reached at, and own is what it brings to that token.
func (set *Set) seamsInToken(at step, own token, e *ending, text string, latest Seam, from int) {
	part, scale := token{}, uint64(1)
	for start := e.to - 1; start >= max(e.from, from); start-- {
		part = byteToken(text[start]).joined(part, scale)
		scale *= hashPrime
		if start > latest.Start {
			continue
		}
		whole, most := part, Exact
		if own.size > 0 {
			whole = own.joined(part, scale)
		}
		switch end := e.after(at.over(whole)); {
		case text[start] == '\t': // it is a token, or part of a run of spaces: the join has to be read
		case set.count.of(end.loose) == 0:
			continue
		case set.count.of(end.exact()) == 0:
			most = Loose
		}
		set.seams = append(set.seams, Seam{latest.Cut, start, most})
	}
}

// learnGaps adds a new shape once for each of its tokens, with a gap in that place.
func (set *Set) learnGaps(s string) {
	s = lex.TrimEnd(s)
	endings, steps := set.endings(s, 0, len(s)), set.walker.walk(s)
	for k := range endings {
		set.gaps.add(endings[k].gapAfter(steps[len(endings)-1-k]))
	}
}
