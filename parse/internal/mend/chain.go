package mend

import (
	"math/bits"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A chain is the blocks that one process has written so far. Each goes on with the line that the one before cut.
type chain struct {
	number     format.Chain
	process    int64      // 0 until one of its records names it
	latest     model.Time // of its records that are written in order, or 0
	hasRecords bool
	// isLinked says that its block in hand began with a tail, so it is known where.
	isLinked bool
	regions  *regions // nil where records name their process
}

// pass notes a record of the chain.
func (c *chain) pass(l *scan.Line) {
	c.hasRecords = true
	if c.process == 0 {
		c.process = l.Process()
	}
	if t := orderedTime(l); t != 0 {
		c.latest = t
	}
	if l.Process() == 0 {
		c.claim(l)
	}
}

// claim says whose a record is that names no process.
func (c *chain) claim(l *scan.Line) {
	if c.process > 0 {
		l.PID = c.process
	} else {
		l.Chain = c.number
	}
}

// orderedTime returns the stamp of a record that was written at that time, or 0.
func orderedTime(l *scan.Line) model.Time {
	if l.Clock == format.NoClock || l.Late {
		return 0
	}
	return l.Time
}

// remember adds the regions of a block. Older ones are forgotten before the set is so full that anything fits it.
func (c *chain) remember(block *regions) {
	const crowded = len(block) * 64 / 8
	if c.regions == nil || c.regions.common(c.regions) > crowded {
		c.regions = new(regions)
	}
	for i, word := range block {
		c.regions[i] |= word
	}
}

// regions is a set of the threads of some lines, and of the stretches of memory that they point into, as bits by their hash.
// Address randomisation makes those differ from process to process, so they stand in for a pid.
type regions [64]uint64

// add takes in a line.
func (r *regions) add(l *scan.Line) {
	if l.TID != 0 {
		const weight = 4 // a thread tells as much as two pointers
		for i := range uint64(weight) {
			r.set(l.TID + (i+1)<<56)
		}
	}
	r.addPointers(l.Raw)
}

// addPointers takes in those of s, which are printed as 0x7ffc04ebdd60 or, on Windows, as 000000611B73DC14.
func (r *regions) addPointers(s string) {
	const (
		leastDigits  = 7 // shorter numbers are sizes and flags
		paddedDigits = 16
	)
	for i := 1; i+leastDigits < len(s); i++ {
		isPrefixed := s[i] == 'x' && s[i-1] == '0'
		isPadded := s[i] == ' ' && s[i+1] == '0' && s[i+2] == '0'
		if !isPrefixed && !isPadded {
			continue
		}
		address, end := lex.Hex(s, i+1)
		digits := end - i - 1
		if digits == paddedDigits || isPrefixed && digits >= leastDigits {
			r.set(address >> 24) // a heap or an arena
			r.set(address >> 16) // a stack, or one part of a heap
		}
		i = end - 1
	}
}

func (r *regions) set(region uint64) {
	bit := region * 0x9e3779b97f4a7c15 >> 52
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

// sampled is how many bytes at either end of a block are searched for regions. A few dozen lines show enough.
const sampled = 4096

// regionsBefore returns those of the whole lines from an offset up to the line in hand.
func (w *window) regionsBefore(start int64) (r regions) {
	inHand := &w.lines[w.at]
	start = max(start, inHand.Offset-sampled)
	for i := w.at - 1; i >= max(w.at-inBlock, 0); i-- {
		l := &w.lines[i]
		if l.Writer != inHand.Writer {
			continue
		}
		if l.Offset < start {
			break
		}
		r.add(l)
	}
	return r
}
