package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// late holds the records that a profiler printed from its buffers, with both
// ends and in any order, until the run ends and they can be tied together.
type late struct {
	origins      chunked.List[origin]
	byID         chunked.Index            // an origin's index, plus one
	others       chunked.List[model.Time] // when the other Counted calls began
	operations   chunked.List[operation]
	dispatches   chunked.Index // an operation's index, plus one
	names        *intern.Table
	extras       [][]model.Arg
	file         string // the latest, and its number in names
	fileID       uint32
	tracks       map[Place]trackID
	lastPlace    Place
	lastTrack    trackID
	hasIDs       [2]bool // by space: its calls carry ids
	hasDriverOps bool
	twins        map[uint64]*twin
}

// An origin is a call that device work may point to.
type origin struct {
	id, work            model.SpanID // work is the last that it caused
	start, end, workEnd model.Time
	key                 uint64
	queue               uint64
	bytes, line         int64
	kernel, size, file  uint32
	earlier             uint32 // an origin with the same key, plus one
	track               model.TrackID
	op                  Op
	direction           model.Direction
	blocking            bool
	layer               Layer
	counted             bool
}

// An operation is measured device work, waiting for its call.
type operation struct {
	start, end                model.Time
	key                       uint64
	bytes, line               int64
	name, file, stream, size  uint32
	extra                     uint32 // an index into extras, plus one
	origin                    uint32 // plus one
	track                     model.TrackID
	category                  model.Category
	direction                 model.Direction
	layer                     Layer
	rounded, fromZero, merged bool
	generic, untimed          bool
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

// longest is the greatest length that can be believed of a record that also
// spans most of its clock's range: one of its stamps has lost or gained a digit.
const longest = model.Time(24 * time.Hour)

// checkTimes reports whether a record's two ends can both be right.
func (t *Timeline) checkTimes(r *Record) bool {
	switch {
	case r.End < r.Time:
		t.Damage(model.DamageTime, r.Line, r.Name+" ends before it begins")
		r.Time = r.End
	case r.End-r.Time > longest && r.Time < r.End/2:
		t.Damage(model.DamageTime, r.Line, r.Name+" begins far from its end")
		r.Time = r.End
	default:
		return r.Flags&Doubted == 0
	}
	return false
}

func (l *late) intern(s string) uint32 {
	if l.names == nil {
		l.names = new(intern.Table)
		l.names.ID("")
	}
	if s == "" {
		return 0
	}
	id, _ := l.names.ID(s)
	return id
}

func (l *late) fileOf(name string) uint32 {
	if name != l.file {
		l.file, l.fileID = name, l.intern(name)
	}
	return l.fileID
}

// sizeOf returns the number of a sizeText, or 0 if neither is known.
func (t *Timeline) sizeOf(p *process, grid, workgroup *Dims) uint32 {
	if grid[0] == 0 && workgroup[0] == 0 {
		return 0
	}
	return p.intern(t.sizeText(grid, workgroup))
}

// Call takes a call or a range whose record has both ends.
func (t *Timeline) Call(r *Record, extra ...model.Arg) {
	sound := t.checkTimes(r)
	p, th := t.begin(&r.Source)
	if th == nil {
		th = p.unknownThread()
	}
	ticks := !t.now.timed
	s := t.newSpan(r.Category, r.Name, r.Line)
	s.Track, s.Start, s.End, s.Status, s.Extra = t.threadTrack(th, index(ticks)), r.Time, r.End, r.Status, extra
	s.Args, s.Result, s.CorrelationID = r.Args, r.Result, int64(r.Key)
	switch {
	case ticks:
		s.Start, s.End, s.Timing = t.now.tick, t.now.tick, model.TimingOrder
	case !sound || r.Flags&Rounded != 0:
		s.Timing = model.TimingBounded
	}
	e := r.Effect
	if len(p.twins) > 0 {
		e = t.joinTwin(p, s, r)
	}
	if r.Key != 0 {
		p.hasIDs[space(r.Layer)] = true
	}
	if e == nil {
		if t.b.Add(s); r.Flags&Counted != 0 {
			p.others.Append(r.Time)
		}
		return
	}
	if s.ID, s.Kernel, s.Bytes = t.b.NewID(), e.Name, e.Bytes; e.Op.submits() || e.Op == WaitQueue {
		s.Stream = t.streamName(e.Queue)
	}
	if t.Correlate && r.Key == 0 && e.Op.submits() {
		s.CorrelationID = int64(s.ID)
	}
	t.b.Add(s)
	t.hold(p, 128)
	o := p.origins.Add()
	o.id, o.start, o.end, o.key, o.queue, o.bytes, o.line, o.track = s.ID, s.Start, s.End, r.Key, e.Queue, e.Bytes, r.Line, s.Track
	o.file, o.kernel, o.size = p.fileOf(t.file), p.intern(e.Name), t.sizeOf(p, &e.Grid, &e.Workgroup)
	o.op, o.direction, o.blocking, o.layer, o.counted = e.Op, e.Direction, e.Blocking, r.Layer, r.Flags&Counted != 0
	if r.Key != 0 {
		o.earlier = p.byID.Set(r.Key, uint32(p.origins.Len()))
	}
	switch e.Op {
	case Allocate:
		t.allocate(p, r.Out, uint64(e.Bytes), !e.Host)
	case Free:
		t.free(p, e.Address, r.Line)
	default:
	}
}

// hold counts the memory of a record that p is about to keep. Its first brings whole pages with it.
func (t *Timeline) hold(p *process, bytes int64) {
	if t.held += bytes; p.origins.Len()+p.operations.Len() == 0 {
		t.held += 16 << 10
	}
}

// space separates the calls whose places are counted apart.
func space(l Layer) int { return index(l != LayerRuntime) }

// Operation takes a record of device work.
func (t *Timeline) Operation(r *Operation) {
	if r.untimed = r.Clock == lines.Untimed; !r.untimed && !t.checkTimes(&r.Record) {
		r.Flags |= Rounded
	}
	p, _ := t.begin(&r.Source)
	t.run.late, p.hasDriverOps = true, p.hasDriverOps || r.Layer == LayerDriver
	op := operation{
		start: r.Time, end: r.End, key: r.Key, bytes: r.Bytes, line: r.Line,
		name: p.intern(r.Name), file: p.fileOf(t.file), stream: p.intern(r.Stream), size: t.sizeOf(p, &r.Grid, &r.Workgroup),
		category: r.Category, direction: r.Direction, layer: r.Layer, generic: r.Generic, untimed: r.untimed,
		rounded: r.Flags&Rounded != 0, fromZero: r.Flags&FromZero != 0,
	}
	if r.untimed {
		op.start, op.end = t.now.tick, t.now.tick
	}
	// A dispatch may have a row for each counter, and another in the kernel trace.
	if i := p.dispatches.Get(r.Dispatch); i != 0 && r.Dispatch != 0 {
		if first := p.operations.At(int(i - 1)); first.name == op.name && (first.untimed || op.untimed || first.start == op.start || first.file != op.file) {
			if op.extra = first.extra; first.untimed && !op.untimed || !op.untimed && r.Grid[1] != 0 {
				op.track = t.placeTrack(p, r.Place)
				*first = op
			}
			t.addExtra(p, first, r.Extra)
			return
		}
	}
	op.track = t.placeTrack(p, r.Place)
	t.addExtra(p, &op, r.Extra)
	t.hold(p, 160)
	if p.operations.Append(op); r.Dispatch != 0 {
		p.dispatches.Set(r.Dispatch, uint32(p.operations.Len()))
	}
}

func (t *Timeline) addExtra(p *process, op *operation, extra []model.Arg) {
	if len(extra) == 0 {
		return
	}
	if op.extra == 0 {
		p.extras = append(p.extras, nil)
		op.extra = uint32(len(p.extras))
	}
	list := &p.extras[op.extra-1]
	*list = slices.Grow(*list, len(extra))
	for _, a := range extra {
		a.Name, a.Text = t.keep(a.Name), strings.Clone(a.Text)
		*list = append(*list, a)
	}
	t.held += 64 * int64(len(extra))
}
