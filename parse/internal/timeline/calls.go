package timeline

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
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
	var c *call
	if n := len(t.freeCalls); n > 0 {
		c, t.freeCalls = t.freeCalls[n-1], t.freeCalls[:n-1]
	} else {
		c = new(call)
	}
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
	if p := c.th.p; len(p.capturing) > 0 && slices.Contains(p.capturing, e.Queue) && e.Op != EndCapture {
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
	if th == nil {
		if th = p.actor(nil, nil); th.lane == 0 || r.Flags&Helper == 0 && th.top().layer >= r.Layer {
			th = p.freeLane()
		}
	}
	c, timing := t.newCall(th, r), model.TimingBounded
	c.made = c.start.timed // what it submitted has been seen without it, or is unknown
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

func (t *Timeline) pop(c *call) {
	th := c.th
	if n := len(th.stack) - 1; th.stack[n] == c {
		th.stack = th.stack[:n]
	} else {
		th.stack = slices.DeleteFunc(th.stack, func(other *call) bool { return other == c })
	}
	if len(th.stack) > 0 {
		return
	}
	if th.overflowed = false; th.event.open {
		now := t.now
		t.now = c.last
		t.closeWait(th, &th.event, model.TimingBounded)
		t.now = now
	}
	if len(th.args) > 0 {
		t.flushArgs(th)
	}
	if th.current = (workRef{}); th.busyAt != 0 {
		busy := th.p.busy
		moved := busy[len(busy)-1]
		busy[th.busyAt-1], moved.busyAt = moved, th.busyAt
		th.p.busy, th.busyAt = busy[:len(busy)-1], 0
	}
}

// loseExit ends a call at its last line, because its exit is not in the log.
// That is damage only for a call that this log has shown to print one.
func (t *Timeline) loseExit(c *call) {
	if c.flags&Quiet == 0 && !c.damaged() && t.hasReturned(lex.View(c.name)) {
		t.Damage(model.DamageLostExit, c.line, string(c.name)+" ( "+string(c.args)+" )")
	}
	t.pop(c)
	t.emit(c, nil, c.last, model.TimingBounded)
}

func (t *Timeline) sawReturn(name string) {
	hash := intern.Hash(name)
	t.returns[hash>>56] = hash
}

func (t *Timeline) hasReturned(name string) bool {
	hash := intern.Hash(name)
	return t.returns[hash>>56] == hash
}

// excuse keeps the calls whose exit may be in a fragment from looking hung.
func (t *Timeline) excuse(line int64, fragment string) {
	for _, p := range t.w.list[:min(len(t.w.list), maxLanes)] {
		for _, th := range p.busy[:min(len(p.busy), maxLanes)] {
			if c := th.top(); c.line < line && strings.Contains(fragment, lex.View(c.name)) {
				c.flags |= Optional
			}
		}
	}
}

// overflow ends a call because too many are open. That is reported once until its thread has left them all.
func (t *Timeline) overflow(c *call) {
	if !c.th.overflowed {
		c.th.overflowed = true
		t.Damage(model.DamageOverflow, c.line, string(c.name))
	}
	c.flags |= Quiet
	t.loseExit(c)
}

// emit adds the span of a call that ends at end, with its exit if it has one, and recycles it.
func (t *Timeline) emit(c *call, exit *Record, end moment, timing model.Timing) {
	ticks := !c.start.timed
	start, stop := c.start.on(ticks), max(end.on(ticks), c.start.on(ticks))
	which := index(ticks)
	switch {
	case ticks && exit != nil && exit.Flags&HasDuration != 0:
		timing, stop = model.TimingDuration, start+exit.Duration
		t.run.tick = max(t.run.tick, stop)
		t.now.tick = t.run.tick
		c.th.p.last.tick = t.run.tick
	case ticks:
		timing = model.TimingOrder
	case timing == model.TimingOrder:
		which = trackUncertain
	}
	track := t.threadTrack(c.th, which)
	if exit != nil && exit.Effect != nil {
		t.setEffect(c, exit.Effect)
	}
	if c.hasEffect && exit != nil {
		t.apply(c, exit, track, stop)
	}
	s := t.callSpan(c, track, start, stop, timing)
	if exit != nil {
		s.Result, s.Outputs, s.Status = exit.Result, exit.Outputs, exit.Status
		switch {
		case exit.Args != "":
			s.Args = exit.Args
		case c.uncertain && s.Status == model.StatusOK: // the arguments or the result may be another call's
			s.Result, s.Outputs = "", ""
		case c.uncertain:
			s.Args, s.Stream, s.Bytes = "", "", 0
		}
	}
	if p := c.th.p; len(p.probes.failed) > 0 || s.Status == model.StatusFailed && c.flags&Probe != 0 {
		t.probe(p, s, c.flags&Probe != 0)
	} else {
		t.b.Add(s)
	}
	t.freeCalls = append(t.freeCalls, c)
}

func (t *Timeline) callSpan(c *call, track model.TrackID, start, end model.Time, timing model.Timing) *model.Span {
	s := t.newSpan(c.category, lex.View(c.name), c.line)
	s.ID, s.Track, s.File, s.Start, s.End, s.Timing = c.id, track, c.file, start, end, timing
	s.Args, s.Kernel, s.CorrelationID = lex.View(c.args), c.kernel, c.correlation
	if op := c.op(); op != Other {
		if s.Bytes = c.effect.Bytes; op.submits() || op == WaitQueue {
			s.Stream = t.streamName(c.effect.Queue)
		}
	}
	return s
}

// finishCalls closes the calls that are open when the log ends.
func (t *Timeline) finishCalls(p *process) {
	t.now = p.last
	for _, th := range p.order {
		var open *call
		for _, c := range slices.Backward(slices.Clone(th.stack)) {
			if c.flags&Optional != 0 || p.w.lostBefore-c.lost >= lines.Many && p.w.lostBefore > c.lost {
				c.flags |= Quiet
				t.loseExit(c)
				continue
			}
			open = c
			t.unfinished(c, t.threadTrack(th, index(!c.start.timed)))
		}
		t.finishWaits(th, open != nil)
		t.flushArgs(th)
	}
	t.finishRanges(p)
	t.releaseProbes(p, model.StatusFailed)
}

func (t *Timeline) unfinished(c *call, track model.TrackID) {
	s := t.callSpan(c, track, c.start.on(!c.start.timed), model.NoEnd, model.TimingBounded)
	if s.Status, s.Text = model.StatusUnfinished, lex.View(c.note); !c.start.timed {
		s.Timing = model.TimingOrder
	}
	if s.Kernel == "" && c.op() == WaitEvents {
		s.Kernel = c.th.p.awaited(c.effect.Events)
	}
	t.b.Add(s)
}
