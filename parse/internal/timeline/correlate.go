package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
)

func (t *Timeline) placeTrack(p *process, at Place) model.TrackID {
	if p.lastTrack == 0 || p.lastPlace != at {
		p.lastPlace, p.lastTrack = at, p.late.tracks[at]
	}
	if p.lastTrack != 0 {
		return p.lastTrack.model()
	}
	name := "GPU"
	if at.Device >= 0 && at.IsAgent {
		name = fmt.Sprintf("GPU agent %d", at.Device)
	} else if at.Device >= 0 {
		name = fmt.Sprintf("GPU %d", at.Device)
	}
	switch {
	case at.What != "":
		name += " " + at.What
	case at.Queue >= 1<<20:
		name += fmt.Sprintf(" queue %#x", at.Queue)
	case at.Queue >= 0:
		name += fmt.Sprintf(" queue %d", at.Queue)
	}
	if at.untimed {
		name += notMeasured
	}
	if p.late.tracks == nil {
		p.late.tracks = map[Place]trackID{}
	}
	track := t.processTrack(p, &p.lastTrack, model.TrackQueue, name, at.untimed)
	p.late.tracks[at] = p.lastTrack
	return track
}

// correlate ties the operations of a process to their calls, and adds them to the trace.
func (t *Timeline) correlate(p *process) {
	if p.operations.Len() == 0 {
		return
	}
	for _, layer := range [...]Layer{LayerRuntime, LayerDriver} {
		if !p.hasIDs[space(layer)] {
			t.linkByPlace(p, layer)
		}
	}
	p.mergeDispatches()
	for op := range p.operations.Drain() {
		if op.merged {
			continue
		}
		if op.key != 0 && p.hasIDs[space(op.layer)] {
			op.origin = p.findOrigin(op)
		}
		t.emitOperation(p, op)
	}
	t.linkWaits(p)
}

// mergeDispatches counts once the kernels that the driver's layer and the runtime's both recorded.
func (p *process) mergeDispatches() {
	if !p.hasDriverOps || p.origins.Len() == 0 {
		return
	}
	dispatches := map[[2]model.Time]*operation{}
	for i := range p.operations.Len() {
		if op := p.operations.At(i); op.layer == LayerDriver && op.category == model.CategoryKernel && !op.untimed {
			dispatches[[2]model.Time{op.start, op.end}] = op
		}
	}
	for i := 0; i < p.operations.Len() && len(dispatches) > 0; i++ {
		op := p.operations.At(i)
		if twin := dispatches[[2]model.Time{op.start, op.end}]; twin != nil && op.layer == LayerRuntime && op.category == model.CategoryKernel {
			op.name, op.generic, op.extra, op.size, twin.merged = twin.name, false, twin.extra, twin.size, true
		}
	}
}

// findOrigin returns the call with the operation's id, if it can be the cause.
func (p *process) findOrigin(op *operation) uint32 {
	i := p.byID.Get(op.key)
	for tries := 0; i != 0 && tries < 16; tries++ {
		o := p.origins.At(int(i - 1))
		// An allocation made inside a call has that call's id.
		inner := (o.op == Allocate || o.op == Free) && o.earlier != 0
		if !inner && (op.untimed || o.start <= op.start+clockSlack) && !(o.op == Launch && op.category == model.CategoryCopy && op.layer == o.layer && o.kernel != 0) {
			return i
		}
		i = o.earlier
	}
	return 0
}

func (t *Timeline) emitOperation(p *process, op *operation) {
	s := t.newSpan(op.category, p.names.Text(op.name), op.line)
	s.ID, s.File, s.Track, s.Start, s.End = t.b.NewID(), p.names.Text(op.file), op.track, op.start, op.end
	s.Direction, s.Bytes, s.Stream, s.CorrelationID = op.direction, op.bytes, p.names.Text(op.stream), int64(op.key)
	if op.untimed {
		s.Timing = model.TimingOrder
	} else if op.rounded {
		s.Timing = model.TimingBounded
	}
	if op.extra != 0 {
		s.Extra = p.extras[op.extra-1]
	}
	size := op.size
	if op.origin != 0 {
		o := p.origins.At(int(op.origin - 1))
		t.b.AddFlow(model.Flow{From: o.id, To: s.ID})
		if op.end >= o.workEnd && !op.untimed {
			o.work, o.workEnd = s.ID, op.end
		}
		if t.Correlate && o.key == 0 {
			s.CorrelationID = int64(o.id)
		}
		if s.Stream == "" {
			s.Stream = t.streamName(o.queue)
		}
		switch {
		case op.category == model.CategoryKernel && o.op == Launch:
			// An operation may have only the bare name, without scope, template arguments or parameters.
			if size = cmp.Or(size, o.size); o.kernel != 0 && (op.generic || op.name != o.kernel && strings.Contains(p.names.Text(o.kernel), s.Name)) {
				s.Name = p.names.Text(o.kernel)
			}
		case op.category == model.CategoryCopy && o.op == Copy:
			// A call's size is counted once, however many pieces it took.
			s.Bytes, s.Direction, o.bytes = cmp.Or(s.Bytes, o.bytes), cmp.Or(s.Direction, o.direction), 0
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
	for _, i := range p.byStart(func(o *origin) bool { return o.queue != UnknownQueue && (o.work != 0 || o.op == WaitQueue) }) {
		o := p.origins.At(int(i))
		if o.op != WaitQueue {
			last[o.queue] = o
			continue
		}
		if cause := last[o.queue]; cause != nil && cause.workEnd <= o.end {
			s := t.newSpan(model.CategoryLog, waitEnded, o.line)
			s.File, s.Track, s.Start, s.End, s.CorrelationID = p.names.Text(o.file), o.track, o.end, o.end, int64(cause.key)
			if t.Correlate && cause.key == 0 {
				s.CorrelationID = int64(cause.id)
			}
			t.b.AddFlow(model.Flow{From: cause.work, To: t.b.Add(s)})
			delete(last, o.queue)
		}
	}
}
