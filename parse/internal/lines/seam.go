package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// The hashes of a shape are polynomials in its tokens. So those of a join follow
// from its two sides in constant time, and only joins of a known shape are read.

// A seam is a way to join a head and a tail.
type seam struct {
	cut, start int
	most       fit // the best that it could turn out to be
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
func (sh *shapes) endings(text string, from, to int) []ending {
	steps := sh.walk(text)
	sh.ends = slices.Grow(sh.ends[:0], len(steps))
	all, n := sh.ends[:len(steps)], 0
	last, shift := steps[len(steps)-1], uint64(1)
	for i := len(steps) - 1; int(steps[i].end) > from; i, shift = i-1, shift*tokenPrime {
		if at, begin := steps[i], steps[i-1].end; int(begin) <= to {
			e := &all[n]
			e.from, e.to, e.shift, n = int(begin), int(at.end), shift, n+1
			e.rest.widths, e.rest.loose = last.widths-at.widths*uint32(shift), last.loose-at.loose*shift
		}
	}
	return all[:n]
}

// seams returns the joins that may have a known shape, of head cut at or after cutFrom with text from
// any of text[from] to text[to] on. The latest cuts and starts come first. They are valid until the next call.
func (sh *shapes) seams(head string, cutFrom int, text string, from, to int) []seam {
	sh.found, text = sh.found[:0], lex.TrimEnd(text)
	endings, steps := sh.endings(text, from, to), sh.walk(head)
	hasTabs := strings.IndexByte(text, '\t') >= 0
	for i, cut := len(steps)-2, len(head); i >= 0 && cut >= cutFrom; i-- {
		before := steps[i]
		if i > 0 && !sh.knows(before) {
			cut = int(before.end)
		}
		for ; cut > int(before.end) && cut >= cutFrom; cut-- {
			for start := to; start >= max(from, len(text)); start-- { // the head would end here
				sh.found = append(sh.found, seam{cut, start, fitExact})
			}
			last := tokenAt(head[:cut], int(before.end))
			closed := before.over(last)
			for k := range endings {
				e, at, own := &endings[k], closed, token{}
				if last.runsInto(byteToken(text[e.from])) {
					at, own = before, last
				}
				if sh.gaps.has(e.gapAfter(at)) || hasTabs && text[e.from] <= ' ' {
					sh.seamsInToken(at, own, e, text, seam{cut: cut, start: to}, from)
				}
			}
		}
	}
	return sh.found
}

// seamsInToken adds the seams that start in the token of e, from latest.start back to from.
// The head has reached at, and own is what it brings to that token.
func (sh *shapes) seamsInToken(at step, own token, e *ending, text string, latest seam, from int) {
	part, scale := token{}, uint64(1)
	for start := e.to - 1; start >= max(e.from, from); start-- {
		if part, scale = byteToken(text[start]).joined(part, scale), scale*hashPrime; start > latest.start {
			continue
		}
		whole, most := part, fitExact
		if own.size > 0 {
			whole = own.joined(part, scale)
		}
		switch end := e.after(at.over(whole)); {
		case text[start] == '\t': // it is a token, or part of a run of spaces: the join has to be read
		case sh.count.of(end.loose) == 0:
			continue
		case sh.count.of(end.exact()) == 0:
			most = fitLoose
		}
		sh.found = append(sh.found, seam{latest.cut, start, most})
	}
}

// learnGaps adds a new shape once for each of its tokens, with a gap in that place.
func (sh *shapes) learnGaps(s string) {
	s = lex.TrimEnd(s)
	endings, steps := sh.endings(s, 0, len(s)), sh.walk(s)
	for k := range endings {
		sh.gaps.add(endings[k].gapAfter(steps[len(endings)-1-k]))
	}
}
