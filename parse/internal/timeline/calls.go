package timeline

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// A call is an enter that has no exit yet.
type call struct {
	callState
	name, args, note []byte // note is its last inner message
	events           []uint64
	works            []workRef // what it has submitted
	effect           Effect    // if hasEffect
}

type callState struct {
	id          model.SpanID
	th          *thread
	file        string
	line        int64
	key         uint64
	start, last moment
	lost        uint64 // the writer's count at the enter
	horizon     uint64 // the device work submitted before it
	kernel      string
	correlation int64
	outlived    int // exits of its name that went to other calls

	category  model.Category
	pairing   Pairing
	layer     Layer
	flags     Flags
	hasEffect bool
	doubtful  bool // its start is a neighbour's time
	suspect   bool // another call's exit came while it was open
	uncertain bool // its exit may have gone to another call of its name
	recording bool // it goes into a graph and does not run
	shared    bool // a kernel was seen that may be its own
	made      bool // its device work has been seen
}

const (
	maxDepth = 1 << 10 // calls open on one thread
	maxLanes = 1 << 8  // calls open at once where the log names no threads
	maxKeyed = 1 << 16 // ranges open at once
)

func (c *call) op() Op {
	if c == nil || !c.hasEffect {
		return Other
	}
	return c.effect.Op
}

// damaged reports whether enough may be missing to hide c's exit and another's enter.
func (c *call) damaged() bool { return c.th.p.w.lost-c.lost >= lines.Many }

func (t *Timeline) newCall(th *thread, r *Record) *call {
	c := t.freeCalls.Get()
	c.callState = callState{}
	c.id, c.th, c.file, c.line, c.key = t.b.NewID(), th, t.file, r.Line, r.Key
	c.start, c.last, c.lost, c.horizon = t.now, t.now, t.w.lost, t.seq
	c.category, c.pairing, c.layer, c.flags, c.doubtful = r.Category, r.Pairing, r.Layer, r.Flags, r.Clock == lines.Doubtful
	c.name, c.args = append(c.name[:0], r.Name...), append(c.args[:0], r.Args...)
	c.note, c.works = c.note[:0], c.works[:0]
	if r.Effect != nil {
		t.setEffect(c, r.Effect)
	}
	return c
}

func (t *Timeline) setEffect(c *call, e *Effect) {
	c.events = append(c.events[:0], e.Events...)
	c.effect, c.hasEffect = *e, true
	c.effect.Events, c.effect.Name = c.events, t.keep(e.Name)
	if !c.th.p.captures.active() {
		return
	}
	if _, captured := c.th.p.captures.originOf(e); captured {
		c.th.p.captures.follow(e, 0) // now, since its exit may not be printed
		c.recording = true
		c.flags |= Quiet | Optional
	}
}

// Enter opens a call or a range.
func (t *Timeline) Enter(r *Record) {
	p, th := t.begin(&r.Source)
	switch {
	case r.Pairing == Keyed:
		t.openRange(p, th, r)
		return
	case th == nil:
		th = t.laneFor(p, r)
	case r.Pairing != Nested && r.Flags&Inner == 0:
		for c := th.top(); c != nil && c.pairing == Flat && c.layer == r.Layer; c = th.top() {
			t.loseExit(c)
		}
	}
	if len(th.stack) >= maxDepth {
		t.overflow(th.stack[len(th.stack)-1])
	}
	t.inside(th, "")
	c := t.newCall(th, r)
	p.lastEnter = t.seq
	if c.op() == Execute && !c.recording && !c.isInsideRuntime() {
		t.execute(c)
	}
	if r.Stale {
		c.flags |= Optional
	}
	if r.Pairing == EnterOnly {
		t.emit(c, nil, t.now, model.TimingBounded)
		return
	}
	if th.stack = append(th.stack, c); th.busyAt == 0 && r.Clock != lines.Late {
		p.busy = append(p.busy, th)
		th.busyAt = len(p.busy)
	}
}

// inside notes a line within the call that th is in.
func (t *Timeline) inside(th *thread, note string) {
	if c := th.top(); c != nil && !c.damaged() {
		if c.last = t.now; note != "" {
			c.note = append(c.note[:0], note...)
		}
	}
}

// Amend gives an open call with the key r.Key the arguments that followed its first line.
func (t *Timeline) Amend(r *Record) {
	for _, th := range t.processOf(r.PID).busy {
		for _, c := range th.stack {
			if c.key == r.Key && c.layer == r.Layer {
				if c.args = append(c.args[:0], r.Args...); r.Effect != nil {
					t.setEffect(c, r.Effect)
				}
			}
		}
	}
}

