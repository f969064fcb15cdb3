package lines

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// blockSize is the buffer of a C stream on a pipe. Each full buffer is one
// write, so it ends mid-line and another writer's block may follow.
const blockSize = 4096

// A grid predicts where the current writer's blocks end.
type grid struct {
	starts      []int64 // where its block may have begun; one, if a join has shown it
	gap         []int64 // the starts of the lines since the last record
	loose       bool    // a block has just ended, so each line may begin the next
	lastCut     int64
	spread      int // how much earlier the cut in hand may lie
	misses      int // joins in a row that were of no known shape
	shaky       int // exact joins still needed, since a cut proved wrong, before an unfamiliar one is believed
	trust       int // cuts that fell on the grid, less those that did not
	begun       bool
	wait, retry int64 // how long findStep waits after failing, and the offset at which it tries again
}

const (
	maxStarts  = 24
	maxTrust   = 4
	shakyJoins = 2
)

func (g *grid) believe() { g.trust = min(g.trust+1, maxTrust) }

func (g *grid) restart(offset int64) {
	g.starts, g.gap, g.loose = append(g.starts[:0], offset), g.gap[:0], false
}

func (g *grid) passText(offset int64) {
	if len(g.gap) == maxStarts {
		g.gap = slices.Delete(g.gap, 1, 2)
	}
	g.gap = append(g.gap, offset)
}

// passRecord notes that a new writer's block began at l, or at the text before it.
func (st *stream) passRecord(l *Line) {
	if st.loose || !st.begun || l.Process() != st.pid && l.Process() != 0 {
		st.starts, st.gap = append(st.gap, l.Offset), st.starts
		st.loose, st.begun = false, true
	}
	if st.gap = st.gap[:0]; l.Process() != 0 {
		st.pid = l.Process()
	}
}

// cutIn returns where the blocks that began at start end within l, or -1.
func cutIn(l *Line, start int64) int {
	cut := (start - l.Offset) & (blockSize - 1)
	if l.Offset+cut <= start {
		cut += blockSize
	}
	if cut > int64(len(l.Raw)) {
		return -1
	}
	return int(cut)
}

func (g *grid) crosses(l *Line) bool {
	return g.trust > 0 && slices.ContainsFunc(g.starts, func(start int64) bool { return cutIn(l, start) >= 0 })
}

func (g *grid) onGrid(offset int64) bool { return offset == g.lastCut || g.trust > 0 }

// blockCut returns where a block ends inside l, or 0.
func (m *mender) blockCut(l *Line) int {
	st := m.stream(l.Writer)
	best, bestScore := 0, 0
	st.spread = 0
	for _, start := range st.starts {
		cut := cutIn(l, start)
		if cut == 0 && st.trust > 0 {
			st.lastCut, st.loose = l.Offset, st.loose || l.Kind != scan.Record
			if len(l.Raw) >= blockSize {
				cut = blockSize
			}
		}
		if cut <= 0 {
			continue
		}
		switch score := m.rateCut(l, cut); {
		case score > bestScore:
			best, bestScore, st.spread = cut, score, 0
		case score == bestScore && score > 0:
			st.spread, best = min(max(best, cut)-min(best-st.spread, cut), 2*slack), max(best, cut)
		}
	}
	best = m.checkCut(l, best)
	if best == 0 && st.trust > 0 && l.Offset != st.lastCut && l.Len == 0 && (l.Glued > 0 || l.Is == format.Partial) && l.Kind == scan.Record {
		if st.trust--; st.trust == 0 {
			m.findStep(m.at, true)
		}
	}
	return best
}

