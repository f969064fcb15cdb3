package export

import "github.com/tracemend/tracemend/model"

// Perfetto keeps only the threads of a process in a given order, and above the counters. But a thread
// needs a tid, which newer UIs print after the label. One that is made up would be taken for the
// log's, so a row without a real tid gets its small number among the rows of its process.

// maxThreadLanes is how many lanes device work or notes may have and still be declared as a thread.
// Perfetto v47 draws each lane of a thread as a row, but packs those under a process into one.
const maxThreadLanes = 4

// numberRows decides which rows Perfetto gets as threads, and under which tids.
func (l *layout) numberRows() {
	numbers := l.trackNumbers()
	realIDs := map[threadKey]bool{}
	for _, r := range l.rows {
		if tid, ok := l.realTID(&r); ok {
			realIDs[threadKey{l.tracks[r.track].Process, uint64(tid)}] = true
		}
	}
	ledByRealThread := false // v47 sorts by tid, and would put numbered rows above such a thread
	for i := range l.rows {
		r := &l.rows[i]
		track, ln := &l.tracks[r.track], &l.lanes[r.lanes[0]]
		tid, isReal := l.realTID(r)
		if i == 0 || l.tracks[l.rows[i-1].track].Process != track.Process {
			ledByRealThread = isReal
		}
		staysUnderProcess := ledByRealThread || len(r.lanes) > maxThreadLanes || track.Kind >= model.TrackBytes
		number := numbers[l.lanes[ln.thread].track]
		if number >= l.processes[ln.process].pid { // the pid is the main thread's
			number++
		}
		switch {
		case track.Kind != model.TrackThread && staysUnderProcess:
		case isReal || realIDs[threadKey{track.Process, uint64(number)}]:
			r.thread = tid
		default:
			r.thread = number
		}
	}
}

// realTID returns the tid of the thread that a row shows, and whether that is the log's own.
func (l *layout) realTID(r *row) (tid int32, isReal bool) {
	tid = l.lanes[l.lanes[r.lanes[0]].thread].tid
	track := &l.tracks[r.track]
	return tid, track.Kind == model.TrackThread && uint64(tid) == track.TID
}

// trackNumbers counts the tracks of each process from 1: in the order they are
// shown or, so that all the parts of a split agree, in that of their ids.
func (l *layout) trackNumbers() []int32 {
	numbers, counts := make([]int32, len(l.tracks)), map[model.ProcessID]int32{}
	count := func(id model.TrackID) {
		counts[l.tracks[id].Process]++
		numbers[id] = counts[l.tracks[id].Process]
	}
	if l.isPartial {
		for id := range l.tracks {
			count(model.TrackID(id))
		}
		return numbers
	}
	for _, r := range l.rows {
		count(r.track)
	}
	return numbers
}
