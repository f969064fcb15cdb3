package mend

import (
	"slices"

	"github.com/tracemend/tracemend/parse/internal/scan"
)

// blockSize is the buffer of a C stream on a pipe. Each full buffer is one
// write, so it ends mid-line and another process's block may follow.
const blockSize = 4096

// A grid predicts where the blocks of the process that is writing end. Its places are offsets in the stream.
type grid struct {
	starts  []int64 // where its block may have begun; one, if a join has shown it
	texts   []int64 // the starts of the lines since the last record
	between bool    // a block has just ended, so each line may begin the next

	lastCut int64
	spread  int // how much earlier the cut in hand may lie

	trust     int // cuts that fell on the grid, less those that did not
	misses    int // joins in a row that had no exact shape
	probation int // exact joins still needed, since a cut proved wrong, before another kind is believed

	// After a search for the grid has failed, the next waits until the offset retry, and twice as long each time.
	wait, retry int64
}

const (
	maxStarts      = 24 // lines of output between two blocks that are each tried as a start
	firmTrust      = 2  // one cut may fall on the grid by chance
	maxTrust       = 4  // so that a grid that has moved is soon given up
	probationJoins = 2  // one may be exact by chance
	maxSpread      = 2 * slack
)

// isKnown reports whether the stream has been seen to tear into blocks.
func (g *grid) isKnown() bool { return g.trust > 0 }

// isFirm reports whether that is beyond chance.
func (g *grid) isFirm() bool { return g.trust >= firmTrust }

func (g *grid) isOnProbation() bool { return g.probation > 0 }

func (g *grid) believe() { g.trust = min(g.trust+1, maxTrust) }

// restart notes that a block began at offset.
func (g *grid) restart(offset int64) {
	g.starts, g.texts, g.between = append(g.starts[:0], offset), g.texts[:0], false
}

// cutAt notes that a block ended at offset, or up to spread before it.
func (g *grid) cutAt(offset int64) {
	g.restart(offset)
	g.lastCut, g.between = offset, true
	if g.spread > 0 {
		g.passText(offset - int64(g.spread))
	}
}

// passText notes a line that is no record.
func (g *grid) passText(offset int64) {
	if len(g.texts) == maxStarts {
		g.texts = slices.Delete(g.texts, 1, 2) // the first and the latest are the likeliest
	}
	g.texts = append(g.texts, offset)
}

// passRecord notes a record. If it is the first of a block, that began with it or with any of the texts before it.
func (g *grid) passRecord(offset int64, ofNewProcess bool) {
	if g.between || ofNewProcess {
		g.texts = append(g.texts, offset)
		g.starts, g.texts, g.between = g.texts, g.starts, false
	}
	g.texts = g.texts[:0]
}

// crosses reports whether a block is expected to end in l.
func (g *grid) crosses(l *scan.Line) bool {
	return g.isKnown() && slices.ContainsFunc(g.starts, func(start int64) bool { return cutIn(l, start) >= 0 })
}

// cutIn returns where the first of the blocks from start on ends within l, or -1.
func cutIn(l *scan.Line, start int64) int {
	cut := (start - l.Offset) & (blockSize - 1)
	if l.Offset+cut <= start {
		cut += blockSize
	}
	if cut > int64(len(l.Raw)) {
		return -1
	}
	return int(cut)
}
