package timeline

import (
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// Calls that name no thread go on lanes. Several open at once are threads, not
// nesting, unless one is of a lower layer than the only one open.

const (
	// sweepAfter is how many records a call may stay open after a hole before its exit counts as lost.
	sweepAfter = 256
	// A call that is no wait stops making others of its name unsure once it has
	// outlived this many of them and this much time: it is stuck, or its exit is lost.
	stuckAfter = 8
	stuckFor   = 1e9
)

// laneFor returns the lane for an enter.
func (t *Timeline) laneFor(p *process, r *Record) *thread {
	for i := len(p.busy) - 1; i >= 0; i-- {
		if c := p.busy[i].top(); c.th.lane > 0 && (c.recording || c.flags&(Quiet|Optional) == Quiet|Optional || c.damaged() && t.now.tick-c.last.tick > sweepAfter*step) {
			t.loseExit(c)
		}
	}
	if len(p.busy) == 1 && p.busy[0].lane > 0 {
		if top := p.busy[0].top(); top.layer < r.Layer || top.layer == r.Layer && (r.Pairing == Nested || r.Flags&Inner != 0) {
			return top.th
		}
	}
	if len(p.lanes) == maxLanes && !slices.ContainsFunc(p.lanes, func(lane *thread) bool { return len(lane.stack) == 0 }) {
		last := p.lanes[maxLanes-1]
		for len(last.stack) > 0 {
			t.overflow(last.top())
		}
		last.overflowed = true // it was emptied by force, so the overflow goes on
	}
	return p.freeLane()
}

// matchLane finds the enter of an exit: by key, else by name and duration, else
// the latest of its name, which is unsure if there are several.
func (t *Timeline) matchLane(p *process, r *Record) *call {
	var few [8]*call
	candidates := few[:0]
	for _, th := range p.busy {
		for _, c := range slices.Backward(th.stack) {
			if th.lane > 0 && c.layer == r.Layer && c.key == r.Key && (r.Name == "" || string(c.name) == r.Name) {
				candidates = append(candidates, c)
				break
			}
		}
	}
	if len(candidates) == 0 {
		for _, th := range p.busy { // the name of a damaged exit may be that of an open call, spoilt
			if c := th.top(); r.Flags&NoResult != 0 && lex.At(r.Name, 0, lex.View(c.name[:min(len(c.name), 4)])) {
				c.flags |= Optional
			}
		}
		return nil
	}
	if r.Clock == lines.Live && r.Flags&HasDuration != 0 {
		return byDuration(candidates, r)
	}
	if len(p.lanes) > 1 && t.now.timed { // a call cannot return before it is made
		candidates = slices.DeleteFunc(candidates, func(c *call) bool { return c.start.time > t.now.time })
	}
	var latest *call
	for _, c := range candidates {
		if latest == nil || c.id > latest.id {
			latest = c
		}
	}
	if latest == nil {
		return nil
	}
	for _, c := range candidates {
		if c == latest {
			continue
		}
		c.outlived++
		c.uncertain = c.start.timed
		if c.op().waits() || c.outlived <= stuckAfter || t.now.time-c.start.time < stuckFor {
			latest.uncertain, latest.horizon = c.start.timed, min(latest.horizon, c.horizon)
		}
		if r.Name == "" && string(c.name) != string(latest.name) { // the exit does not say whose it is
			r.Args, r.Effect, r.Result = "", nil, ""
		}
	}
	if latest.start.timed && latest.damaged() {
		t.loseExit(latest)
		return nil
	}
	if latest.uncertain {
		p.deferWait(latest, r, len(candidates) == 1)
	}
	return latest
}

func byDuration(candidates []*call, r *Record) (found *call) {
	began := r.Time - r.Duration
	for _, c := range candidates {
		switch {
		case !c.confirmedBy(r) && !c.doubtful:
		case found == nil || found.start.time != began && c.start.time == began:
			found = c
		case c.start.time == found.start.time && string(c.args) != string(found.args):
			// Two calls began in one microsecond, and either may be this one.
			for _, twin := range [...]*call{found, c} {
				twin.args, twin.kernel, twin.shared = twin.args[:0], "", true
				twin.effect = Effect{Op: twin.effect.Op, Stream: twin.effect.Stream}
			}
		}
	}
	if found != nil {
		found.uncertain = false
	}
	return found
}

// A deferredWait is a wait whose exit may have been another's.
type deferredWait struct {
	name    string
	targets []target
	failed  bool
}

// deferWait keeps what an unsure wait would prove until all calls of its name
// have returned, which they have when last is set.
func (p *process) deferWait(c *call, exit *Record, last bool) {
	if !c.op().waits() {
		return
	}
	i := slices.IndexFunc(p.deferred, func(d deferredWait) bool { return d.name == lex.View(c.name) })
	if i < 0 {
		i, p.deferred = len(p.deferred), append(p.deferred, deferredWait{name: string(c.name)})
	}
	d := &p.deferred[i]
	if len(d.targets) > 4*maxLanes {
		d.targets = d.targets[len(d.targets)/2:]
	}
	d.targets = p.covered(d.targets, c)
	d.failed = d.failed || exit.Status != model.StatusOK || exit.Flags&NoResult != 0
	if c.hasEffect = false; last {
		if !d.failed {
			p.due = append(p.due, d.targets...)
			c.hasEffect, c.effect.Op = true, Other // apply proves them
		}
		p.deferred = slices.Delete(p.deferred, i, i+1)
	}
}

// OnlyCall returns the name of the call that a nameless exit belongs to, or "" if that is open to doubt.
func (t *Timeline) OnlyCall(r *Record) (name string) {
	for _, th := range t.processOf(r.PID).busy {
		if c := th.stack[0]; c.layer == r.Layer {
			if name != "" && name != string(c.name) {
				return ""
			}
			name = t.keep(lex.View(c.name))
		}
	}
	return name
}