// Exit closes a call or a range. One that matches no enter makes a span of its own.
func (t *Timeline) Exit(r *Record) {
	p, th := t.begin(&r.Source)
	if r.Category == model.CategoryAPI {
		t.sawReturn(r.Name)
	}
	var c *call
	switch {
	case r.Pairing == Keyed:
		t.closeRange(p, th, r)
		return
	case r.Flags&Alone != 0:
	case th == nil:
		c = t.matchLane(p, r)
	default:
		c = t.matchThread(th, r)
	}
	if c == nil {
		t.lone(p, th, r)
		return
	}
	timing := model.TimingMeasured
	switch {
	case c.start.timed && r.Flags&HasDuration != 0 && r.Clock == lines.Doubtful && !c.doubtful:
		t.now.time = c.start.time + r.Duration
	case c.doubtful && r.Flags&HasDuration != 0 && r.Clock == lines.Live && r.Duration <= r.Time:
		c.start.time = r.Time - r.Duration
	case c.doubtful || r.Clock == lines.Doubtful:
		timing = model.TimingBounded
	case t.now.timed && t.now.time < c.start.time:
		t.Damage(model.DamageTime, r.Line, r.Name+" ends before it begins")
		timing = model.TimingBounded
	case t.now.timed && r.Flags&HasDuration != 0:
		if !c.confirmedBy(r) {
			t.Damage(model.DamageTime, r.Line, "the duration of "+r.Name+" disagrees with its stamps")
			timing = model.TimingBounded
		}
	case c.uncertain:
		timing = model.TimingOrder
	case c.suspect:
		timing = model.TimingBounded
	}
	t.pop(c)
	t.inside(c.th, "")
	t.emit(c, r, t.now, timing)
}

// tolerance is how far a printed duration may be from the difference of two stamps.
const tolerance = 1000

func (c *call) confirmedBy(r *Record) bool {
	off := r.Time - r.Duration - c.start.time
	return r.Flags&HasDuration != 0 && c.start.timed && -tolerance <= off && off <= tolerance
}

// matchThread finds the enter of an exit on a known thread, and closes what that shows to be lost.
func (t *Timeline) matchThread(th *thread, r *Record) *call {
	for i := len(th.stack) - 1; i >= 0; i-- {
		c := th.stack[i]
		if c.category != r.Category || r.Name != "" && string(c.name) != r.Name {
			continue
		}
		for th.top() != c {
			t.loseExit(th.top())
		}
		later := r.Flags&HasDuration != 0 && c.start.timed && !c.doubtful && r.Clock == lines.Live && r.Time-r.Duration > c.last.time+tolerance
		if later || c.start.timed && c.damaged() && !c.confirmedBy(r) {
			t.loseExit(c)
			return nil
		}
		return c
	}
	if c := th.top(); c != nil && r.Flags&Helper == 0 && c.pairing == Flat {
		if r.Flags&HasDuration != 0 && r.Time-r.Duration > c.last.time {
			t.loseExit(c)
		} else {
			c.suspect = true
		}
	}
	return nil
}

// lone makes a span of an exit that has no enter.
func (t *Timeline) lone(p *process, th *thread, r *Record) {
	if r.Category == model.CategoryMarker {
		t.message(p, th, &Record{Source: r.Source, Category: model.CategoryLog, Name: "end of a range that began earlier"})
		return
	}
	var orphan *work
	if r.Flags&Helper == 0 {
		orphan = p.takeOrphan(th)
	}
	if th == nil {
		if th = p.actor(nil, nil); th.lane == 0 || r.Flags&Helper == 0 && th.top().layer >= r.Layer {
			th = p.freeLane()
		}
	}
	c, timing := t.newCall(th, r), model.TimingBounded
	c.made = c.start.timed // what it submitted has been seen without it, or is unknown
	if orphan != nil && r.Status == model.StatusFailed && r.Flags&Submits != 0 {
		t.cancelOrphan(c, orphan)
	}
	switch {
	case r.Flags&HasDuration == 0:
		if !c.start.timed && r.Args != "" { // a whole call in one line
			t.run.tick += step
			t.now.tick += step
		}
	case !c.start.timed:
		c.start.tick = t.now.tick
	case r.Clock == lines.Live && r.Duration <= r.Time:
		c.start.time, timing = r.Time-r.Duration, model.TimingMeasured
	}
	if r.Name == "" {
		c.name = append(c.name, "unknown call"...)
	}
	t.emit(c, r, t.now, timing)
}