// checkCut corrects a predicted cut, which is 0 for none, by the head of the next
// line's writer. Output between blocks, or a writer's last short block, shifts the grid.
func (m *mender) checkCut(l *Line, cut int) int {
	st := m.stream(l.Writer)
	next := m.neighbour() // a blank line counts here: it may be the tail, a newline alone
	if st.trust == 0 || next == nil || next.Kind != scan.Record || next.Process() == 0 || next.Process() == st.pid || l.Offset == st.lastCut {
		return cut
	}
	i := slices.IndexFunc(st.heads, func(h *head) bool { return h.pid == next.Process() })
	if i < 0 || cut == 0 && m.fit(l) == fitExact {
		return cut
	}
	h := st.heads[i]
	var found match
	if cut > 0 || !l.Usable() {
		found = m.matchKnown(h, l.Raw, max(cut-st.spread, 0), cut, fitLoose)
	}
	if predicted := found; predicted.fit < fitExact {
		if found = m.matchKnown(h, l.Raw, 0, min(len(l.Raw), 512), fitExact); found.fit < fitExact {
			return cut
		}
		// A number that is longer than any before fits better without some of its digits. That must not move the grid.
		if predicted.fit == fitLoose && !found.sure {
			h.doubtful = true
			return cut
		}
		st.shaky = shakyJoins
	}
	h.doubtful, st.spread = h.doubtful || !found.sure, min(found.to-found.from, 2*slack)
	return found.to
}

// rateCut says how likely it is that a block ended at l.Raw[cut]: 0 for not at all.
func (m *mender) rateCut(l *Line, cut int) int {
	st := m.stream(l.Writer)
	if glued := int(l.Glued); glued >= cut && l.Len == 0 && isPadding(l.Raw[cut:glued]) {
		st.believe() // a new writer's first block starts exactly here
		return 4
	}
	next := m.next(m.at)
	sameWriter := next == nil || next.Kind == scan.Record && next.Process() == l.Process() && l.Process() == st.pid
	switch after := m.neighbour(); {
	case st.trust > 0 && after != nil && after.Raw == "" && m.fit(l) < fitLoose && m.completes(&head{text: l.Raw[:cut], from: cut}, "", fitExact):
		return 1 // the block ended just before a newline, and output came between
	case l.Sound() && sameWriter && (l.Process() != 0 || len(st.heads) == 0 && st.trust == 0):
		return 0
	case st.trust > 0 && len(st.starts) == 1:
		if len(st.heads) == 0 && (l.Process() == 0 || st.trust < 2) && m.fit(l) == fitExact || l.Kind != scan.Record && next != nil && next.Kind == scan.Record && next.Process() == st.pid && len(st.heads) == 0 {
			return 0
		}
		return 1
	}
	owner := m.owner(m.at)
	for _, h := range st.heads {
		if (h.pid == owner || h.pid == 0) && m.completes(h, l.Raw[cut:], fitExact) && (owner != st.pid || m.fit(l) < fitExact) {
			return 3
		}
	}
	if l.Glued > 0 && int(l.Glued) < cut || m.fit(l) >= fitLoose || l.Sound() && m.tornLater() {
		return 0
	}
	if st.trust > 0 && slices.ContainsFunc(st.heads, func(h *head) bool {
		return h.pid == owner && m.completes(h, l.Raw[cut:], fitGrammar) && m.beginsRecord(&Line{Raw: l.Raw[:cut]})
	}) {
		return 2
	}
	if !l.Sound() && m.torn && m.keepsStep(l, cut) {
		st.believe()
		return 2
	}
	if !m.beginsRecord(&Line{Raw: l.Raw[:cut]}) {
		return 0
	}
	h := m.newHead(m.part(l, 0, cut))
	if h.pid == 0 {
		h.pid = st.pid
	}
	switch {
	case l.Is >= format.Open && sameWriter:
		return 0
	case m.findsExactTail(h):
		st.believe()
		return 2
	}
	return min(st.trust, 1)
}

// neighbour returns the writer's next line, even a blank one, or nil.
func (m *mender) neighbour() *Line {
	for _, l := range m.following(m.at, nearby) {
		return l
	}
	return nil
}

// tornLater reports whether another possible end of this block lies in a line that is plainly torn.
func (m *mender) tornLater() bool {
	for _, l := range m.following(m.at, 4) {
		if l.Kind == scan.Record && !l.Sound() && m.stream(l.Writer).crosses(l) {
			return true
		}
	}
	return false
}

