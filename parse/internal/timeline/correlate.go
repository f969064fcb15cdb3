package timeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// correlate ties the operations of a process to their calls.
func (t *Timeline) correlate(p *process) {
	if p.operations.Len() == 0 {
		return
	}
	for _, layer := range [...]Layer{LayerRuntime, LayerDriver} {
		if p.hasOps[space(layer)] && !p.hasIDs[space(layer)] {
			t.linkByPlace(p, layer)
		}
	}
	if p.hasOps[space(LayerDriver)] && p.origins.Len() > 0 {
		t.mergeDispatches(p)
	}
	for i := range p.operations.Len() {
		op := p.operations.At(i)
		if op.merged {
			t.b.Replace(op.draft, nil)
			continue
		}
		if op.key != 0 && p.hasIDs[space(op.layer)] {
			op.origin = p.findOrigin(op, t.timesOf(op).start)
		}
		t.finishOperation(p, i, op)
	}
	if p.hasWaits {
		t.linkWaits(p)
	}
}

// mergeDispatches counts once the kernels that the driver's layer and the runtime's both recorded.
func (t *Timeline) mergeDispatches(p *process) {
	dispatches := map[interval]int{}
	for i := range p.operations.Len() {
		if op := p.operations.At(i); op.layer == LayerDriver && op.category == model.CategoryKernel && !op.untimed {
			dispatches[t.timesOf(op)] = i
		}
	}
	for i := 0; i < p.operations.Len() && len(dispatches) > 0; i++ {
		op := p.operations.At(i)
		if at, found := dispatches[t.timesOf(op)]; found && op.layer == LayerRuntime && op.category == model.CategoryKernel {
			twin := p.operations.At(at)
			theirs := *t.spanOf(twin)
			s := t.spanOf(op)
			s.Name, s.Grid, s.Workgroup, op.generic, twin.merged = theirs.Name, theirs.Grid, theirs.Workgroup, false, true
			t.b.Replace(op.draft, s)
			p.extraOf.Set(uint64(i), p.extraOf.Get(uint64(at)))
		}
	}
}

// findOrigin returns the call with the operation's id, if it can be the cause.
func (p *process) findOrigin(op *operation, start model.Time) uint32 {
	i := p.byID.Get(op.key)
	for tries := 0; i != 0 && tries < 16; tries++ {
		o := p.origins.At(int(i - 1))
		// An allocation made inside a call has that call's id.
		inner := (o.op == Allocate || o.op == Free) && o.earlier != 0
		if !inner && (op.untimed || o.start <= start+clockSlack) && !(o.op == Launch && op.category == model.CategoryCopy && op.layer == o.layer && p.detailOf(o).kernel != 0) {
			return i
		}
		i = o.earlier
	}
	return 0
}

// finishOperation draws the arrow to the ith operation, and gives its span what other records say.
func (t *Timeline) finishOperation(p *process, i int, op *operation) {
	var o *origin
	var extra uint32
	if len(p.extras) > 0 {
		extra = p.extraOf.Get(uint64(i))
	}
	if op.origin != 0 {
		o = p.origins.At(int(op.origin - 1))
		id, _, end := t.b.Extent(op.draft)
		t.b.AddFlow(model.Flow{From: o.id, To: id})
		if d := p.detailOf(o); end >= d.workEnd && !op.untimed {
			d.work, d.workEnd = id, end
		}
	}
	// A call in a table has nothing to add.
	if extra == 0 && !op.fromZero && (o == nil || o.detail == 0 && o.direction == model.DirectionUnknown && o.hasID) {
		return
	}
	s := t.spanOf(op)
	if s.CorrelationID = int64(op.key); extra != 0 {
		s.Extra = p.extras[extra-1]
	}
	if o != nil {
		t.takeFromCall(p, s, op, o)
	}
	t.b.Replace(op.draft, s)
}

// takeFromCall gives the span of op what only its call says.
func (t *Timeline) takeFromCall(p *process, s *model.Span, op *operation, o *origin) {
	d := p.detailOf(o)
	if t.Correlate && !o.hasID {
		s.CorrelationID = int64(o.id)
	}
	if s.Stream == "" {
		s.Stream = t.streamName(d.queue)
	}
	switch {
	case op.category == model.CategoryKernel && o.op == Launch:
		// An operation may have only the bare name, without scope, template arguments or parameters.
		if d.kernel != 0 && (op.generic || strings.Contains(p.names.Text(d.kernel), s.Name)) {
			s.Name = p.names.Text(d.kernel)
		}
		if s.Grid == "" && s.Workgroup == "" {
			setSize(s, p.names.Text(d.size))
		}
	case op.category == model.CategoryCopy && o.op == Copy:
		// A call's size is counted once, however many pieces it took.
		s.Bytes, s.Direction, d.bytes = cmp.Or(s.Bytes, d.bytes), cmp.Or(s.Direction, o.direction), 0
	}
}

// byStart returns the indexes of the origins that pass keep, in the order their calls began.
func (p *process) byStart(keep func(*origin) bool) []uint32 {
	order, sorted, last := make([]uint32, 0, p.origins.Len()), true, model.Time(0)
	for i := range p.origins.Len() {
		if o := p.origins.At(i); keep(o) {
			order, sorted, last = append(order, uint32(i)), sorted && o.start >= last, o.start
		}
	}
	if !sorted {
		slices.SortFunc(order, func(a, b uint32) int {
			return cmp.Or(cmp.Compare(p.origins.At(int(a)).start, p.origins.At(int(b)).start), cmp.Compare(a, b))
		})
	}
	return order
}

// linkWaits draws an arrow from the last operation on a stream to the end of each wait for that stream.
func (t *Timeline) linkWaits(p *process) {
	last := map[uint64]*origin{}
	for _, i := range p.byStart(func(o *origin) bool {
		d := p.detailOf(o)
		return d.queue != UnknownQueue && (d.work != 0 || o.op == WaitQueue)
	}) {
		o := p.origins.At(int(i))
		d := p.detailOf(o)
		if o.op != WaitQueue {
			last[d.queue] = o
			continue
		}
		if cause := last[d.queue]; cause != nil && p.detailOf(cause).workEnd <= d.end {
			s := t.newSpan(model.CategoryLog, waitEnded, d.line)
			s.File, s.Track, s.Start, s.End, s.CorrelationID = p.names.Text(d.file), d.track, d.end, d.end, int64(p.detailOf(cause).key)
			if t.Correlate && !cause.hasID {
				s.CorrelationID = int64(cause.id)
			}
			t.b.AddFlow(model.Flow{From: p.detailOf(cause).work, To: t.b.Add(s)})
			delete(last, d.queue)
		}
	}
}
