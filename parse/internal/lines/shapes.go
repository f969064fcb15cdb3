package lines

import (
	"math/bits"
	"sort"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A fit says how much a text looks like a whole record of this log.
type fit uint8

const (
	fitNone    fit = iota
	fitGrammar     // its format accepts it
	fitLoose       // an earlier line is the same but for its numbers and padding
	fitExact       // so are the widths of its padding, pointers and stamps
)

// shapes remembers what the lines of a log look like with their numbers masked.
// A grammar cannot tell a right join from a wrong one; a log's habits can.
type shapes struct {
	count    tally     // by exact and by loose hash
	prefixes tally     // loose hashes at each token's end
	threads  tally     // by pid and thread
	first    [256]bool // the bytes that lines start with

	walks  [128]walk // the latest, by a hash of their start
	long   walk      // the latest of those over longWalk
	merged []byte    // the token at a seam
	// stale counts, by a hash of their form and length, the lines in a row that taught nothing.
	stale [1 << 12]uint8
}

// A walk is a text and the hashes at each of its tokens. Texts with one start
// mostly differ in a few numbers or in their end, so the next takes over the rest.
type walk struct {
	text  []byte
	steps []step
}

type step struct {
	end    int32
	widths uint32 // a hash of those that are steady
	loose  uint64
}

// maxShapes bounds the tables; they start afresh when it is reached.
const maxShapes = 1 << 19

// longWalk is the length beyond which texts share one walk, whose steps take up to 16 times their size.
const longWalk = 4 << 10

// maxStale is how many lines alike must teach nothing before most of them are skipped.
const maxStale = 64

const (
	hashSeed  = 0xcbf29ce484222325
	hashPrime = 0x9e3779b97f4a7c15
)

func mix(h, v uint64) uint64 { return bits.RotateLeft64((h^v)*hashPrime, 29) }

// The classes of a byte within a token.
const (
	isDigit = 1 << iota
	isHexLetter
	isX
	isOtherLetter
)

var classes = func() (class [256]uint8) {
	for c := range class {
		switch c := byte(c); {
		case lex.IsDigit(c):
			class[c] = isDigit
		case lex.IsHex(c):
			class[c] = isHexLetter
		case c == 'x':
			class[c] = isX
		case lex.IsLetter(c):
			class[c] = isOtherLetter
		}
	}
	return class
}()

// token returns the end of the token at s[i:], its masked value, and its width
// where that is steady from line to line.
func token(s string, i int) (end int, value, width uint64) {
	if s[i] == ' ' {
		end = lex.Spaces(s, i)
		return end, ' ', uint64(end - i)
	}
	var has uint8
	for end = i; end < len(s) && classes[s[end]] != 0; end++ {
		has, value = has|classes[s[end]], (value+uint64(s[end]))*hashPrime
	}
	switch n := end - i; {
	case n == 0:
		return i + 1, uint64(s[i]), 0
	case has&isOtherLetter != 0:
	case n >= 2 && s[i] == '0' && s[i+1] == 'x' && n < 8:
		return end, '0', 1
	case n >= 8 && (has == isDigit || has == isDigit|isHexLetter || s[i] == '0' && s[i+1] == 'x'):
		return end, '0', uint64(n)
	case has == isDigit:
		return end, '0', 0
	}
	return end, value, 0
}

// inNumber reports whether a masked token touches s[at].
func inNumber(s string, at int) bool {
	for i := 0; i <= at && i < len(s); {
		end, value, _ := token(s, i)
		if end >= at && value == '0' {
			return true
		}
		i = end
	}
	return false
}

// walk returns the hashes before the first token of s and after each. They are valid until the next call.
func (sh *shapes) walk(s string) []step {
	w := &sh.walks[intern.Hash(s[:min(len(s), 32)])>>57]
	if len(s) > longWalk {
		w = &sh.long
	}
	if len(w.steps) == 0 {
		w.steps = append(w.steps, step{loose: hashSeed})
	}
	steps := w.steps[:w.reuse(s)]
	for last := steps[len(steps)-1]; int(last.end) < len(s); {
		last = last.next(s)
		steps = append(steps, last)
	}
	w.text, w.steps = append(w.text[:0], s...), steps
	return steps
}

// reuse moves the steps of w over to s for as long as the two differ only in
// their numbers, and returns how many that are. It reads only the tokens that differ.
func (w *walk) reuse(s string) (n int) {
	old, steps, shift := lex.View(w.text), w.steps, int32(0)
	for n = 1; n < len(steps); n++ {
		at := steps[n-1].end
		// The byte after a token decides where it ends.
		for same := at - shift + int32(commonPrefix(s[at:], old[at-shift:])); n < len(steps) && steps[n].end < same; n++ {
			steps[n].end += shift
		}
		if n == len(steps) || int(steps[n-1].end) == len(s) {
			break
		}
		next := steps[n-1].next(s)
		if next.loose != steps[n].loose || next.widths != steps[n].widths {
			break
		}
		shift, steps[n].end = next.end-steps[n].end, next.end
	}
	return n
}

// next returns the step after the following token of s.
func (at step) next(s string) step {
	if c := s[at.end]; c != ' ' && classes[c] == 0 { // most tokens are one mark
		return step{at.end + 1, at.widths, mix(at.loose, uint64(c))}
	}
	end, value, width := token(s, int(at.end))
	return step{int32(end), (at.widths + uint32(width)) * (hashPrime >> 32), mix(at.loose, value)}
}

func commonPrefix(a, b string) (n int) {
	most := min(len(a), len(b))
	for ; n <= most-8; n += 8 {
		if differs := intern.Word(a, n) ^ intern.Word(b, n); differs != 0 {
			return n + bits.TrailingZeros64(differs)/8
		}
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

// hash returns the shape of s without its trailing spaces.
func (sh *shapes) hash(s string) (exact, loose uint64) {
	steps, end := sh.walk(s), len(lex.TrimEnd(s))
	i := len(steps) - 1
	for int(steps[i].end) > end {
		i--
	}
	return mix(steps[i].loose, uint64(steps[i].widths)), steps[i].loose
}

func threadOf(h *Head) uint64 { return mix(mix(hashSeed, uint64(h.PID)), h.TID) }

func (sh *shapes) learn(l *Line) {
	l.learned = true
	if sh.count.keys+sh.prefixes.keys+sh.threads.keys > maxShapes {
		clear(sh.stale[:])
		sh.count, sh.prefixes, sh.threads = tally{}, tally{}, tally{}
	}
	sh.threads.add(threadOf(&l.Head))
	s := l.raw
	stale := &sh.stale[mix(mix(uint64(len(s))<<16|uint64(l.Grammar)<<8|uint64(l.Form), uint64(l.Mid)), intern.Hash(s[:min(len(s), 16)]))%uint64(len(sh.stale))]
	if *stale++; *stale > maxStale && *stale%8 != 0 { // a sample still shows whether such lines have changed
		return
	}
	*stale = min(*stale, maxStale)
	exact, loose := sh.hash(s)
	if sh.count.add(exact) == twice {
		return
	}
	if *stale = 0; sh.count.add(loose) > 0 {
		return
	}
	sh.first[s[0]] = true
	for _, at := range sh.walk(s)[1:] {
		sh.prefixes.add(at.loose)
	}
}

// isRich reports whether enough is known that an unfamiliar token means something.
func (sh *shapes) isRich() bool { return sh.count.keys > 32 }

// fit rates a valid record. own, if not "", is a counted line that must not vouch for s.
func (sh *shapes) fit(s, own string) fit {
	exact, loose := sh.hash(s)
	exactCount, looseCount := sh.count.of(exact), sh.count.of(loose)
	if own != "" && (exactCount == 1 || looseCount == 1) {
		ownExact, ownLoose := sh.hash(own)
		if ownExact == exact && exactCount == 1 {
			exactCount = 0
		}
		if ownLoose == loose && looseCount == 1 {
			looseCount = 0
		}
	}
	switch {
	case exactCount > 0:
		return fitExact
	case looseCount > 0:
		return fitLoose
	}
	return fitGrammar
}

// familiar returns the bounds of the first token of s that no known line has at
// that place, or len(s) twice. A line was cut at or before that token's end.
func (sh *shapes) familiar(s string) (from, to int) {
	steps := sh.walk(s)
	i := sort.Search(len(steps)-1, func(i int) bool { return !sh.knows(steps[i+1]) })
	return int(steps[i].end), int(steps[min(i+1, len(steps)-1)].end)
}

func (sh *shapes) knows(at step) bool { return sh.prefixes.of(at.loose) > 0 }

// begins reports whether s could be a known line that was cut short.
func (sh *shapes) begins(s string) bool {
	if s == "" || !sh.first[s[0]] && classes[s[0]] == 0 {
		return false
	}
	steps := sh.walk(s)
	if len(steps) == 2 {
		return sh.first[s[0]] || sh.knows(steps[1])
	}
	return sh.knows(steps[len(steps)-2])
}

// cutShort reports whether s is what remains when whole loses its end, numbers apart.
func cutShort(s, whole string) bool {
	for i, k := 0, 0; k < len(whole); {
		end, value, _ := token(s, i)
		wholeEnd, wholeValue, _ := token(whole, k)
		if end == len(s) {
			same := value == wholeValue || lex.At(whole, k, s[i:])
			return same && (end-i < wholeEnd-k || wholeEnd < len(whole))
		}
		if value != wholeValue {
			break
		}
		i, k = end, wholeEnd
	}
	return false
}
