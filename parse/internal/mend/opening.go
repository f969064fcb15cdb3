package mend

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// An opening is text that may be a tail, with what the lines after it say about its writer.
type opening struct {
	line     *scan.Line
	from, to int // the tail starts somewhere from line.Raw[from] to line.Raw[to]
	// isVague says that nothing has borne out that place.
	isVague bool

	// The rest is known only where writers flush blocks, since the lines that follow are then the same writer's.
	process int64 // 0 if they name none
	// isParted says that other text stands before the first of them to name it, so it may be of a later block.
	isParted bool
	time     model.Time // the first of their stamps, or 0
	regions  regions
	// mostCommon is the most regions that they share with any chain.
	mostCommon int
}

// tail returns the text from the latest place at which it may start.
func (o *opening) tail() string { return o.line.Raw[o.to:] }

// openingAt proposes that a tail starts between two places in l, which is part of the line in hand.
func (w *window) openingAt(l *scan.Line, from, to int) *opening {
	st, o := w.stream, &w.opening
	*o = opening{line: l, from: from, to: to, isVague: from < to}
	if !st.inBlocks() {
		return o
	}
	const leastUneven = 1024 // few buffers are smaller
	start, size := l.Offset+int64(from), int64(leastUneven)
	if st.grid.isKnown() {
		size = st.grid.size
	}
	w.readOwner(o, start+size)
	if o.process == 0 {
		w.readRegions(o, start+min(size, sampled))
	}
	return o
}

// readOwner finds the first process and stamp of the block that ends at an offset.
func (w *window) readOwner(o *opening, end int64) {
	for _, l := range w.following(inBlock) {
		if l.Offset+int64(l.BodyStart()) > end {
			return
		}
		if l.End() >= end && l.BodyStart() == 0 { // the block may end inside its pid
			return
		}
		o.isParted = o.isParted || l.Kind != scan.Record
		if o.time == 0 && !o.isParted {
			o.time = orderedTime(l)
		}
		o.process = l.Process()
		if o.process != 0 || w.stream.process == 0 && o.time != 0 {
			return
		}
	}
}

// readRegions finds those of the lines up to an offset, or up to a sign that another block has begun.
func (w *window) readRegions(o *opening, end int64) {
	o.regions.addPointers(o.tail())
	for _, l := range w.following(inBlock) {
		if l.End() > end || l.Torn() || l.Stray() && w.scanner.IsFragment(l) {
			break
		}
		o.regions.add(l)
	}
	st := w.stream
	o.mostCommon = st.chain.regions.common(&o.regions)
	for _, h := range st.heads {
		if h.chain != nil {
			o.mostCommon = max(o.mostCommon, h.chain.regions.common(&o.regions))
		}
	}
}
