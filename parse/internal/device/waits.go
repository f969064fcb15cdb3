package device

import (
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/pair"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// waits works out which work a call has waited for, and so proves finished.
type waits struct {
	canvas *store.Canvas
	queues *queues
	ledger *ledger

	postponed map[string]*unsureWaits // by the name of the call
	homes     table[uint64, home]     // by address
	targets   []target                // scratch
}

// unsureWaits is what some waits of one name would prove, where each exit may have been another's.
type unsureWaits struct {
	targets []target
	failed  bool
}

// A home is the GPU that was current when memory was allocated outside any pool.
type home struct {
	gpu  int
	made clock.Mark
}

// covered appends what the wait c covers.
func (ws *waits) covered(targets []target, c *call) []target {
	switch e := &c.Effect; {
	case e.Op == format.WaitEvents:
		return ws.ledger.appendEvents(targets, e.Events)
	case e.Op == format.WaitDevice && e.NamesDevice:
		return ws.queues.workOn(targets, e.Device, c.horizon)
	case e.Op == format.WaitDevice:
		return ws.queues.workOn(targets, c.thread.gpu.number, c.horizon)
	case e.Queue == format.UnknownQueue:
		return targets
	}
	q := ws.queues.ofCall(c)
	on := target{queue: q, upTo: c.horizon}
	if q.last.work.seq <= c.horizon {
		on.pointFrom(q.last)
		q.last = target{}
	}
	return append(targets, on)
}

// returned takes a successful wait. It draws an arrow from the work that it waited for to its end.
func (ws *waits) returned(c *call, ret *pair.Return, at *clock.At) {
	if ws.ledger.account.faulted || ws.ledger.mixed {
		return
	}
	if c.Op() == format.WaitDevice {
		ws.ledger.account.settle(at.Lost)
	}
	var ended model.SpanID
	ws.targets = ws.covered(ws.targets[:0], c)
	for i, on := range ws.targets {
		ws.ledger.prove(on, at)
		if on.id == 0 || hasArrow(ws.targets[:i], on.id) {
			continue
		}
		if ended == 0 {
			s := ws.canvas.Span(model.CategoryLog, label.WaitEnded, at.Position)
			s.CorrelationID = on.correlation
			ended = ws.canvas.AddInstant(s, ret.Track, clock.Moment{Tick: ret.End, Time: ret.End, Timed: c.Start.Timed})
		}
		ws.canvas.AddFlow(on.id, ended)
	}
	for _, event := range c.Effect.Events { // waiting again shows nothing new
		delete(ws.ledger.events, event)
	}
}

// hasArrow reports whether one of the last few targets has its arrow from a span. A call may list an event twice.
func hasArrow(targets []target, from model.SpanID) bool {
	const few = 8
	return slices.ContainsFunc(targets[max(len(targets)-few, 0):], func(t target) bool { return t.id == from })
}

// postpone takes a wait whose exit may have been another's. What it would prove
// holds only once all the waits of its name have returned, and none has failed.
func (ws *waits) postpone(c *call, ret *pair.Return, at *clock.At) {
	const maxTargets = 4 * pair.MaxLanes
	unsure := ws.postponed[c.Name()]
	if unsure == nil {
		if ws.postponed == nil {
			ws.postponed = map[string]*unsureWaits{}
		}
		unsure = new(unsureWaits)
		ws.postponed[ws.canvas.Keep(c.Name())] = unsure
	}
	if len(unsure.targets) > maxTargets {
		unsure.targets = unsure.targets[len(unsure.targets)/2:]
	}
	unsure.targets = ws.covered(unsure.targets, c)
	unsure.failed = unsure.failed || !succeeded(ret.Exit)
	c.HasEffect = false
	if !ret.LastOfName {
		return
	}
	delete(ws.postponed, c.Name())
	if unsure.failed {
		return
	}
	for _, on := range unsure.targets {
		ws.ledger.prove(on, at)
	}
}

// recordEvent makes the event of the call c stand for all that its queue has been given.
func (ws *waits) recordEvent(c *call) {
	e := &c.Effect
	if e.Queue == format.UnknownQueue {
		ws.ledger.events.set(e.Event, target{})
		return
	}
	q := ws.queues.ofCall(c)
	on := target{queue: q, upTo: c.horizon}
	if n := len(c.works); n > 0 {
		on.upTo = c.works[n-1].seq
	}
	if q.last.work.seq <= c.horizon { // no other thread has added to q meanwhile
		on.pointFrom(q.last)
		earlier, found := ws.queues.defaultWorkBefore(q, c.horizon)
		if found {
			ws.ledger.waitFor(q, earlier)
			on.upTo = ws.ledger.seq
		}
	}
	ws.ledger.events.set(e.Event, on)
}

// allocated takes the call c, which has just allocated the memory at an address.
// A free waits only for memory that has a home, so the log must show its allocation.
func (ws *waits) allocated(c *call, address uint64, at *clock.At) {
	hasHome := c.Effect.Stream && !c.Effect.Pooled && address != 0
	if !hasHome {
		delete(ws.homes, address)
		return
	}
	ws.homes.set(address, home{c.thread.gpu.number, at.Mark()})
}

// freed ends the work that the call c waited for before it freed memory.
func (ws *waits) freed(c *call, at *clock.At) {
	e := &c.Effect
	from, known := ws.homes[e.Address]
	if !known || !from.made.Precedes(&c.Start) { // a later allocation at the same address is another thread's
		return
	}
	delete(ws.homes, e.Address)
	switch {
	case !e.Blocking:
	case e.Queue == format.DefaultQueue:
		ws.ledger.prove(target{queue: ws.queues.byKey[defaultKey(from.gpu)], upTo: c.horizon}, at)
	default:
		ws.ledger.account.settle(at.Lost)
		ws.targets = ws.queues.workOn(ws.targets[:0], from.gpu, c.horizon)
		for _, on := range ws.targets {
			ws.ledger.prove(on, at)
		}
	}
}
