package export

import (
	"cmp"
	"slices"

	"github.com/tracemend/tracemend/model"
)

const (
	// maxDepth stays below the depth at which Perfetto wraps around silently.
	maxDepth = 200
	// nestingLanes is how many lanes of a track are searched for a parent.
	// Further lanes hold one span at a time, which keeps the search short.
	nestingLanes = 8
)

// An opening is a span that later ones on its lane may nest in.
type opening struct {
	start, end model.Time
	// exclusive spans take no child that starts with them: in JSON it would
	// steal their flows, or become the parent of one that has no end.
	exclusive bool
}

// arrange sorts a bucket's slots, parents first, and puts each on a lane where
// it nests or is alone. Device work never nests: one piece is not part of another.
func (l *layout) arrange(b *bucket) {
	slots := l.slots[b.from:b.to]
	sortNearlySorted(slots, l.compare)
	nests := l.trace.Track(b.track).Kind != model.TrackQueue
	var stacks [nestingLanes][]opening
	var spare spareLanes
	for i := range slots {
		s := &slots[i]
		_, _, _, end := l.trace.Extent(int(s.span))
		span := opening{s.start, end, end == model.NoEnd || l.firstLink[s.span] != 0}
		for s.lane < nestingLanes && !push(&stacks[s.lane], span, nests) {
			s.lane++
		}
		if s.lane == nestingLanes {
			s.lane += spare.take(span)
		}
		b.lanes = max(b.lanes, s.lane+1)
	}
}

func (l *layout) compare(a, b slot) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	idA, _, _, endA := l.trace.Extent(int(a.span))
	idB, _, _, endB := l.trace.Extent(int(b.span))
	return cmp.Or(cmp.Compare(endB, endA), cmp.Compare(idA, idB))
}

// sortNearlySorted is linear when most slots lie near their place. Spans arrive as
// they close, so most only have to pass their own children. The others are set
// aside, sorted and merged back in.
func sortNearlySorted(slots []slot, compare func(a, b slot) int) {
	const near = 32
	var far []slot
	n := 0
	for _, s := range slots {
		if n >= near && s.start <= slots[n-near].start && compare(s, slots[n-near]) < 0 {
			far = append(far, s)
			continue
		}
		j := n
		for ; j > 0 && s.start <= slots[j-1].start && compare(s, slots[j-1]) < 0; j-- {
			slots[j] = slots[j-1]
		}
		slots[j] = s
		n++
	}
	slices.SortFunc(far, compare)
	for to := len(slots) - 1; len(far) > 0; to-- {
		if last := far[len(far)-1]; n > 0 && compare(slots[n-1], last) > 0 {
			slots[to] = slots[n-1]
			n--
		} else {
			slots[to], far = last, far[:len(far)-1]
		}
	}
}

// push adds span to a lane if it fits there. Instants at one time stay on the
// stack, because newer Perfetto nests them in each other.
func push(lane *[]opening, span opening, nests bool) bool {
	stack := *lane
	n := len(stack)
	for n > 0 && stack[n-1].end <= span.start && stack[n-1].start < span.start {
		n--
	}
	*lane = stack[:n]
	if n > 0 {
		top, instant := stack[n-1], span.end == span.start
		if n >= maxDepth || span.end > top.end || !instant && (!nests || top.exclusive && top.start == span.start) {
			return false
		}
	}
	*lane = append(*lane, span)
	return true
}

// spareLanes is a binary heap of lanes, by the time they are free again.
type spareLanes []spareLane

type spareLane struct {
	last   opening
	number uint32
}

// take puts span on the lane that was free first, or on a new one.
func (lanes *spareLanes) take(span opening) uint32 {
	h, i := *lanes, 0
	lane := spareLane{span, uint32(len(h))}
	if len(h) > 0 && h[0].last.end <= span.start && h[0].last.start < span.start {
		lane.number = h[0].number
		for child := 1; child < len(h); i, child = child, 2*child+1 {
			if child+1 < len(h) && h[child+1].last.end < h[child].last.end {
				child++
			}
			if h[child].last.end >= span.end {
				break
			}
			h[i] = h[child]
		}
	} else {
		i, h = len(h), append(h, lane)
		for ; i > 0 && h[(i-1)/2].last.end > span.end; i = (i - 1) / 2 {
			h[i] = h[(i-1)/2]
		}
	}
	h[i], *lanes = lane, h
	return lane.number
}
