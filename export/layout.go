// Package export writes a trace as Perfetto protobuf or Chrome trace-event
// JSON, and a summary as text, JSON or CSV.
//
// Both trace formats hold the same events and arguments. The same trace gives
// the same bytes on any number of cores.
package export

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/internal/natural"
	"github.com/tracemend/tracemend/model"
)

// A layout says where each span of a trace is drawn and in which order the
// spans are written. Perfetto sorts by time and settles ties by file order,
// so the order matters to nesting and to flows.
type layout struct {
	trace     *model.Trace
	processes []process
	lanes     []lane
	slots     []slot
	counters  []model.Counter
	laneOf    []uint32 // the first lane of each track
	firstLink []uint32 // by span: an index into links, or 0
	links     []link
	withFile  bool
}

type process struct {
	model.Process
	pid int32
}

// A lane is a row on which spans nest properly. A track has one or more.
type lane struct {
	model.Track
	process int // in layout.processes
	tid     int32
	first   bool
	thread  uint32 // of a thread's lane: the lane that stands for the thread
}

// A slot puts a span on a lane.
type slot struct {
	start      model.Time
	span, lane uint32
}

// A link is one end of a flow, in a list of those on one span.
// Links 2n and 2n+1 are the source and target of flow n.
type link struct{ next uint32 }

// A bucket is the slots of one track that are written in one wave.
type bucket struct {
	track    model.TrackID
	from, to int
	lanes    uint32
}

func newLayout(t *model.Trace) (*layout, error) {
	l := &layout{trace: t, withFile: len(t.Inputs()) > 1}
	var checks errgroup.Group
	checks.Go(func() error {
		n := 0
		for range t.Counters() {
			n++
		}
		l.counters = slices.AppendSeq(make([]model.Counter, 0, n), t.Counters())
		return t.Check()
	})
	flows := resolveFlows(t)
	if err := checks.Wait(); err != nil {
		return nil, err
	}
	tracks, rank := rankTracks(t)
	buckets := l.fillBuckets(tracks, rank, l.linkFlows(flows, rank))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i := range buckets {
		if b := &buckets[i]; b.to > b.from {
			work.Go(func() error {
				l.arrange(b)
				return nil
			})
		}
	}
	err := work.Wait()
	l.numberLanes(buckets)
	return l, err
}

// rankTracks returns the tracks in display order, and each one's place in it.
func rankTracks(t *model.Trace) (tracks []model.Track, rank []int) {
	processes := t.Processes()
	place := make([]int, len(processes))
	for i, p := range processes {
		place[p.ID] = i
	}
	tracks = t.Tracks()
	slices.SortStableFunc(tracks, func(a, b model.Track) int {
		if order := cmp.Or(cmp.Compare(place[a.Process], place[b.Process]), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.TID, b.TID)); order != 0 {
			return order
		}
		return natural.Compare(a.Name, b.Name)
	})
	rank = make([]int, len(tracks))
	for i, track := range tracks {
		rank[track.ID] = i
	}
	return tracks, rank
}

// An arrow is a flow between two spans of this trace, by index.
type arrow struct{ from, to uint32 }

// resolveFlows keeps the flows that have both ends in t and do not point back in time.
func resolveFlows(t *model.Trace) (arrows []arrow) {
	var index chunked.Index
	for i := range t.Len() {
		id, _, _, _ := t.Extent(i)
		index.Set(uint64(id), uint32(i+1))
	}
	for f := range t.Flows() {
		from, to := index.Get(uint64(f.From)), index.Get(uint64(f.To))
		if from == 0 || to == 0 {
			continue
		}
		_, _, source, _ := t.Extent(int(from - 1))
		if _, _, target, _ := t.Extent(int(to - 1)); source <= target {
			arrows = append(arrows, arrow{from - 1, to - 1})
		}
	}
	return arrows
}

// maxWaves bounds chains of flows whose ends all start at one instant.
const maxWaves = 16

