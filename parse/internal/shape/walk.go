package shape

import (
	"math/bits"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A step is the hashes of a text up to the end of one of its tokens.
type step struct {
	end    int32
	widths uint32 // a hash of those that are steady
	loose  uint64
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

// A walk is a text and its steps.
type walk struct {
	text  []byte
	steps []step
}

// A walker keeps the latest walks. Texts with one start mostly differ in a few
// numbers or in their end, so each takes over most steps of the one before.
type walker struct {
	byStart [128]walk
	long    walk // the latest of those over longWalk
}

// longWalk is the length beyond which texts share one walk, whose steps take up to 16 times their size.
const longWalk = 4 << 10

// walk returns the step before the first token of s, and that after each. They are valid until the next call.
func (wk *walker) walk(s string) []step {
	w := &wk.byStart[intern.Hash(s[:min(len(s), 32)])>>57]
	if len(s) > longWalk {
		w = &wk.long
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
func (w *walk) reuse(s string) int {
	old, steps := lex.View(w.text), w.steps
	shift := int32(0) // how much further on the same token lies in s
	n := 1
	for ; n < len(steps); n++ {
		at := steps[n-1].end
		same := at - shift + int32(commonPrefix(s[at:], old[at-shift:]))
		for ; n < len(steps) && steps[n].end < same; n++ { // the byte after a token decides where it ends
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
