package device

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/pair"
)

// A call is an open call with what it has to do with the device.
type call struct {
	*pair.Call
	thread  *thread
	horizon uint64    // the work that was submitted before it
	works   []workRef // what it has submitted

	workSeen bool // the work that it asked for has been seen
	shared   bool // a kernel was seen that may be its own or another call's
	captured bool // it goes into a graph and does not run
}

// Op returns what the call does to the device. c may be nil.
func (c *call) Op() format.Op {
	if c == nil {
		return format.Other
	}
	return c.Call.Op()
}

// capture marks a call as going into a graph. A runtime may print no exit for it.
func (c *call) capture() {
	c.captured = true
	c.Flags |= format.Quiet | format.Optional
}

func canSubmit(c *pair.Call) bool { return c.Op().Submits() }

// A thread is a host thread with what it is doing to the device.
type thread struct {
	*pair.Thread
	gpu     *currentGPU
	current workRef // what it is submitting

	args   []byte // of a kernel that has no name yet
	argsAt clock.At
}

// A currentGPU is the device that a thread's calls go to.
type currentGPU struct {
	number int
	known  bool // a call has shown it; otherwise it is taken to be 0
}

// A host keeps this package's state beside the calls and threads of package pair.
type host struct {
	threads  *pair.Threads
	byCall   []*call   // by pair.Call.Index
	byThread []*thread // by pair.Thread.Index
	laneGPU  currentGPU
}

// begin makes fresh state for a call, before which work up to horizon was submitted.
func (h *host) begin(opened *pair.Call, horizon uint64) *call {
	for len(h.byCall) <= opened.Index {
		h.byCall = append(h.byCall, new(call))
	}
	c := h.byCall[opened.Index]
	*c = call{Call: opened, thread: h.thread(opened.Thread), horizon: horizon, works: c.works[:0]}
	return c
}

// call returns the state of an open call, which may be nil.
func (h *host) call(open *pair.Call) *call {
	if open == nil {
		return nil
	}
	return h.byCall[open.Index]
}

func (h *host) thread(of *pair.Thread) *thread {
	for len(h.byThread) <= of.Index {
		h.byThread = append(h.byThread, nil)
	}
	th := h.byThread[of.Index]
	if th == nil {
		th = &thread{Thread: of, gpu: &h.laneGPU}
		if of.TID != 0 {
			th.gpu = new(currentGPU)
		}
		h.byThread[of.Index] = th
	}
	return th
}

// actor returns the thread to credit with a record. See [pair.Threads.Actor].
func (h *host) actor(named *pair.Thread, fits func(*pair.Call) bool) *thread {
	return h.thread(h.threads.Actor(named, fits))
}

// cause returns the innermost call on th that bears on the device, or else the innermost
// of all. After a hole it returns nil, since the open call may not be the present one.
func (h *host) cause(th *thread, at *clock.At) *call {
	top := h.call(th.Top())
	if top != nil && top.MayHaveEnded(at) {
		top.workSeen = true
		return nil
	}
	for _, open := range slices.Backward(th.Stack) {
		if open.HasEffect {
			return h.call(open)
		}
	}
	return top
}

// isInsideRuntime reports whether c is a lower layer's call, made while a runtime's call is open.
func (h *host) isInsideRuntime(c *call) bool {
	inRuntime := func(th *pair.Thread) bool { return th.Stack[0].Layer == format.LayerRuntime }
	return c.Layer > format.LayerRuntime && slices.ContainsFunc(h.threads.Busy(), inRuntime)
}

// maxHandles bounds each table of handles. Programs reuse far fewer.
const maxHandles = 1 << 19

// A table maps a runtime's handles to what they stand for. The zero value is empty.
type table[K ~uint64, V comparable] map[K]V

// set sets the value of a handle, after forgetting all others if there are too many.
func (t *table[K, V]) set(handle K, value V) {
	if *t == nil || len(*t) >= maxHandles {
		*t = table[K, V]{}
	}
	(*t)[handle] = value
}
