package console

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A cue is text that every line of a shape holds. Nearly all lines hold none, and are turned away at little cost.
type cue struct {
	text  string
	shape int
}

const (
	// atStart marks a cue that counts only at the start of a line. It may be of any length above one.
	atStart = "^"
	// shortestCue is the least length of the others.
	shortestCue = 7
	gramSize    = 4
)

// starts finds the cues that a line starts with, by its first two bytes.
type starts struct {
	filter  [1 << 16 / 64]uint64
	byFirst [1 << 8][]cue
}

func pairAt(s string) uint16 { return uint16(s[0]) | uint16(s[1])<<8 }

func (st *starts) add(c cue) {
	pair := pairAt(c.text)
	st.filter[pair/64] |= 1 << (pair % 64)
	st.byFirst[c.text[0]] = append(st.byFirst[c.text[0]], c)
}

// mayStart reports whether some cue begins like s.
func (st *starts) mayStart(s string) bool {
	if len(s) < 2 {
		return false
	}
	pair := pairAt(s)
	return st.filter[pair/64]>>(pair%64)&1 != 0
}

// appendHits appends the cues that s starts with. mayStart holds for s.
func (st *starts) appendHits(hits []hit, s string) []hit {
	for _, c := range st.byFirst[s[0]] {
		if c.text[1] == s[1] && strings.HasPrefix(s, c.text) {
			hits = append(hits, hit{shape: c.shape})
		}
	}
	return hits
}

// A hit is a cue of a shape at an index of a line.
type hit struct{ shape, at int }

// An index finds many cues in one pass. It looks at four bytes in every stride, and
// knows as many neighbouring runs of four bytes of each cue, so it must meet one of them.
type index struct {
	stride int
	filter [1 << filterBits / 64]uint64
	byGram map[uint32][]gramOfCue
}

// filterBits keeps the filter within the processor's first cache, and a chance hit below one in a hundred.
const filterBits = 18

type gramOfCue struct {
	cue
	offset int
}

func gramAt(s string, i int) uint32 { return binary.LittleEndian.Uint32([]byte(s[i : i+gramSize])) }

func slotOf(gram uint32) uint32 { return gram * 0x9e3779b1 >> (32 - filterBits) }

func newIndex(cues []cue) *index {
	shortest := slices.MinFunc(cues, func(a, b cue) int { return len(a.text) - len(b.text) })
	x := &index{stride: len(shortest.text) - gramSize + 1, byGram: map[uint32][]gramOfCue{}}
	for _, c := range cues {
		from := rarestPart(c.text, len(shortest.text))
		for offset := from; offset < from+x.stride; offset++ {
			gram := gramAt(c.text, offset)
			x.filter[slotOf(gram)/64] |= 1 << (slotOf(gram) % 64)
			x.byGram[gram] = append(x.byGram[gram], gramOfCue{c, offset})
		}
	}
	return x
}

// rarestPart returns where the part of text with a given size starts that is least like other text.
func rarestPart(text string, size int) (from int) {
	const byFrequency = " etaoinsrlcdmupfhgbvywkxjqz" // all else is rarer
	best := -1
	for start := 0; start+size <= len(text); start++ {
		rarity := 0
		for _, c := range []byte(text[start : start+size]) {
			rank := strings.IndexByte(byFrequency, c)
			if rank < 0 && !lex.IsDigit(c) {
				rank = len(byFrequency)
			}
			rarity += max(rank, 0)
		}
		if rarity > best {
			best, from = rarity, start
		}
	}
	return from
}

// next returns the first index from i on, in steps of the stride, at which part of a cue may stand, or -1.
func (x *index) next(s string, i int) int {
	for stride := x.stride; i+gramSize <= len(s); i += stride {
		slot := slotOf(gramAt(s, i))
		if x.filter[slot/64]>>(slot%64)&1 != 0 {
			return i
		}
	}
	return -1
}

// appendHits appends the cues in s, as far as hits has room.
func (x *index) appendHits(hits []hit, s string) []hit {
	for i := x.next(s, 0); i >= 0; i = x.next(s, i+x.stride) {
		for _, g := range x.byGram[gramAt(s, i)] {
			at := i - g.offset
			if at >= 0 && len(hits) < cap(hits) && strings.HasPrefix(s[at:], g.text) {
				hits = append(hits, hit{g.shape, at})
			}
		}
	}
	return hits
}