// linkFlows fills the link lists. When both ends of a flow start together,
// Perfetto draws it only if the source is written first. So a target that would
// come too early is put off to a later wave; the result maps such spans to theirs.
func (l *layout) linkFlows(arrows []arrow, rank []int) map[uint32]int {
	waves := map[uint32]int{}
	needed := func(a arrow) int {
		_, from, source, _ := l.trace.Extent(int(a.from))
		_, to, target, _ := l.trace.Extent(int(a.to))
		switch {
		case source != target:
			return 0
		case rank[from] < rank[to]:
			return waves[a.from]
		}
		return waves[a.from] + 1
	}
	for changed, round := true, 0; changed && round < maxWaves; round++ {
		changed = false
		for _, a := range arrows {
			if wave := needed(a); wave > 0 && wave > waves[a.to] && wave < maxWaves {
				waves[a.to], changed = wave, true
			}
		}
	}
	l.firstLink = make([]uint32, l.trace.Len())
	l.links = make([]link, 2, 2+2*len(arrows))
	for _, a := range arrows {
		if len(waves) > 0 && needed(a) > waves[a.to] {
			continue // part of a cycle
		}
		for _, span := range [...]uint32{a.from, a.to} {
			l.links = append(l.links, link{l.firstLink[span]})
			l.firstLink[span] = uint32(len(l.links) - 1)
		}
	}
	return waves
}

// fillBuckets groups the spans by wave and track.
func (l *layout) fillBuckets(tracks []model.Track, rank []int, waves map[uint32]int) []bucket {
	count := 1
	for _, wave := range waves {
		count = max(count, wave+1)
	}
	buckets := make([]bucket, count*len(tracks))
	find := func(i int) (*bucket, model.Time) {
		_, track, start, _ := l.trace.Extent(i)
		if count == 1 {
			return &buckets[rank[track]], start
		}
		return &buckets[waves[uint32(i)]*len(tracks)+rank[track]], start
	}
	for i := range l.trace.Len() {
		b, _ := find(i)
		b.to++
	}
	at := 0
	for i := range buckets {
		n := buckets[i].to
		buckets[i] = bucket{track: tracks[i%len(tracks)].ID, from: at, to: at}
		at += n
	}
	l.slots = make([]slot, at)
	for i := range l.trace.Len() {
		b, start := find(i)
		l.slots[b.to] = slot{start: start, span: uint32(i)}
		b.to++
	}
	for _, c := range l.counters {
		buckets[rank[c.Track]].lanes = 1
	}
	return buckets
}

// maxRealID is the largest pid or tid that is shown as it is. Perfetto splits or
// merges larger ones, and the room above is for the ids we make up.
const maxRealID = 1 << 30

// numberLanes lists the lanes and processes in use and gives each an id that
// is unique in the file: its real one where possible.
func (l *layout) numberLanes(buckets []bucket) {
	l.laneOf = make([]uint32, len(l.trace.Tracks()))
	started := make([]bool, len(l.laneOf))
	place := map[model.ProcessID]int{}
	for _, b := range buckets {
		track, base := l.trace.Track(b.track), uint32(len(l.lanes))
		for range b.lanes {
			if _, ok := place[track.Process]; !ok {
				place[track.Process] = len(l.processes)
				l.processes = append(l.processes, process{Process: l.trace.Process(track.Process)})
			}
			l.lanes = append(l.lanes, lane{Track: track, process: place[track.Process], first: !started[b.track]})
			if !started[b.track] {
				started[b.track], l.laneOf[b.track] = true, base
			}
		}
		for i := b.from; i < b.to; i++ {
			l.slots[i].lane += base
		}
	}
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
		switch ln.thread = uint32(i); {
		case ln.Kind != model.TrackThread:
		case !ln.first:
			ln.thread = l.lanes[l.laneOf[ln.ID]].thread
		case i > 0 && ln.TID != 0 && l.lanes[i-1].TID == ln.TID && l.lanes[i-1].process == ln.process && l.lanes[i-1].Kind == ln.Kind:
			ln.thread = l.lanes[i-1].thread
		default:
			ln.tid = claim(ln.TID, ln.process, true)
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
