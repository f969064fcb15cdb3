package export

import (
	"cmp"
	"slices"

	"github.com/tracemend/tracemend/model"
)

// A row is a track as it is shown.
type row struct {
	track model.TrackID
	// leader is the thread that gives it work, or else the track itself.
	leader model.TrackID
	label  string
	lanes  []uint32
	// thread is the tid under which Perfetto gets it, or 0 if it lies directly under its process.
	thread int32
}

// noteLaunch takes a flow as a sign of which thread a row of device work belongs to.
func (l *layout) noteLaunch(from, to model.TrackID, rank []int) {
	source, target := &l.tracks[from], &l.tracks[to]
	isLaunch := source.Kind < model.TrackQueue && target.Kind == model.TrackQueue && source.Process == target.Process
	if launcher := &l.launchers[to]; isLaunch && (*launcher == 0 || rank[from] < *launcher-1) {
		*launcher = rank[from] + 1
	}
}

// listRows puts the tracks that are drawn in the order they are shown. In each process, the threads that
// give the GPU work come first, each with its GPU rows. Other threads, other GPU rows, notes and counters follow.
func (l *layout) listRows(rank []int) {
	byRank := make([]row, len(l.tracks))
	for i, ln := range l.lanes {
		r := &byRank[rank[ln.track]]
		r.track, r.leader, r.lanes = ln.track, ln.track, append(r.lanes, uint32(i))
	}
	leads := make([]bool, len(l.tracks))
	var previous *row
	for i := range byRank { // threads come before their GPU rows
		r := &byRank[i]
		if r.lanes == nil {
			continue
		}
		if launcher := l.launchers[r.track]; launcher != 0 {
			r.leader = byRank[launcher-1].leader
			leads[r.leader] = true
		} else if previous != nil && sameThread(&l.tracks[previous.track], &l.tracks[r.track]) {
			r.leader = previous.leader
		}
		previous = r
	}
	place := func(r *row) int {
		if leads[r.leader] {
			return rank[r.leader]
		}
		return rank[r.leader] + len(rank)
	}
	l.rows = slices.DeleteFunc(byRank, func(r row) bool { return r.lanes == nil })
	slices.SortStableFunc(l.rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(l.lanes[a.lanes[0]].process, l.lanes[b.lanes[0]].process), cmp.Compare(place(&a), place(&b)))
	})
	l.labelRows()
}
