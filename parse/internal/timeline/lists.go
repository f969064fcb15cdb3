package timeline

import (
	"slices"

	"github.com/tracemend/tracemend/model"
)

// A list holds commands that run each time it is executed, and not before.
// Level Zero's regular command lists are such. Its immediate ones are queues.
type list struct {
	handle   uint64
	inOrder  bool
	hasRun   bool // since it was last empty
	commands []listed
}

// A listed command is what one call appended to a list.
type listed struct {
	effect   Effect
	appended interval // the times of that call
}

// lists is the lists of a process.
type lists struct {
	byHandle map[uint64]*list
	fresh    []*list // those that have commands and have not run, oldest first
}

// maxRedrawn is the longest list whose every run is drawn command by command. A longer
// one is drawn as a graph from its second run on, which keeps a trace in proportion to its log.
const maxRedrawn = 1 << 8

func (ls *lists) add(handle uint64, inOrder bool) *list {
	ls.remove(handle)
	l := &list{handle: handle, inOrder: inOrder}
	remember(&ls.byHandle, handle, l)
	return l
}

func (ls *lists) remove(handle uint64) {
	ls.reset(handle)
	delete(ls.byHandle, handle)
}

func (ls *lists) reset(handle uint64) {
	l := ls.byHandle[handle]
	if l != nil {
		ls.dropFresh(l)
		l.commands, l.hasRun = nil, false
	}
}

func (ls *lists) dropFresh(l *list) {
	ls.fresh = slices.DeleteFunc(ls.fresh, func(other *list) bool { return other == l })
}

// makeList takes the call that made the list out, which is a clone if the call names another.
func (ls *lists) makeList(e *Effect, out uint64) {
	original := ls.byHandle[e.Queue]
	l := ls.add(out, e.InOrder)
	if original != nil {
		l.inOrder, l.commands, l.hasRun = original.inOrder, slices.Clip(original.commands), true
	}
}

// appendToList keeps the work that the call c describes, and reports whether it did.
// It does if c's queue is a list that has room.
func (t *Timeline) appendToList(c *call) bool {
	ls := &c.th.p.lists
	l := ls.byHandle[c.effect.Queue]
	if l == nil || len(l.commands) >= maxPending {
		return false
	}
	if len(l.commands) == 0 {
		ls.fresh = append(ls.fresh[max(len(ls.fresh)-maxLanes, 0):], l)
	}
	command := listed{c.effect, interval{c.start.time, t.now.time}}
	command.effect.Events = slices.Clone(c.effect.Events)
	if command.effect.Op == Launch {
		c.kernel = c.th.p.kernelName(&c.effect)
		command.effect.Name = c.kernel
	}
	l.commands = append(l.commands, command)
	return true
}

// execute submits the lists of the call c. That is done as c begins, since it may wait for them.
func (t *Timeline) execute(c *call) {
	p, e := c.th.p, &c.effect
	q := c.th.queueOf(e.Queue, false)
	c.made = true
	t.queueWaits(q, e.Events)
	l := p.lists.byHandle[e.List]
	if l != nil {
		t.runList(c, l, q)
	} else if e.List != 0 {
		// It was made before the log began, so its commands were taken for a queue's.
		t.seq++
		q.waitFor(t.seq, target{q: c.th.queueOf(e.List, false), upTo: t.seq})
		p.lists.add(e.List, false)
	}
	if e.MoreLists > 0 {
		t.runUnnamedLists(c, q)
	}
	if e.Event != 0 {
		remember(&p.events, e.Event, target{q: q, upTo: t.seq})
	}
}

// runUnnamedLists is for a call that names only the first of its lists. If the lists that have
// not run are as many as the rest, they are the rest. Otherwise any of them may be, so
// each stays on a row of its own, where the end of q proves nothing about it.
func (t *Timeline) runUnnamedLists(c *call, q *queue) {
	fresh := slices.Clone(c.th.p.lists.fresh)
	for _, l := range fresh {
		if len(fresh) == c.effect.MoreLists {
			t.runList(c, l, q)
		} else {
			t.runList(c, l, c.th.queueOf(l.handle, false))
		}
	}
}

// runList submits one run of l to q, on behalf of the call c.
func (t *Timeline) runList(c *call, l *list, q *queue) {
	p, commands := q.p, l.commands
	if l.hasRun && len(commands) > maxRedrawn {
		commands = []listed{{effect: Effect{Op: Graph}}}
	}
	l.hasRun = true
	p.lists.dropFresh(l)

	own := c.effect
	var previous target
	for i := range commands {
		c.effect = commands[i].effect
		w := t.submitFor(c, q)
		w.listed, w.appended, w.loose = true, commands[i].appended, !l.inOrder
		if l.inOrder {
			w.deps = append(w.deps, previous)
		}
		previous = w.target()
		if c.effect.Event != 0 {
			remember(&p.events, c.effect.Event, previous)
		}
		if c.effect.Timed {
			t.expect(w, 0)
		}
	}
	c.effect, c.kernel = own, ""
}

// isRunOf reports whether w is a run of the listed command that a device's times are for.
// Tracers say that it was queued when it was appended, or when its list was executed.
func (w *work) isRunOf(times *Times) bool {
	if !w.listed || !w.start.timed || w.signals <= 0 || w.category != times.Category {
		return false
	}
	if w.appended.start <= times.Queued && times.Queued <= w.appended.end {
		return true
	}
	sameName := w.category != model.CategoryKernel || !w.named || w.name == times.Name
	return sameName && w.callStart <= times.Queued && times.Queued <= w.callEnd
}
