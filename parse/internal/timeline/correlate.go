package timeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// correlate ties the operations of a process to their calls, and adds them to the trace.
func (t *Timeline) correlate(p *process) {
	if p.operations.Len() == 0 {
		return
	}
	for _, layer := range [...]Layer{LayerRuntime, LayerDriver} {
		if p.hasOps[space(layer)] && !p.hasIDs[space(layer)] {
			t.linkByPlace(p, layer)
		}
	}
	merges := p.hasOps[space(LayerDriver)] && p.origins.Len() > 0
	if merges {
		p.mergeDispatches()
	}
	i := -1
	for op := range p.operations.Drain() {
		k := p.kindOf(op)
		if i++; k.merged {
			continue
		}
		if op.key != 0 && p.hasIDs[space(k.layer)] {
			op.origin = p.findOrigin(op, k)
		}
		if t.emitOperation(p, i, op, k); !merges { // which put names out of order
			p.operationNames.DropBefore(op.name)
		}
	}
	if p.hasWaits {
		t.linkWaits(p)
	}
}

// mergeDispatches counts once the kernels that the driver's layer and the runtime's both recorded.
func (p *process) mergeDispatches() {
	dispatches := map[[2]model.Time]int{}
	for i := range p.operations.Len() {
		op := p.operations.At(i)
		if k := p.kindOf(op); k.layer == LayerDriver && k.category == model.CategoryKernel && !k.untimed {
			dispatches[[2]model.Time{op.start, op.end}] = i
		}
	}
	for i := 0; i < p.operations.Len() && len(dispatches) > 0; i++ {
		op := p.operations.At(i)
		at, found := dispatches[[2]model.Time{op.start, op.end}]
		if k := *p.kindOf(op); found && k.layer == LayerRuntime && k.category == model.CategoryKernel {
			twin := p.operations.At(at)
			merged := *p.kindOf(twin)
			k.generic, merged.merged = false, true
			op.name, op.size, op.kind, twin.kind = twin.name, twin.size, p.number(k), p.number(merged)
			p.extraOf.Set(uint64(i), p.extraOf.Get(uint64(at)))
		}
	}
}

// findOrigin returns the call with the operation's id, if it can be the cause.
func (p *process) findOrigin(op *operation, k *kind) uint32 {
	i := p.byID.Get(op.key)
	for tries := 0; i != 0 && tries < 16; tries++ {
		o := p.origins.At(int(i - 1))
		// An allocation made inside a call has that call's id.
		inner := (o.op == Allocate || o.op == Free) && o.earlier != 0
		if !inner && (k.untimed || o.start <= op.start+clockSlack) && !(o.op == Launch && k.category == model.CategoryCopy && k.layer == o.layer && p.detailOf(o).kernel != 0) {
			return i
		}
		i = o.earlier
	}
	return 0
}

// emitOperation adds the ith operation to the trace.
func (t *Timeline) emitOperation(p *process, i int, op *operation, k *kind) {
	s := t.newSpan(k.category, p.nameOf(op), op.line)
	s.ID, s.File, s.Track, s.Start, s.End = t.b.NewID(), p.names.Text(k.file), k.track, op.start, op.end
	s.Direction, s.Bytes, s.Stream, s.CorrelationID = k.direction, op.bytes, p.names.Text(k.stream), int64(op.key)
	if k.untimed {
		s.Timing = model.TimingOrder
	} else if k.rounded {
		s.Timing = model.TimingBounded
	}
	if len(p.extras) > 0 {
		if n := p.extraOf.Get(uint64(i)); n != 0 {
			s.Extra = p.extras[n-1]
		}
	}
	size := op.size
	if op.origin != 0 {
		o := p.origins.At(int(op.origin - 1))
		d := p.detailOf(o)
		t.b.AddFlow(model.Flow{From: o.id, To: s.ID})
		if op.end >= d.workEnd && !k.untimed {
			d.work, d.workEnd = s.ID, op.end
		}
		if t.Correlate && o.key == 0 {
			s.CorrelationID = int64(o.id)
		}
		if s.Stream == "" {
			s.Stream = t.streamName(d.queue)
		}
		switch {
		case k.category == model.CategoryKernel && o.op == Launch:
			// An operation may have only the bare name, without scope, template arguments or parameters.
			if size = cmp.Or(size, d.size); d.kernel != 0 && (k.generic || strings.Contains(p.names.Text(d.kernel), s.Name)) {
				s.Name = p.names.Text(d.kernel)
			}
		case k.category == model.CategoryCopy && o.op == Copy:
			// A call's size is counted once, however many pieces it took.
			s.Bytes, s.Direction, d.bytes = cmp.Or(s.Bytes, d.bytes), cmp.Or(s.Direction, o.direction), 0
		}
	}
	if size != 0 {
		setSize(s, p.names.Text(size))
	}
	t.b.Add(s)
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
			s.File, s.Track, s.Start, s.End, s.CorrelationID = p.names.Text(d.file), d.track, d.end, d.end, int64(cause.key)
			if t.Correlate && cause.key == 0 {
				s.CorrelationID = int64(cause.id)
			}
			t.b.AddFlow(model.Flow{From: p.detailOf(cause).work, To: t.b.Add(s)})
			delete(last, d.queue)
		}
	}
}
