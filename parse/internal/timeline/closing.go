package timeline

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// A call becomes a span when its exit is found, is known to be lost, or never comes.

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
	if t.returns.Len() < maxTexts {
		t.returns.ID(name)
	}
}

func (t *Timeline) hasReturned(name string) bool { return t.returns.Has(name) }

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
	t.freeCalls.Put(c)
}

func (t *Timeline) callSpan(c *call, track model.TrackID, start, end model.Time, timing model.Timing) *model.Span {
	s := t.newSpan(c.category, lex.View(c.name), c.line)
	s.ID, s.Track, s.File, s.Start, s.End, s.Timing = c.id, track, c.file, start, end, timing
	s.Args, s.Kernel, s.CorrelationID = lex.View(c.args), c.kernel, c.correlation
	if op := c.op(); op != Other {
		if s.Bytes = c.effect.Bytes; op.submits() || op == WaitQueue || op == Execute {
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
	s.Extra = c.gpuArg()
	if s.Kernel == "" && c.op() == WaitEvents {
		s.Kernel = c.th.p.awaited(c.effect.Events)
	}
	t.b.Add(s)
}
