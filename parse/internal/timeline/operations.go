package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// An operation is device work that is in the trace as a draft, and waits for its call.
type operation struct {
	key       uint64
	draft     model.Draft
	origin    uint32 // plus one
	category  model.Category
	direction model.Direction
	layer     Layer

	fromZero, generic, untimed, merged bool
}

// spanOf loads an operation into the scratch span.
func (t *Timeline) spanOf(op *operation) *model.Span {
	t.b.Load(op.draft, &t.span)
	return &t.span
}

func (t *Timeline) timesOf(op *operation) (times interval) {
	_, times.start, times.end = t.b.Extent(op.draft)
	return times
}

type interval struct{ start, end model.Time }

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
	i := t.sameDispatch(p, r)
	if i < 0 {
		t.held += 32
		i = p.operations.Len()
		op := p.operations.Add()
		if op.draft = t.b.AddDraft(t.describe(p, op, r)); r.Dispatch != 0 {
			p.dispatches.Set(r.Dispatch, uint32(i+1))
		}
	} else if op := p.operations.At(i); !r.untimed && (op.untimed || r.Grid[1] != 0) {
		t.b.Replace(op.draft, t.describe(p, op, r))
	}
	if len(r.Extra) > 0 {
		t.addExtra(p, i, r.Extra)
	}
}

// describe gives op what r says, and returns its span.
func (t *Timeline) describe(p *process, op *operation, r *Operation) *model.Span {
	s := t.newSpan(r.Category, r.Name, r.Line)
	s.Track, s.Start, s.End = t.placeTrack(p, r.Place), r.Time, r.End
	s.Direction, s.Bytes, s.Stream, s.CorrelationID = r.Direction, r.Bytes, r.Stream, int64(r.Key)
	if r.untimed {
		s.Start, s.End, s.Timing = t.now.tick, t.now.tick, model.TimingOrder
	} else if r.Flags&Rounded != 0 {
		s.Timing = model.TimingBounded
	}
	if r.Grid[0]|r.Workgroup[0] != 0 {
		setSize(s, t.sizeText(&r.Grid, &r.Workgroup))
	}
	op.key, op.category, op.direction, op.layer = r.Key, r.Category, r.Direction, r.Layer
	op.fromZero, op.generic, op.untimed = r.Flags&FromZero != 0, r.Generic, r.untimed
	return s
}

// sameDispatch returns the index of an earlier operation that r is more of, or -1.
// A dispatch may have a row for each counter, and another in the kernel trace.
func (t *Timeline) sameDispatch(p *process, r *Operation) int {
	i := int(p.dispatches.Get(r.Dispatch)) - 1
	if i < 0 {
		return -1
	}
	first := p.operations.At(i)
	if s := t.spanOf(first); s.Name == r.Name && (first.untimed || r.untimed || s.Start == r.Time || s.File != t.file) {
		return i
	}
	return -1
}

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
