package export

import (
	"github.com/tracemend/tracemend/model"
)

// listLanes lists the lanes and processes in use, and makes each slot's lane an index into that list.
func (l *layout) listLanes(buckets []bucket) {
	count := 0
	for _, b := range buckets {
		count += int(b.lanes)
	}
	l.lanes, l.laneOf = make([]lane, 0, count), make([]uint32, len(l.tracks))
	started := make([]bool, len(l.tracks))
	place := map[model.ProcessID]uint32{}
	for _, b := range buckets {
		if b.lanes == 0 {
			continue
		}
		owner, base := l.tracks[b.track].Process, uint32(len(l.lanes))
		if _, ok := place[owner]; !ok {
			place[owner] = uint32(len(l.processes))
			l.processes = append(l.processes, process{Process: l.trace.Process(owner)})
		}
		if !started[b.track] {
			started[b.track], l.laneOf[b.track] = true, base
		}
		for ln := (lane{track: b.track, process: place[owner]}); len(l.lanes) < int(base+b.lanes); {
			l.lanes = append(l.lanes, ln)
		}
		for i := b.from; i < b.to && base > 0; i++ {
			l.slots[i].lane += base
		}
	}
}

// maxRealID is the largest pid or tid that is shown as it is. Perfetto splits or
// merges larger ones, and the room above is for the ids we make up.
const maxRealID = 1 << 30

// giveIDs gives each process and lane an id that is unique in the file: its real one where possible.
func (l *layout) giveIDs() {
	owner, last := map[int32]int{}, int32(0)
	claim := func(id uint64, process int, isThread bool) int32 {
		held, taken := owner[int32(id)]
		if id == 0 || id > maxRealID || taken && (!isThread || held != process) {
			return 0
		}
		if owner[int32(id)] = process; isThread {
			owner[int32(id)] = -1
		}
		last = max(last, int32(id))
		return int32(id)
	}
	for i := range l.processes {
		l.processes[i].pid = claim(uint64(l.processes[i].PID), i, false)
	}
	for i := range l.lanes {
		ln := &l.lanes[i]
		track := &l.tracks[ln.track]
		switch ln.thread = uint32(i); {
		case track.Kind != model.TrackThread:
		case l.laneOf[ln.track] != uint32(i):
			ln.thread = l.lanes[l.laneOf[ln.track]].thread
		case i > 0 && sameThread(track, &l.tracks[l.lanes[i-1].track]):
			ln.thread = l.lanes[i-1].thread
		default:
			ln.tid = claim(track.TID, int(ln.process), true)
		}
	}
	makeUp := func(id *int32) {
		if *id == 0 {
			last++
			*id = last
		}
	}
	for i := range l.processes {
		makeUp(&l.processes[i].pid)
	}
	for i := range l.lanes {
		makeUp(&l.lanes[i].tid)
	}
}

func sameThread(a, b *model.Track) bool {
	return a.TID != 0 && a.TID == b.TID && a.Process == b.Process && a.Kind == b.Kind
}
