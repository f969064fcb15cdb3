package device

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
)

// lists holds the command lists of a process.
type lists struct {
	queues    *queues
	ledger    *ledger
	meter     *meter
	submitter *submitter

	byHandle table[uint64, *list]
	fresh    []*list // those that have commands and have not run, oldest first
}

// A list holds commands that run each time it is executed, and not before. A list that runs them at once is a queue.
type list struct {
	handle   uint64
	inOrder  bool
	hasRun   bool // since it was last empty
	commands []command
}

// A command is what one call appended to a list.
type command struct {
	effect   format.Effect
	calledAt interval
}

const (
	// maxRedrawn is the longest list whose every run is drawn command by command. A longer
	// one is drawn as a graph from its second run on, which keeps a trace in proportion to its log.
	maxRedrawn = 1 << 8
	// maxFresh bounds the lists that are remembered as not yet run.
	maxFresh = 1 << 8
)

func (ls *lists) add(handle uint64, inOrder bool) *list {
	ls.remove(handle)
	l := &list{handle: handle, inOrder: inOrder}
	ls.byHandle.set(handle, l)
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

// make takes the call that made the list with a handle, which is a clone if the call names another.
func (ls *lists) make(e *format.Effect, handle uint64) {
	if handle == 0 {
		return
	}
	original := ls.byHandle[e.Queue]
	l := ls.add(handle, e.InOrder)
	if original != nil {
		l.inOrder, l.commands, l.hasRun = original.inOrder, slices.Clip(original.commands), true
	}
}

// hasRoom reports whether a handle is that of a list which can take another command.
func (ls *lists) hasRoom(handle uint64) bool {
	l := ls.byHandle[handle]
	return l != nil && len(l.commands) < maxPending
}

// append keeps the work that the call c describes on its list.
func (ls *lists) append(c *call, at *clock.At) {
	l := ls.byHandle[c.Effect.Queue]
	if len(l.commands) == 0 {
		ls.fresh = append(ls.fresh[max(len(ls.fresh)-maxFresh, 0):], l)
	}
	effect := c.Effect
	effect.Events = slices.Clone(effect.Events)
	if effect.Op == format.Launch {
		c.Kernel = ls.submitter.kernelName(&effect)
		effect.Name = c.Kernel
	}
	l.commands = append(l.commands, command{effect, interval{c.Start.Time, at.Time}})
}

// execute submits the command lists that the call c runs, behind the events that it waits for.
// That is done as c begins, since c may not return before they have run.
func (ls *lists) execute(c *call, at *clock.At) {
	e := &c.Effect
	q := ls.queues.plain(c.thread, e.Queue)
	c.workSeen = true
	ls.ledger.waitForEvents(q, e.Events)
	switch l := ls.byHandle[e.List]; {
	case l != nil:
		ls.run(c, l, q, at)
	case e.List != 0:
		ls.adopt(c.thread, e.List, q)
	}
	if e.MoreLists > 0 {
		ls.runUnnamed(c, q, at)
	}
	if e.Event != 0 { // it stands for all that q has been given so far
		ls.ledger.events.set(e.Event, target{queue: q, upTo: ls.ledger.seq})
	}
}

// adopt takes the first run on q of a list that was made before the log began. Its handle has been
// taken for a queue's so far, and its commands for that queue's work, so q now waits for all of them.
func (ls *lists) adopt(th *thread, handle uint64, q *queue) {
	throughThisWait := ls.ledger.seq + 1
	ls.ledger.waitFor(q, target{queue: ls.queues.plain(th, handle), upTo: throughThisWait})
	ls.add(handle, false)
}

// executed takes the successful end of a call that executes lists.
func (ls *lists) executed(c *call, at *clock.At) {
	if !c.workSeen { // only its exit gave its arguments
		ls.execute(c, at)
	}
	for _, ref := range c.works {
		if w := ref.get(); w != nil {
			w.calledAt.end = at.Time
		}
	}
}

// runUnnamed is for a call that names only the first of its lists. If the lists that have
// not run are as many as the rest, they are the rest. Otherwise any of them may be, so
// each stays on a row of its own, where the end of q proves nothing about it.
func (ls *lists) runUnnamed(c *call, q *queue, at *clock.At) {
	fresh := slices.Clone(ls.fresh)
	for _, l := range fresh {
		if len(fresh) == c.Effect.MoreLists {
			ls.run(c, l, q, at)
		} else {
			ls.run(c, l, ls.queues.plain(c.thread, l.handle), at)
		}
	}
}

// run submits one run of l to q, on behalf of the call c.
func (ls *lists) run(c *call, l *list, q *queue, at *clock.At) {
	commands := l.commands
	if l.hasRun && len(commands) > maxRedrawn {
		commands = []command{{effect: format.Effect{Op: format.Graph}}}
	}
	l.hasRun = true
	ls.dropFresh(l)

	var previous target
	for i := range commands {
		e := &commands[i].effect
		w := ls.submitter.submit(c, e, q, at)
		w.listed, w.listedAt, w.loose = true, commands[i].calledAt, !l.inOrder
		if l.inOrder {
			w.deps = append(w.deps, previous)
		}
		previous = w.target()
		if e.Event != 0 {
			ls.ledger.events.set(e.Event, previous)
		}
		if e.Timed {
			ls.meter.expect(w, 0)
		}
	}
}
