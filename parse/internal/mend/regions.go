package mend

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// regions is a set of the stretches of memory that some lines point into, as 2048 bits by their hash.
// Address randomisation makes them differ from process to process, so they stand in for a pid.
type regions [32]uint64

// add takes in the pointers of s.
func (r *regions) add(s string) {
	const shortest = len("0x1000000") // shorter numbers are sizes and flags
	for {
		i := strings.Index(s, "0x")
		if i < 0 {
			return
		}
		address, end := lex.Hex(s, i+len("0x"))
		if mayBeCut := end == len(s); end-i >= shortest && !mayBeCut {
			r.set(address >> 24) // a heap or an arena
			r.set(address >> 16) // a stack, or one part of a heap
		}
		s = s[end:]
	}
}

func (r *regions) set(region uint64) {
	bit := region * 0x9e3779b97f4a7c15 >> 53
	r[bit/64] |= 1 << (bit % 64)
}

// common returns how many regions r, which may be nil, shares with other.
func (r *regions) common(other *regions) (n int) {
	if r == nil {
		return 0
	}
	for i := range r {
		n += bits.OnesCount64(r[i] & other[i])
	}
	return n
}

// kindred returns the heads whose blocks share most memory with another block, or all of them if that shows nothing.
func kindred(heads []*head, block regions) []*head {
	const chance = 2 // regions that unrelated blocks may seem to share
	most := 0
	for _, h := range heads {
		most = max(most, h.regions.common(&block))
	}
	if most <= chance {
		return heads
	}
	return slices.DeleteFunc(slices.Clone(heads), func(h *head) bool { return 2*h.regions.common(&block) <= most })
}

// regionsBefore returns those of the block that ends with last, which is part of the line in hand.
func (w *window) regionsBefore(last *scan.Line) *regions {
	r := new(regions)
	r.add(last.Raw)
	for i := w.at - 1; i >= max(w.at-inBlock, 0); i-- {
		l := &w.lines[i]
		if l.Writer != last.Writer {
			continue
		}
		if l.Offset < last.End()-blockSize {
			break
		}
		r.add(l.Raw)
	}
	return r
}

// regionsAfter returns those of the block that starts with first, which is part of the line in hand.
func (w *window) regionsAfter(first *scan.Line) (r regions) {
	r.add(first.Raw)
	for _, l := range w.following(inBlock) {
		if l.End() > first.Offset+blockSize {
			break
		}
		r.add(l.Raw)
	}
	return r
}
