package chrome

import (
	"cmp"
	"hash/fnv"
	"iter"
	"slices"
	"sort"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A flowID names a flow within a document. 0 is none.
type flowID uint64

// flowNamed returns the id of the flow with some names. Two that differ share one by a chance of one in 2^64.
func flowNamed(names ...string) flowID {
	h := fnv.New64a()
	for _, name := range names {
		h.Write([]byte(name))
		h.Write([]byte{0})
	}
	return flowID(h.Sum64())
}

// An extent is what a flow event needs to know of a slice.
type extent struct {
	start, end model.Time
	key        format.Key
}

// A stop is a slice that a flow passes.
type stop struct {
	flow            flowID
	time            model.Time
	key             format.Key
	arrives, leaves bool
}

// A loose stop is one whose slice has not been found yet.
type loose struct {
	stop
	place *place
	// It belongs to the next slice to start, or else to the innermost that is open within slack of its time.
	bindsNext bool
	slack     model.Time
}

// flows finds the arrows of a document. Events are in no order, so that is done when it ends.
type flows struct {
	stops []stop
	loose []loose
}

// note takes a slice that is about to be drawn, and returns its key, or 0 if no arrow can touch it.
func (f *flows) note(s *slice, last *format.Key) format.Key {
	if s.place == nil && s.causes == 0 && s.causedBy == 0 {
		return 0
	}
	*last++
	key := *last
	if s.place != nil {
		s.place.slices.Append(extent{s.Start, s.End, key})
	}
	if s.causedBy != 0 {
		f.stops = append(f.stops, stop{flow: s.causedBy, time: s.Start, key: key, arrives: true})
	}
	if s.causes != 0 {
		f.stops = append(f.stops, stop{flow: s.causes, time: s.Start, key: key, leaves: true})
	}
	return key
}

// take takes the start, a step or the end of a flow:
//
//	{"ph": "f", "cat": "fwdbwd", "name": "fwdbwd", "id": 1, "pid": 5, "tid": 6, "ts": 613.811, "bp": "e"}
func (f *flows) take(e *event, at *place, isOurs bool) {
	s := loose{place: at, bindsNext: e.phase == "f" && !e.bindsInside}
	s.stop = stop{time: e.time, arrives: e.phase != "s", leaves: e.phase != "f"}
	switch {
	case isOurs: // the numbers keep the arrows in their order
		s.flow = flowID(parseWhole(e.id))
	case e.isLocal:
		s.flow = flowNamed(e.category, e.id, e.scope, e.pid)
	default:
		s.flow = flowNamed(e.category, e.id, e.scope)
	}
	if isRocprofFlow(e) {
		s.bindsNext, s.slack = s.arrives, rocprofRounding
	}
	// Most writers put it right after its slice, which settles between slices that start together.
	if n := at.slices.Len(); n > 0 && at.slices.At(n-1).start == e.time {
		s.key = at.slices.At(n - 1).key
		f.stops = append(f.stops, s.stop)
		return
	}
	f.loose = append(f.loose, s)
}

type arrow struct{ from, to format.Key }

// arrows yields an arrow to each stop from the latest one before it that the flow leaves.
// So one call may launch many kernels, and an id may be used again.
func (f *flows) arrows() iter.Seq[arrow] {
	f.bind()
	slices.SortStableFunc(f.stops, func(a, b stop) int {
		return cmp.Or(cmp.Compare(a.flow, b.flow), cmp.Compare(a.time, b.time), cmp.Compare(a.order(), b.order()))
	})
	return func(yield func(arrow) bool) {
		var source stop
		for _, s := range f.stops {
			joins := s.arrives && s.flow == source.flow && s.key != source.key
			if joins && source.key != 0 && !yield(arrow{source.key, s.key}) {
				return
			}
			if s.leaves {
				source = s
			}
		}
	}
}

// order puts a start before a step, and that before an end.
func (s *stop) order() int {
	switch {
	case !s.arrives:
		return 0
	case s.leaves:
		return 1
	}
	return 2
}

// bind finds the slices of the loose stops. One that has none is left out.
func (f *flows) bind() {
	indexes := map[*place]*index{}
	for _, s := range f.loose {
		x := indexes[s.place]
		if x == nil {
			x = newIndex(s.place)
			indexes[s.place] = x
		}
		if s.bindsNext {
			s.key = x.next(s.time)
		} else {
			s.key = cmp.Or(x.around(s.time), x.around(s.time+s.slack))
		}
		if s.key != 0 {
			f.stops = append(f.stops, s.stop)
		}
	}
}

// An index finds the slices of one place by time.
type index struct {
	slices []extent // by start, with parents first
	// outer holds, for each slice, the last one before it that ends later, or -1.
	outer []int
}

func newIndex(at *place) *index {
	x := &index{slices: slices.Collect(at.slices.All())}
	slices.SortStableFunc(x.slices, func(a, b extent) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	for i, s := range x.slices {
		outer := i - 1
		for outer >= 0 && x.slices[outer].end <= s.end {
			outer = x.outer[outer]
		}
		x.outer = append(x.outer, outer)
	}
	return x
}

// firstFrom returns the index of the first slice that starts at t or later.
func (x *index) firstFrom(t model.Time) int {
	return sort.Search(len(x.slices), func(i int) bool { return x.slices[i].start >= t })
}

func (x *index) next(t model.Time) format.Key {
	i := x.firstFrom(t)
	if i == len(x.slices) {
		return 0
	}
	return x.slices[i].key
}

func (x *index) around(t model.Time) format.Key {
	for i := x.firstFrom(t+1) - 1; i >= 0; i = x.outer[i] {
		if x.slices[i].end >= t {
			return x.slices[i].key
		}
	}
	return 0
}