// keepsStep reports whether the next two torn lines lie where blocks would end
// if one ended at l.Raw[cut]. Output may come between blocks.
func (m *mender) keepsStep(l *Line, cut int) bool {
	starts, hits := []int64{l.Offset + int64(cut), l.Offset + int64(len(l.Raw)) + 1}, 0
	for _, later := range m.following(m.at, lookAhead/64) {
		if later.Kind != scan.Record || later.Sound() {
			if later.Kind != scan.Record && len(starts) < 6 && later.Offset == starts[len(starts)-1] {
				starts = append(starts, later.Offset+int64(len(later.Raw))+1)
			}
			continue
		}
		i := slices.IndexFunc(starts, func(start int64) bool { return cutIn(later, start) >= 0 })
		if hits++; i < 0 || hits == 2 {
			return i >= 0
		}
		starts = append(starts[:0], later.Offset+int64(cutIn(later, starts[i])), later.Offset+int64(len(later.Raw))+1)
	}
	return false
}

// findsExactTail reports whether some line ahead completes h to a known shape.
func (m *mender) findsExactTail(h *head) bool {
	tries := 2 * nearby
	for k, l := range m.following(m.at, lookAhead/64) {
		if l.Kind == scan.Record && l.Process() == h.pid && h.pid != 0 {
			return m.lines[k-1].Writer == h.writer && k-1 > m.at && m.matchAnywhere(h, &m.lines[k-1]).fit == fitExact
		}
		if l.Stray() {
			if tries--; tries == 0 || m.completes(h, l.Raw, fitExact) {
				return tries > 0
			}
		}
	}
	return false
}

func isPadding(s string) bool { return len(s) <= 8 && lex.Trim(s) == "" }

// splitBlock holds the text before the end of a block, and returns the text after it.
func (m *mender) splitBlock(l *Line, cut int) (rest *Line) {
	st := m.stream(l.Writer)
	first, rest := m.part(l, 0, cut), m.part(l, cut, len(l.Raw))
	first.Count, first.Unended = 0, false
	for first.Glued > 0 {
		first = m.splitGlued(first)
	}
	h := m.newHead(first)
	if h.pid == 0 || !st.loose && st.pid != 0 { // the cut may have gone through the pid itself
		h.pid = st.pid
	}
	h.from, h.shaky = max(h.from-st.spread, 1), st.shaky > 0
	if first.Offset == st.lastCut && first.Is == format.None { // a whole block from the middle of one long line
		if long := m.longestHead(st); long != nil && len(long.text) < chunk.MaxLine {
			st.release(long)
			long.extend(h.text)
			h = long
		}
	}
	if h.source = l; st.pid == 0 {
		h.marks = m.pointersBefore(first)
	}
	m.hold(h)
	st.lastCut, st.loose, st.gap = rest.Offset, true, st.gap[:0]
	if st.starts = append(st.starts[:0], rest.Offset); st.spread > 0 {
		st.passText(rest.Offset - int64(st.spread))
	}
	if rest.Glued > 0 || cutIn(rest, rest.Offset) >= 0 {
		h.source = nil
		return rest
	}
	joined := m.joinTail(rest)
	if h.source = nil; !joined {
		st.lastCut = -1
		if rest.Kind != scan.Record {
			st.shaky, h.unproven = shakyJoins, st.pid != 0 && m.isFragment(rest) // nothing has borne out the cut
		}
		if rest.Kind != scan.Record && st.heads[len(st.heads)-1] == h && m.ownerHasNoHead(st) && !m.isFragment(rest) {
			m.emit(rest) // a new writer's own first words
			return nil
		}
		m.settle(rest)
	}
	return nil
}

func (m *mender) ownerHasNoHead(st *stream) bool {
	owner := m.owner(m.at)
	return !slices.ContainsFunc(st.heads, func(h *head) bool { return h.pid == owner })
}

// longestHead returns the head that a block with no newline continues: the one
// that was just cut, if it is the only one.
func (m *mender) longestHead(st *stream) *head {
	if len(st.heads) == 1 {
		return st.heads[0]
	}
	return nil
}
