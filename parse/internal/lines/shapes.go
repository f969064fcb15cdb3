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
	gaps     filter    // loose hashes with one token left out
	threads  tally     // by pid and thread
	first    [256]bool // the bytes that lines start with

	walks [128]walk // the latest, by a hash of their start
	long  walk      // the latest of those over longWalk
	ends  []ending
	found []seam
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
	hashSeed   = 0xcbf29ce484222325
	hashPrime  = 0x9e3779b97f4a7c15
	tokenPrime = 0xd6e8feb86659fd93
)

func mix(h, v uint64) uint64 { return bits.RotateLeft64((h^v)*hashPrime, 29) }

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
		return at.add(1, uint64(c), 0)
	}
	return at.over(tokenAt(s, int(at.end)))
}

func (at step) over(t token) step {
	value, width := t.masked()
	return at.add(t.size, value, width)
}

func (at step) add(size int, value uint64, width uint32) step {
	return step{at.end + int32(size), at.widths*(tokenPrime%(1<<32)) + width, at.loose*tokenPrime + value}
}

func (at step) exact() uint64 { return mix(at.loose, uint64(at.widths)) }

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
	return steps[i].exact(), steps[i].loose
}

func threadOf(h *Line) uint64 { return mix(mix(hashSeed, uint64(h.Process())), h.TID) }

func (sh *shapes) learn(l *Line) {
	l.Learned = true
	if sh.count.keys+sh.prefixes.keys+sh.threads.keys > maxShapes {
		clear(sh.stale[:])
		sh.count, sh.prefixes, sh.gaps, sh.threads = tally{}, tally{}, filter{}, tally{}
	}
	sh.threads.add(threadOf(l))
	s := l.Raw
	stale := &sh.stale[mix(mix(uint64(len(s))<<16|uint64(l.Format)<<8|uint64(l.Form), uint64(l.Mid)), intern.Hash(s[:min(len(s), 16)]))%uint64(len(sh.stale))]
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
	sh.learnGaps(s)
}

// isRich reports whether enough is known that an unfamiliar token means something.
func (sh *shapes) isRich() bool { return sh.count.keys > 32 }

// fit rates a valid record. own, if not "", is a counted line that must not vouch for s.
func (sh *shapes) fit(s, own string) fit {
	exact, loose := sh.hash(s)
	exactCount := sh.count.of(exact)
	if exactCount == twice {
		return fitExact
	}
	looseCount := sh.count.of(loose)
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
