package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/tracemend/tracemend/model"
)

// Where calls carry no id, an operation's id is its call's place among the
// calls of the process. One lost line would shift every later link, so each is
// checked by kind and time, and the shift is found again when a check fails.

const (
	maxShift  = 16   // lost lines that could have gone unnoticed until a check failed
	maxTries  = 64   // calls tried as the owner of an operation
	proofRun  = 64   // operations that a new shift must explain to be beyond doubt
	sameStart = 1000 // ns within which two threads may have taken their ids in either order
)

// A sequence is the counted calls of a process, and its operations by id.
type sequence struct {
	t      *Timeline
	p      *process
	calls  []uint32 // origins, in the order they began
	places []int64  // of each, from 1
	total  int64    // places, with those of the calls that cause no work
	ops    []*operation
	cursor int
}

func (t *Timeline) linkByPlace(p *process, layer Layer) {
	s := sequence{t: t, p: p, calls: p.byStart(func(o *origin) bool { return o.counted && o.layer == layer })}
	if len(s.calls) == 0 {
		return
	}
	var others []model.Time
	if layer == LayerRuntime {
		others = slices.AppendSeq(make([]model.Time, 0, p.others.Len()), p.others.All())
		slices.Sort(others)
	}
	s.places, s.total = make([]int64, len(s.calls)), int64(len(s.calls)+len(others))
	before := 0
	for i := range s.calls {
		for before < len(others) && others[before] < s.call(i).start {
			before++
		}
		s.places[i] = int64(before + i + 1)
	}
	s.ops = make([]*operation, 0, p.operations.Len())
	for i := range p.operations.Len() {
		op := p.operations.At(i)
		if op.layer == layer && (op.key != 0 || op.fromZero) && !op.untimed {
			op.key += uint64(index(op.fromZero))
			s.ops = append(s.ops, op)
		}
	}
	if byKey := func(a, b *operation) int { return cmp.Compare(a.key, b.key) }; !slices.IsSortedFunc(s.ops, byKey) {
		slices.SortStableFunc(s.ops, byKey)
	}
	file := t.file
	s.link(func(op *operation, text string) {
		at := t.spanOf(op).Position
		t.file = at.File
		t.Damage(model.DamageHole, at.Line, text)
	})
	t.file = file
	t.summarizeDamage()
}

func (s *sequence) call(i int) *origin { return s.p.origins.At(int(s.calls[i])) }

// find returns the index of the first call at or after a place.
func (s *sequence) find(place int64) int {
	for i := s.cursor; i < min(s.cursor+3, len(s.places)); i++ {
		if s.places[i] == place {
			s.cursor = i
			return i
		}
	}
	i := sort.Search(len(s.places), func(i int) bool { return s.places[i] >= place })
	s.cursor = i
	return i
}

// owner returns the call that op has under a shift, or -1 if that call cannot be its cause.
func (s *sequence) owner(op *operation, shift int64) int {
	place := int64(op.key) + shift
	if i := s.find(place); i < len(s.places) && s.places[i] == place && s.canCause(s.call(i), op) {
		return i
	}
	return -1
}

func (s *sequence) canCause(o *origin, op *operation) bool {
	d := s.p.detailOf(o)
	if ran := s.t.timesOf(op); ran.start < o.start || o.blocking && o.op == Copy && ran.end > d.end+clockSlack/100 {
		return false
	}
	switch op.category {
	case model.CategoryKernel:
		// A fill or a copy within one device may run as a kernel.
		internal := o.op == Copy && o.direction != model.DirectionHostToDevice && o.direction != model.DirectionDeviceToHost
		return o.op == Graph || o.op == Launch && (op.generic || d.kernel == 0 || s.p.names.Text(d.kernel) == s.t.spanOf(op).Name) || internal
	case model.CategoryCopy:
		return o.op == Graph || o.op == Copy && (o.direction == op.direction || o.direction == 0 || op.direction == 0 || op.direction == model.DirectionDeviceToDevice)
	default:
		return true
	}
}

// run returns how many operations from the kth on a shift explains, up to proofRun.
func (s *sequence) run(k int, shift int64) (n int) {
	for n < proofRun && k+n < len(s.ops) && s.owner(s.ops[k+n], shift) >= 0 {
		n++
	}
	return n
}

