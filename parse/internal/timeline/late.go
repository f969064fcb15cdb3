package timeline

import (
	"time"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
)

// late holds the records that a profiler printed from its buffers, with both
// ends and in any order, until the run ends and they can be tied together.
type late struct {
	origins    chunked.List[origin]
	details    chunked.List[detail]
	byID       chunked.Index            // an origin's index, plus one
	others     chunked.List[model.Time] // when the other Counted calls began
	operations chunked.List[operation]
	dispatches chunked.Index // an operation's index, plus one
	names      *intern.Shelf
	extras     [][]model.Arg
	extraOf    chunked.Index // by an operation's index: one into extras, plus one
	file       string        // the latest, and its number in names
	fileID     uint32
	tracks     map[Place]trackID
	lastPlace  Place
	lastTrack  trackID
	hasIDs     [2]bool // by space: its calls carry ids
	hasOps     [2]bool // by space
	hasWaits   bool    // for a known queue
	twins      map[uint64]*twin
}

// An origin is a call that device work may point to.
type origin struct {
	id             model.SpanID
	start          model.Time
	earlier        uint32 // an origin with the same key, plus one
	detail         uint32 // an index into details
	op             Op
	direction      model.Direction
	blocking       bool
	layer          Layer
	counted, hasID bool
}

// A detail is the rest of an origin. Those that need none, such as a table's launches, share the first.
type detail struct {
	work               model.SpanID // the last that it caused
	end, workEnd       model.Time
	queue, key         uint64
	bytes, line        int64
	kernel, size, file uint32
	track              model.TrackID
}

func (l *late) detailOf(o *origin) *detail { return l.details.At(int(o.detail)) }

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
	if s == "" {
		return 0
	}
	return l.names.ID(s)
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
	t.openShelf(p)
	t.held += 128
	o := p.origins.Add()
	o.id, o.start, o.hasID = s.ID, s.Start, r.Key != 0
	o.op, o.direction, o.blocking, o.layer, o.counted = e.Op, e.Direction, e.Blocking, r.Layer, r.Flags&Counted != 0
	if o.counted || e.Queue != UnknownQueue || e.Bytes != 0 || e.Name != "" || e.Grid[0]|e.Workgroup[0] != 0 {
		o.detail = uint32(p.details.Len())
		d := p.details.Add()
		d.end, d.queue, d.key, d.bytes, d.line, d.track = s.End, e.Queue, r.Key, e.Bytes, r.Line, s.Track
		d.file, d.kernel, d.size = p.fileOf(t.file), p.intern(e.Name), t.sizeOf(p, &e.Grid, &e.Workgroup)
	}
	if p.hasWaits = p.hasWaits || e.Op == WaitQueue && e.Queue != UnknownQueue; r.Key != 0 {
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

// openShelf readies p to keep calls. Its first brings whole pages with it, which count as held.
func (t *Timeline) openShelf(p *process) {
	if p.names == nil {
		t.held += 16 << 10
		p.names = new(intern.Shelf)
		p.names.ID("")
		p.details.Add()
	}
}

// space separates the calls whose places are counted apart.
func space(l Layer) int { return index(l != LayerRuntime) }
