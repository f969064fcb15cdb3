package lines

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
)

// findStep looks for the grid from line from on, where no first block shows it: in
// a log that starts in the middle of its tearing, or after the step was lost.
// Torn lines lie a multiple of blockSize apart. Long ones fit any grid, so they show none.
func (m *mender) findStep(from int, lost bool) {
	const enough, most = 3, 24
	var torn []*Line
	for i := from; i < len(m.lines) && len(torn) < most; i++ {
		l := &m.lines[i]
		if len(l.Raw) < blockSize/2 && (l.Is == format.Partial || l.Glued > 0 && l.Len == 0) && (len(torn) == 0 || l.Writer == torn[0].Writer) {
			torn = append(torn, l)
		}
	}
	if len(torn) < enough {
		return
	}
	st := m.stream(torn[0].Writer)
	if st.misses = 0; st.confirmed() && !lost || torn[0].Offset < st.retry || !st.begun && m.endsFirstBlock(torn[0]) {
		return
	}
	st.wait = min(2*st.wait+4*blockSize, 4<<20)
	st.retry = torn[0].Offset + st.wait
	best, bestScore := int64(0), 0
	for cut := 1; cut <= min(len(torn[0].Raw), 1024); cut++ {
		start := torn[0].Offset + int64(cut) - blockSize
		hit := slices.DeleteFunc(slices.Clone(torn), func(l *Line) bool { return cutIn(l, start) < 0 })
		if len(hit) < enough || 4*len(hit) < 3*len(torn) {
			continue
		}
		if score := m.countJoins(from, start); score > bestScore {
			best, bestScore = start, score
		}
	}
	if bestScore < 2 || lost && len(st.starts) == 1 && (best-st.starts[0])%blockSize == 0 {
		return
	}
	m.giveUp(st, func(*head) bool { return true })
	st.restart(best&(blockSize-1) - blockSize)
	if st.trust, st.wait = 2, 0; !st.begun {
		st.begun, st.pid = true, m.lines[min(1, len(m.lines)-1)].Process()
	}
}

// endsFirstBlock reports whether a record starts inside l exactly one block after some line does.
func (m *mender) endsFirstBlock(l *Line) bool {
	start := l.Offset + int64(l.Glued) - blockSize
	return l.Glued > 0 && slices.ContainsFunc(m.lines, func(first Line) bool { return first.Offset == start && first.Writer == l.Writer })
}

// countJoins counts the blocks, on the grid through start, whose opening completes
// the end of an earlier one to a known shape that it does not have as it stands.
func (m *mender) countJoins(from int, start int64) (joins int) {
	const blocks = 32
	var cuts []*Line
	start = start&(blockSize-1) - blockSize
	for i := from; i < len(m.lines) && len(cuts) < blocks; i++ {
		l := &m.lines[i]
		if l.Writer != m.lines[from].Writer || cutIn(l, start) < 0 || len(l.Raw) >= blockSize {
			continue
		}
		if m.fit(l) < fitExact && slices.ContainsFunc(cuts[max(len(cuts)-12, 0):], func(earlier *Line) bool {
			return m.try(&head{text: earlier.Raw}, cutIn(earlier, start), l.Raw[cutIn(l, start):]) == fitExact
		}) {
			joins++
		}
		cuts = append(cuts, l)
	}
	return joins
}

// checkStep notes how well a join fitted. A cut that is a few bytes off keeps
// giving lines that look valid, so a run of unfamiliar ones means that the step is lost.
func (m *mender) checkStep(st *stream, f fit) {
	if st.misses++; f == fitExact {
		st.misses, st.shaky = 0, max(st.shaky-1, 0)
	}
	if st.misses >= 3 && st.trust > 0 {
		m.findStep(m.at+1, true)
	}
}