func (s *sequence) link(report func(op *operation, text string)) {
	shift, since, last := int64(0), 0, int64(0) // since is the first operation under this shift
	adrift := false                             // lines are known to be missing, but not how many
	for k, op := range s.ops {
		i := s.owner(op, shift)
		if i < 0 {
			next, found := s.findShift(k, shift, last)
			if !found {
				if !adrift && s.isAhead(op, shift) {
					adrift = true
					report(op, "the id of this operation is beyond the calls made before it: lines are missing, and operations in doubt have no call")
				}
				continue
			}
			if !adrift {
				report(op, fmt.Sprintf("the id of this operation is %d off its call's place: lines are missing or doubled before it", max(shift-next, next-shift)))
			}
			s.unlink(since, k, next)
			shift, since, i = next, k, s.owner(op, next)
		} else if adrift && s.run(k, shift) < proofRun {
			continue
		}
		if adrift, last = false, s.places[i]; !s.isSwappable(i) {
			op.origin = s.calls[i] + 1
		}
	}
	if adrift {
		end := len(s.ops) - 1
		missing := max(int64(s.ops[end].key)+shift-s.total, 1)
		s.unlink(since, end, shift-missing)
		for lost := int64(1); lost < min(missing, maxShift); lost++ { // the rest may be cut off the end
			s.unlink(since, end, shift-lost)
		}
	}
}

// isAhead reports whether op began before as many calls had as its id says.
func (s *sequence) isAhead(op *operation, shift int64) bool {
	place := int64(op.key) + shift
	i := s.find(place+1) - 1
	return place > s.total || i >= 0 && s.t.timesOf(op).start+sameStart < s.call(i).start
}

// unlink takes their calls from the operations before the kth that fit a new
// shift as well, since the loss may lie before them. It goes no further back than since.
func (s *sequence) unlink(since, k int, shift int64) {
	for back := k - 1; back >= since; back-- {
		if s.ops[back].origin != 0 && s.owner(s.ops[back], shift) < 0 && !s.mayBeLost(back, shift) {
			return
		}
		s.ops[back].origin = 0
	}
}

// mayBeLost reports whether the kth operation's own call could be the lost line:
// its link then fits only by chance, to the call that the next one has under the new shift.
func (s *sequence) mayBeLost(k int, shift int64) bool {
	i := s.owner(s.ops[k+1], shift)
	return i >= 0 && s.calls[i]+1 == s.ops[k].origin && s.ops[k].key != s.ops[k+1].key
}

// findShift returns the shift that best explains the operations from the kth on,
// unless another explains them as well. last is the place of the last call linked.
func (s *sequence) findShift(k int, shift, last int64) (best int64, found bool) {
	op := s.ops[k]
	if op.category == model.CategoryBarrier {
		return 0, false // any call may own one
	}
	want := int64(op.key) + shift
	longest, tie := 0, false
	try := func(i int) {
		next := s.places[i] - int64(op.key)
		n := s.run(k, next)
		if s.places[i] <= last && n < min(8, len(s.ops)-k) || next > shift && n < min(proofRun, len(s.ops)-k) {
			return // it takes more to overturn a link, or to believe in doubled lines
		}
		switch {
		case n > longest:
			best, longest, tie = next, n, false
		case n == longest && n > 0 && (next > shift || best > shift || n < 8):
			tie = tie || next <= shift || best > shift
		}
	}
	// Nearest first: of two shifts that explain a long run, the smaller needs fewer lost lines.
	from := s.find(want)
	for i, tries := from-1, 0; i >= 0 && tries < maxTries && (s.places[i] > last || want-s.places[i] <= maxShift); i-- {
		try(i)
		tries++
	}
	for i, tries := s.find(last+1), 0; i < from-maxTries && tries < maxTries; i, tries = i+1, tries+1 {
		try(i)
	}
	for i := from; i < len(s.places) && s.places[i] <= want+2; i++ {
		try(i)
	}
	// This operation's own call may be the lost one, with the next ones in step without it.
	for lost := int64(0); lost <= 2 && k+1 < len(s.ops) && lost < max(shift-best, best-shift); lost++ {
		if s.run(k+1, shift-lost) >= min(longest, proofRun-1) {
			return 0, false
		}
	}
	return best, longest > 0 && !tie
}

// isSwappable reports whether a call of the same kind began on another thread at about the same time.
func (s *sequence) isSwappable(i int) bool {
	o := s.call(i)
	for _, k := range [...]int{i - 1, i + 1} {
		if k >= 0 && k < len(s.calls) {
			if other := s.call(k); other.op == o.op && max(other.start-o.start, o.start-other.start) < sameStart && s.p.detailOf(other).track != s.p.detailOf(o).track {
				return true
			}
		}
	}
	return false
}
