package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// An operation is measured device work, waiting for its call.
type operation struct {
	start, end  model.Time
	key         uint64
	bytes, line int64
	name, size  uint32
	kind        uint32 // an index into kinds
	origin      uint32 // plus one
}

// A kind is what an operation has in common with many others.
type kind struct {
	file, stream uint32
	track        model.TrackID
	category     model.Category
	direction    model.Direction
	layer        Layer

	rounded, fromZero, generic, untimed, merged bool
}

func (l *late) kindOf(op *operation) *kind { return &l.kinds[op.kind] }

func (l *late) number(k kind) uint32 {
	if len(l.kinds) > 0 && l.kinds[l.lastKind] == k {
		return l.lastKind
	}
	n, known := l.kindNumbers[k]
	if !known {
		if n = uint32(len(l.kinds)); n == 0 {
			l.kindNumbers = map[kind]uint32{}
		}
		l.kinds, l.kindNumbers[k] = append(l.kinds, k), n
	}
	l.lastKind = n
	return n
}

// A Place is the device queue that an Operation ran on. -1 means unknown.
type Place struct {
	Device, Queue int64
	What          string // a constant that stands in for the queue, such as "HSA copies"
	IsAgent       bool   // Device counts CPUs too
	untimed       bool
}

// An Operation is a record of device work. It has real times unless its Clock is lines.Untimed.
type Operation struct {
	Record
	Place
	Direction       model.Direction
	Generic         bool   // Name is the operation's, not a kernel's
	Dispatch        uint64 // joins the records of one dispatch, plus one; 0 if none
	Bytes           int64
	Stream          string
	Grid, Workgroup Dims
	Extra           []model.Arg
}

// Operation takes a record of device work.
func (t *Timeline) Operation(r *Operation) {
	if r.untimed = r.Clock == lines.Untimed; !r.untimed && !t.checkTimes(&r.Record) {
		r.Flags |= Rounded
	}
	p, _ := t.begin(&r.Source)
	t.run.late, p.hasOps[space(r.Layer)] = true, true
	t.openShelves(p)
	k := kind{file: p.fileOf(t.file), stream: p.intern(r.Stream), category: r.Category, direction: r.Direction, layer: r.Layer}
	k.rounded, k.fromZero, k.generic, k.untimed = r.Flags&Rounded != 0, r.Flags&FromZero != 0, r.Generic, r.untimed
	i := p.sameDispatch(r, k.file)
	isNew := i < 0
	if isNew {
		t.held += 160
		i = p.operations.Len()
		if p.operations.Add().name = p.operationNames.ID(r.Name); r.Dispatch != 0 {
			p.dispatches.Set(r.Dispatch, uint32(i+1))
		}
	}
	if op := p.operations.At(i); isNew || !r.untimed && (p.kindOf(op).untimed || r.Grid[1] != 0) {
		k.track = t.placeTrack(p, r.Place)
		op.start, op.end, op.key, op.bytes, op.line = r.Time, r.End, r.Key, r.Bytes, r.Line
		if op.size, op.kind = t.sizeOf(p, &r.Grid, &r.Workgroup), p.number(k); r.untimed {
			op.start, op.end = t.now.tick, t.now.tick
		}
	}
	if len(r.Extra) > 0 {
		t.addExtra(p, i, r.Extra)
	}
}

// sameDispatch returns the index of an earlier operation that r is more of, or -1.
// A dispatch may have a row for each counter, and another in the kernel trace.
func (l *late) sameDispatch(r *Operation, file uint32) int {
	i := int(l.dispatches.Get(r.Dispatch)) - 1
	if i < 0 {
		return -1
	}
	first := l.operations.At(i)
	if k := l.kindOf(first); l.nameOf(first) == r.Name && (k.untimed || r.untimed || first.start == r.Time || k.file != file) {
		return i
	}
	return -1
}

func (l *late) nameOf(op *operation) string { return l.operationNames.Text(op.name) }

// addExtra adds values to the ith operation.
func (t *Timeline) addExtra(p *process, i int, extra []model.Arg) {
	n := p.extraOf.Get(uint64(i))
	if n == 0 {
		p.extras = append(p.extras, nil)
		n = uint32(len(p.extras))
		p.extraOf.Set(uint64(i), n)
	}
	list := &p.extras[n-1]
	*list = slices.Grow(*list, len(extra))
	for _, a := range extra {
		a.Name, a.Text = t.keep(a.Name), strings.Clone(a.Text)
		*list = append(*list, a)
	}
	t.held += 64 * int64(len(extra))
}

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
