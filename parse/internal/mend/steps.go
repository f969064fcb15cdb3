package mend

import (
	"slices"

	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// steps looks for a grid where no first block shows it: in a log that starts in the middle
// of its tearing, or after the grid was lost. Torn lines lie a multiple of blockSize apart.
type steps struct{ shared }

const (
	minTorn = 3  // lines; two may be in step by chance
	maxTorn = 24 // about as many as the look-ahead has blocks
)

// find looks for the grid from the line at index from on, unless it is known how the stream tears.
func (s *steps) find(from int) { s.search(from, false) }

// findAgain looks for another grid than the one that has been in use.
func (s *steps) findAgain(from int) { s.search(from, true) }

// check notes how well a join fitted. A cut that is a few bytes off keeps
// giving lines that look valid, so a run of inexact ones means that the grid is lost.
func (s *steps) check(fit shape.Fit) {
	const maxMisses = 3 // fewer may be new kinds of line
	g := &s.win.stream.grid
	if fit == shape.Exact {
		g.misses, g.probation = 0, max(g.probation-1, 0)
		return
	}
	g.misses++
	if g.misses >= maxMisses && g.isKnown() {
		s.findAgain(s.win.at + 1)
	}
}

func (s *steps) search(from int, again bool) {
	const firstWait, longestWait = 4 * blockSize, 4 << 20 // a search costs as much as mending many blocks
	torn := s.tornLines(from)
	if len(torn) < minTorn {
		return
	}
	st := s.win.streamOf(torn[0])
	g := &st.grid
	g.misses = 0
	if st.tears() && !again || torn[0].Offset < g.retry {
		return
	}
	if !st.begun && s.endsFirstBlock(torn[0]) {
		return
	}
	g.wait = min(2*g.wait+firstWait, longestWait)
	g.retry = torn[0].Offset + g.wait
	start, ok := s.bestStart(from, torn)
	isSameGrid := again && len(g.starts) == 1 && (start-g.starts[0])%blockSize == 0
	if ok && !isSameGrid {
		s.adopt(st, start)
	}
}

// tornLines returns the first torn lines from index from on, all of one writer. Long ones fit any grid, so they are left out.
func (s *steps) tornLines(from int) (torn []*scan.Line) {
	for i := from; i < len(s.win.lines) && len(torn) < maxTorn; i++ {
		l := &s.win.lines[i]
		if !l.Torn() || len(l.Raw) >= blockSize/2 {
			continue
		}
		if len(torn) == 0 || l.Writer == torn[0].Writer {
			torn = append(torn, l)
		}
	}
	return torn
}

// endsFirstBlock reports whether a record starts inside l exactly one block after some line does.
func (s *steps) endsFirstBlock(l *scan.Line) bool {
	start := l.Offset + int64(l.Glued) - blockSize
	return l.Glued > 0 && slices.ContainsFunc(s.win.lines, func(first scan.Line) bool {
		return first.Offset == start && first.Writer == l.Writer
	})
}

// bestStart tries each cut of the first torn line, and returns the start of a block on the grid that joins most.
func (s *steps) bestStart(from int, torn []*scan.Line) (best int64, ok bool) {
	const (
		triedCuts = 1024 // most lines are shorter
		minJoins  = 2    // one may be exact by chance
	)
	mostJoins := 0
	for cut := 1; cut <= min(len(torn[0].Raw), triedCuts); cut++ {
		start := torn[0].Offset + int64(cut) - blockSize
		if !hitsMost(torn, start) {
			continue
		}
		if joins := s.countJoins(from, firstStart(start)); joins > mostJoins {
			best, mostJoins = start, joins
		}
	}
	return best, mostJoins >= minJoins
}

// hitsMost reports whether the grid through start cuts three in four of the torn lines. Output may have torn the others.
func hitsMost(torn []*scan.Line, start int64) bool {
	hits := 0
	for _, l := range torn {
		if cutIn(l, start) >= 0 {
			hits++
		}
	}
	return hits >= minTorn && 4*hits >= 3*len(torn)
}

// firstStart returns a start on the same grid that lies before every line.
func firstStart(start int64) int64 { return start&(blockSize-1) - blockSize }

// countJoins counts the blocks, on the grid through start, whose opening completes
// the end of an earlier one to an exact shape that its line does not have as it stands.
func (s *steps) countJoins(from int, start int64) (joins int) {
	const (
		blocks    = 32 // all those of the look-ahead
		processes = 12 // a process's block before is seldom further back
	)
	lines := s.win.lines
	var crossed []*scan.Line
	for i := from; i < len(lines) && len(crossed) < blocks; i++ {
		l := &lines[i]
		cut := cutIn(l, start)
		if cut < 0 || l.Writer != lines[from].Writer || len(l.Raw) >= blockSize {
			continue
		}
		isCompleted := func(earlier *scan.Line) bool {
			return s.judge.rate(&head{text: earlier.Raw}, cutIn(earlier, start), l.Raw[cut:]) == shape.Exact
		}
		if s.judge.fit(l) < shape.Exact && slices.ContainsFunc(crossed[max(len(crossed)-processes, 0):], isCompleted) {
			joins++
		}
		crossed = append(crossed, l)
	}
	return joins
}

// adopt puts st on the grid through start. Its heads were cut on another.
func (s *steps) adopt(st *stream, start int64) {
	s.out.giveUp(st, func(*head) bool { return true })
	st.grid.restart(firstStart(start))
	st.grid.trust, st.grid.wait = firmTrust, 0
	if !st.begun {
		st.begun, st.process = true, s.win.lines[1].Process() // the first line may be a tail
	}
}
