package model

import (
	"cmp"
	"slices"

	"github.com/tracemend/tracemend/internal/natural"
)

// A Device says how one process used one GPU. Only work whose start and end are both clock readings counts.
type Device struct {
	Name    string `json:"name"`
	Process string `json:"process"`
	Start   Time   `json:"start_ns"`
	Span    Time   `json:"span_ns"` // from the first start to the last end
	Busy    Time   `json:"busy_ns"` // the union of its kernels and copies
	Idle    Time   `json:"idle_ns"` // the rest of Span
	// Communication is the union of the kernels whose names show a collective, and
	// Exposed the part of that during which no other kernel and no fill ran.
	Communication Time `json:"communication_ns"`
	Exposed       Time `json:"exposed_communication_ns"`
	// Uncounted is how many of its kernels and copies are left out of Busy, wholly or in part:
	// the log does not say when they ran, or does so thousands of operations too late.
	// If there are any, Busy is a lower bound and Idle an upper one.
	Uncounted int64 `json:"uncounted"`
	// Gaps has the longest times in which none of its work can have run, longest first.
	Gaps []Gap `json:"gaps"`
}

// A Gap is a time in which a GPU was idle.
type Gap struct {
	Start    Time `json:"start_ns"`
	Duration Time `json:"duration_ns"`
	// Next is the work that ended it.
	Next Event `json:"next"`
	// Host is what the process was doing meanwhile: at most one entry for each category, the most telling first.
	Host []Activity `json:"host"`
	// HostTime is how much of the gap any host span covers.
	HostTime Time `json:"host_ns"`
	// HostFloor is 0 unless the process has too many host spans to keep. Then the two leave out those shorter than this.
	HostFloor Time `json:"host_floor_ns"`
}

// An Activity is the host spans of one name within a [Gap]. Its position is that of the one that overlaps it most.
type Activity struct {
	Category string `json:"category"`
	Name     string `json:"name"`
	Count    int64  `json:"count"`
	Overlap  Time   `json:"overlap_ns"` // how much of the gap they cover
	Position
}

// A usage follows how one process uses its GPUs, and what its threads do meanwhile.
type usage struct {
	gpus        map[string]*occupancy // by Track.GPU
	host        hostLog
	collectives map[*stat]timeSum
}

// gpu returns the occupancy of a GPU. Work that names none is on the one
// that the process does name, for as long as it has named no second.
func (u *usage) gpu(name string) *occupancy {
	if u.gpus == nil {
		u.gpus = map[string]*occupancy{}
	}
	if len(u.gpus) == 1 {
		for only, o := range u.gpus {
			if name == "" {
				return o
			}
			if only == "" {
				u.gpus = map[string]*occupancy{name: o}
			}
		}
	}
	if u.gpus[name] == nil {
		u.gpus[name] = new(occupancy)
	}
	return u.gpus[name]
}

// A timekeeper keeps the usage of every process.
type timekeeper struct {
	processes []*usage
	routes    []route // by track, for the part in hand
	working   int     // how many GPUs have work in that part
	origins   origins
	longest   int // how many gaps are kept for each GPU
}

// A route says where the spans of a track are counted.
type route struct {
	*usage
	gpu *occupancy // nil unless the track is a queue
}

func (k *timekeeper) beginPart(t *Trace) {
	for len(k.processes) < len(t.processes) {
		k.processes = append(k.processes, new(usage))
	}
	k.routes = slices.Grow(k.routes[:0], len(t.tracks))[:len(t.tracks)]
	// The queues that name their GPU come first, so that the others see all the names.
	for _, named := range [...]bool{true, false} {
		for _, track := range t.tracks {
			if track.Spans > 0 && (track.GPU != "") == named {
				k.routes[track.ID] = k.routeOf(&track)
			}
		}
	}
	k.expectWork(t)
}

// expectWork notes which GPUs have work in a part. If that holds a whole run,
// room is made at once, to spare the copies that a growing list leaves behind.
func (k *timekeeper) expectWork(t *Trace) {
	coming := map[*occupancy]int{}
	for _, track := range t.tracks {
		if track.Spans > 0 && track.Kind == TrackQueue {
			coming[k.routes[track.ID].gpu] += track.Spans
		}
	}
	k.working = len(coming)
	for o, pieces := range coming {
		o.rest = 0
		if pieces > ordinaryGrowth*mostWaiting {
			o.waiting = slices.Grow(o.waiting, pieces)
		}
	}
}

func (k *timekeeper) routeOf(track *Track) route {
	r := route{usage: k.processes[track.Process]}
	if track.Kind == TrackQueue {
		r.gpu = r.usage.gpu(track.GPU)
	}
	return r
}

// add takes a span, with the statistic of its name.
func (k *timekeeper) add(spans *store, r *row, st *stat) {
	to := k.routes[r.track]
	at := stretch{start: r.start, end: spans.end(r)}
	isPlaced := r.timing() == TimingMeasured && at.end != NoEnd
	if isPlaced && st.role == roleCommunication {
		to.countCollective(st, at.length())
	}
	isWork := st.category == CategoryKernel || st.category == CategoryCopy
	switch {
	case to.gpu == nil:
		if isPlaced && !isWork && to.host.takes(at.length()) {
			to.host.add(k.origins.mark(at, st, spans.position(r)), hostRoom(len(k.processes)))
		}
	case !isWork:
	case isPlaced:
		to.gpu.add(piece{k.origins.mark(at, st, spans.position(r)), st.role})
	case !to.gpu.extendUnplaced(at):
		to.gpu.add(piece{k.origins.mark(at, st, spans.position(r)), roleUnplaced})
	}
}

func (k *timekeeper) endPart() {
	for _, u := range k.processes {
		u.host.shrink(hostRoom(len(k.processes)))
		for _, o := range u.gpus {
			o.settle(o.keptWaiting(k.working), k.longest)
			o.rest++
		}
	}
}

// devices returns the GPUs that have measured work, in the order of the processes.
func (k *timekeeper) devices(processes []Process, stats *statistics) []Device {
	devices := []Device{}
	for _, p := range processes {
		u, first := k.processes[p.ID], len(devices)
		for name, o := range u.gpus {
			all := o.total(k.longest)
			if !all.begun {
				continue
			}
			d := all.device()
			d.Name, d.Process = cmp.Or(name, "GPU"), p.Name
			for _, g := range all.gaps {
				d.Gaps = append(d.Gaps, k.explain(g, &u.host, stats))
			}
			devices = append(devices, d)
		}
		slices.SortFunc(devices[first:], func(a, b Device) int { return natural.Compare(a.Name, b.Name) })
	}
	return devices
}

func (k *timekeeper) explain(gap mark, host *hostLog, stats *statistics) Gap {
	g := Gap{Start: gap.start, Duration: gap.length(), Host: []Activity{}, HostFloor: host.floor}
	g.Next = Event{Name: stats.all.At(int(gap.stat)).Name, Position: k.origins.position(gap)}
	spans := host.during(gap.stretch)
	var covered union
	for _, m := range spans {
		covered.add(m.within(gap.stretch))
	}
	g.HostTime = covered.total
	for _, c := range mostTelling(coversOf(spans, gap.stretch, stats), gap.stretch) {
		g.Host = append(g.Host, Activity{c.stat.Category, c.stat.Name, c.count, c.covered.total, k.origins.position(c.most)})
	}
	return g
}
