package device

import (
	"maps"

	"github.com/tracemend/tracemend/parse/format"
)

// captures knows which queues record their work into a graph instead of running it.
//
// A capture begins on one queue, its origin. Another queue joins it by waiting for
// an event that was recorded inside it, and all leave it when the origin does.
type captures struct {
	queues map[uint64]uint64     // the origin of each queue's capture
	events table[uint64, uint64] // the origin of the capture that each event was recorded in
}

// maxCaptured bounds the queues that capture at once, and so the cost of ending a capture.
const maxCaptured = 1 << 8

func (cs *captures) active() bool { return len(cs.queues) > 0 }

func (cs *captures) begin(origin uint64) {
	if origin != format.UnknownQueue {
		cs.add(origin, origin)
	}
}

func (cs *captures) add(queue, origin uint64) {
	if cs.queues == nil || len(cs.queues) >= maxCaptured {
		cs.queues = map[uint64]uint64{}
	}
	cs.queues[queue] = origin
}

func (cs *captures) end(origin uint64) {
	maps.DeleteFunc(cs.queues, func(_, of uint64) bool { return of == origin })
	if !cs.active() {
		cs.events = nil
	}
}

// check marks a call that goes into a capture.
func (cs *captures) check(c *call) {
	if !cs.active() || !c.HasEffect {
		return
	}
	_, captured := cs.originOf(&c.Effect)
	if captured {
		c.capture()
	}
}

// originOf returns the capture that a call goes into, if any.
func (cs *captures) originOf(e *format.Effect) (origin uint64, captured bool) {
	if e.Op == format.EndCapture || e.Queue == format.UnknownQueue {
		return 0, false
	}
	origin, captured = cs.queues[e.Queue]
	if captured {
		return origin, true
	}
	for _, event := range e.Events {
		origin = cs.events[event]
		if origin != format.UnknownQueue && cs.queues[origin] == origin {
			return origin, true
		}
	}
	return 0, false
}

// follow takes a successful call, with the handle that it returned, if any.
func (cs *captures) follow(e *format.Effect, out uint64) {
	if !cs.active() {
		return
	}
	event := e.Event
	if e.Op.Submits() {
		event = max(event, out)
	}
	origin, captured := cs.originOf(e)
	if !captured {
		delete(cs.events, event)
		return
	}
	cs.add(e.Queue, origin)
	if event != 0 {
		cs.events.set(event, origin)
	}
}
