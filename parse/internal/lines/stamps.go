package lines

import "time"

// stamps finds timestamps that lie far from their own process's neighbours.
// A jump that later lines keep to is a pause, and is left alone.
type stamps struct {
	last   stamp // of the previous timed line
	recent [256]stamp
	n      int
	// byProcess has a late time of each process, for when others have filled recent.
	byProcess map[process]int64
}

type process struct {
	writer *Writer
	pid    int64
}

const maxProcesses = 1 << 16

type stamp struct {
	writer *Writer
	pid    int64
	tid    uint64
	time   int64
}

const (
	nearLive = int64(time.Second)
	nearLate = int64(time.Hour) // buffered records come in no particular order
	// A first or last line has neighbours on one side only. It is wrong if it is
	// this far from them and a factor of two away as well.
	farEdge = int64(24 * time.Hour)
	// stampSearch is how many lines are searched for the next of a process.
	stampSearch = 1024
)

func stampOf(l *Line) stamp { return stamp{l.Writer, l.PID, l.TID, l.Time} }

func (a stamp) sameProcess(b stamp) bool {
	return a.writer == b.writer && (a.pid == b.pid || a.pid == 0 || b.pid == 0)
}

func apart(a, b int64) int64 { return max(a-b, b-a) }

func (s *stamps) check(batch []*Line, ahead []Line, ended bool) {
	for i, l := range batch {
		if l.Clock == Untimed {
			continue
		}
		if apart(l.Time, s.last.time) > nearLive {
			if time, bad := s.outlier(l, batch[i+1:], ahead, ended); bad {
				l.Time, l.Clock, l.note = time, Doubtful, noteTime
				continue
			}
		}
		s.last = stampOf(l)
		slot := &s.recent[s.n%len(s.recent)]
		if s.n++; slot.pid != 0 && s.n%16 == 0 && len(s.byProcess) < maxProcesses { // a sample is near enough
			if s.byProcess == nil {
				s.byProcess = map[process]int64{}
			}
			s.byProcess[process{slot.writer, slot.pid}] = slot.time
		}
		*slot = s.last
	}
}

// outlier reports whether l's stamp is wrong, and a neighbour's time to use for it.
func (s *stamps) outlier(l *Line, later []*Line, ahead []Line, ended bool) (int64, bool) {
	own, near := stampOf(l), nearLive
	if l.Clock == Late {
		near = nearLate
	}
	before, after, thread := int64(-1), int64(-1), int64(-1)
	for k := s.n - 1; k >= max(s.n-len(s.recent), 0); k-- {
		other := s.recent[k%len(s.recent)]
		if !own.sameProcess(other) {
			continue
		}
		if apart(other.time, own.time) <= near && (before < 0 || other.tid == own.tid || l.Clock == Late) {
			return 0, false
		}
		if before < 0 {
			before = other.time
		}
		if thread < 0 && other.tid == own.tid {
			thread = other.time
		}
	}
	if last, ok := s.byProcess[process{l.Writer, l.PID}]; before < 0 && ok && l.Clock == Live {
		before = last
	}
	for k, found := 0, 0; k < min(len(later)+len(ahead), stampSearch) && found < 16; k++ {
		var next *Line
		if k < len(later) {
			next = later[k]
		} else {
			next = &ahead[k-len(later)]
		}
		if next.Clock == Untimed || !own.sameProcess(stampOf(next)) {
			continue
		}
		if apart(next.Time, own.time) <= near && (after < 0 || next.TID == own.tid || l.Clock == Late) {
			return 0, false
		}
		if found++; after < 0 || found == 2 && before < 0 && after < own.time && next.Time > own.time {
			after = next.Time // the second look keeps a bad next line from condemning a good first one
		}
	}
	far := func(t int64) bool { return apart(t, own.time) > farEdge && max(t, own.time)/2 > min(t, own.time) }
	switch {
	case before >= 0 && after >= 0:
		// A thread can be held up between taking its stamp and writing its line.
		held := own.tid != 0 && thread >= 0 && thread <= own.time && own.time < before && l.Clock == Live
		between := before <= own.time && own.time <= after
		return before, !held && !between && (after >= before-near || l.Clock == Late && apart(after, before) <= near)
	case before >= 0:
		return before, far(before) && ended || thread > own.time+near && l.Clock == Live && own.tid != 0
	case after >= 0:
		return after, far(after) || own.time > after && l.Clock == Live
	}
	return 0, false
}
