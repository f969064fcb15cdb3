// Package device follows the work that one process gives its GPUs, in logs that say
// when work was submitted and seldom when it ran.
//
// It takes the effects of calls and the records of a submission's steps. It gives the
// spans of kernels, copies and barriers, and the arrows to and from them. It owns the
// process's queues and events, and the work that is not yet proved finished.
package device

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/memory"
	"github.com/tracemend/tracemend/parse/internal/pair"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A Device is all the GPUs of one process. It hands each call and record to the part that it concerns.
type Device struct {
	canvas *store.Canvas
	heap   *memory.Heap

	host      host
	queues    queues
	ledger    ledger
	meter     meter
	submitter submitter
	steps     steps
	lists     lists
	waits     waits
	captures  captures
}

// New returns the GPUs of a process that has the given threads and memory.
func New(canvas *store.Canvas, threads *pair.Threads, heap *memory.Heap) *Device {
	d := &Device{canvas: canvas, heap: heap}
	d.host = host{threads: threads}
	d.ledger = ledger{canvas: canvas, queues: &d.queues, backlog: backlog{canvas: canvas}}
	d.meter = meter{ledger: &d.ledger}
	d.submitter = submitter{host: &d.host, queues: &d.queues, ledger: &d.ledger, meter: &d.meter, heap: heap}
	d.steps = steps{canvas: canvas, host: &d.host, queues: &d.queues, ledger: &d.ledger, meter: &d.meter, submitter: &d.submitter}
	d.lists = lists{queues: &d.queues, ledger: &d.ledger, meter: &d.meter, submitter: &d.submitter}
	d.waits = waits{canvas: canvas, queues: &d.queues, ledger: &d.ledger}
	return d
}

// Enter takes a call that has just been opened.
func (d *Device) Enter(opened *pair.Call, at *clock.At) {
	c := d.host.begin(opened, d.ledger.seq)
	d.captures.check(c)
	d.steps.sawEnter()
	if c.Op() == format.Execute && !c.captured && !d.host.isInsideRuntime(c) {
		d.lists.execute(c, at)
	}
}

// Exit applies what a call did, now that it has returned. named is the thread that its exit names, or nil.
func (d *Device) Exit(ret *pair.Return, named *pair.Thread, at *clock.At) {
	c, exit := d.returning(ret, named, at), ret.Exit
	// A wait proves that work has finished, but not yet if this may be the exit of another thread's wait.
	if c.Unsure && c.Op().Waits() {
		d.waits.postpone(c, ret, at)
	}
	if exit.Effect != nil { // some logs print a call's arguments only when it returns
		c.SetEffect(exit.Effect, d.canvas)
		d.captures.check(c)
	}
	// A driver's call inside a runtime's call would count the same work twice.
	if !c.HasEffect || d.host.isInsideRuntime(c) {
		return
	}
	if exit.Status == model.StatusFailed {
		d.ledger.cancelWorkOf(c, at)
	}
	// A capture records a queue's work into a graph. The call that ends it does so even if it fails.
	if c.Op() == format.EndCapture {
		d.captures.end(c.Effect.Queue)
	}
	if !succeeded(exit) {
		return
	}
	d.captures.follow(&c.Effect, exit.Out)
	if !c.captured { // captured work runs only when its graph is launched
		d.apply(c, ret, at)
	}
}

func succeeded(exit *format.Record) bool {
	return exit.Status == model.StatusOK && !exit.Flags.Has(format.NoResult)
}

// returning returns the state of a call that has just returned.
func (d *Device) returning(ret *pair.Return, named *pair.Thread, at *clock.At) *call {
	if !ret.Lone {
		c := d.host.call(ret.Call)
		for _, rival := range ret.Rivals { // it can prove only what was submitted before any of them
			c.horizon = min(c.horizon, d.host.call(rival).horizon)
		}
		return c
	}
	c := d.host.begin(ret.Call, d.ledger.seq)
	c.workSeen = c.Start.Timed // what it submitted has been seen without it, or is unknown
	d.steps.endWithoutEnter(c, named, ret.Exit, at)
	return c
}

// apply does what a successful call did.
func (d *Device) apply(c *call, ret *pair.Return, at *clock.At) {
	e, out := &c.Effect, ret.Exit.Out
	switch e.Op {
	case format.Launch, format.Graph, format.Copy, format.Barrier:
		if d.lists.hasRoom(e.Queue) {
			d.lists.append(c, at)
		} else {
			d.submitter.returned(c, out, at)
		}
	case format.WaitEvents, format.WaitQueue, format.WaitDevice:
		d.waits.returned(c, ret, at)
	case format.RecordEvent:
		d.waits.recordEvent(c)
	case format.QueueWaits:
		if e.Queue != format.UnknownQueue {
			d.ledger.waitForEvents(d.queues.ofCall(c), e.Events)
		}
	case format.Execute:
		d.lists.executed(c, at)
	case format.MakeKernel:
		d.submitter.makeKernel(c, out)
	case format.MakeQueue:
		d.lists.remove(out)
		d.queues.make(c, out, d.heap.SawStart)
	case format.MakeList:
		d.lists.make(e, out)
	case format.ResetList:
		d.lists.reset(e.Queue)
	case format.Allocate:
		d.heap.Allocate(out, uint64(e.Bytes), !e.Host, at)
		d.waits.allocated(c, out, at)
	case format.Free:
		d.waits.freed(c, at)
		d.heap.Free(e.Address, &c.Start, at)
	case format.Start:
		d.start(at)
	case format.SetDevice:
		if !d.ledger.mixed {
			d.queues.setDevice(c.thread, e.Device, d.ledger.pending > 0)
		}
	case format.GetDevice:
		if !d.ledger.mixed {
			d.queues.gotDevice(c.thread, int(out), d.host.threads.NamedCount() <= 1)
		}
	case format.BeginCapture:
		d.captures.begin(e.Queue)
	default:
	}
}

func (d *Device) start(at *clock.At) {
	d.ledger.account.settle(at.Lost)
	d.heap.SawStart = true
}

// Message applies what a message says has happened. named is the thread that it names, or nil.
func (d *Device) Message(named *pair.Thread, r *format.Record, at *clock.At) {
	switch e := r.Effect; e.Op {
	case format.Allocate:
		d.heap.Allocate(r.Out, uint64(e.Bytes), !e.Host, at)
	case format.Free:
		d.heap.Free(e.Address, at, at)
	case format.Start:
		d.start(at)
	case format.Captured:
		open := d.host.threads.Actor(named, canSubmit).Top()
		if open != nil {
			d.host.call(open).capture()
		}
	default:
	}
}

// Arguments takes an open call that has just been given its arguments.
func (d *Device) Arguments(open *pair.Call) { d.captures.check(d.host.call(open)) }

// Idle takes a thread that has left its outermost call.
func (d *Device) Idle(th *pair.Thread) { d.steps.idle(d.host.thread(th)) }

// UsesWorker says that a thread of the runtime submits work after its call has returned.
func (d *Device) UsesWorker() { d.submitter.worker = true }

// SetMixed says whether the records from here on are of several processes, each with its own queues and current GPU.
func (d *Device) SetMixed(mixed bool) {
	d.ledger.mixed = mixed
	if mixed {
		d.host.laneGPU = currentGPU{}
	}
}

// Submit takes a record that queues work. named is the thread that it names, or nil.
func (d *Device) Submit(named *pair.Thread, r *format.Record, at *clock.At) {
	d.steps.submit(named, r, at)
}

// Amend takes a record that adds to work, and reports whether any work fits it. named is the thread that it names, or nil.
func (d *Device) Amend(named *pair.Thread, r *format.Record, at *clock.At) bool {
	switch r.Step {
	case format.Argument:
		return d.steps.argument(named, r, at)
	case format.Named:
		return d.steps.name(named, r, at)
	case format.Dispatched:
		return d.steps.dispatch(named, r, at)
	case format.Taken:
		return d.steps.take(named, r, at)
	case format.Retired:
		return d.steps.retire(named, r, at)
	case format.Measured:
		return d.meter.measure(r.Work, at)
	default:
		return false
	}
}

// Done takes the proof that the work with a key has finished.
func (d *Device) Done(key format.Key, at *clock.At) { d.steps.done(key, at) }

// Awaited is Done for work that a thread waited for. It returns the span of that work and its
// correlation id. The span is 0 if the work is unknown, or if the proof does not hold.
func (d *Device) Awaited(key format.Key, at *clock.At) (span model.SpanID, correlation int64) {
	awaited := d.steps.submitted[key]
	d.ledger.prove(awaited, at)
	if d.ledger.account.faulted {
		return 0, awaited.correlation
	}
	return awaited.id, awaited.correlation
}

// Fault takes a GPU fault, after which nothing proves that work has finished.
func (d *Device) Fault(fault *format.Fault, at *clock.At) {
	d.ledger.account.fault(at.Lost, fault.FromHost)
}

// Accounted reports whether the trace shows all the work that can be running, or could at the first fault.
func (d *Device) Accounted() bool { return d.ledger.account.isComplete() }

// DescribeOpen gives the span of a call that never returned the kernel and the GPU that it waits for.
func (d *Device) DescribeOpen(open *pair.Call, s *model.Span) {
	c := d.host.call(open)
	if s.Kernel == "" && c.Op() == format.WaitEvents {
		s.Kernel = d.ledger.firstKernelOf(c.Effect.Events)
	}
	waitsForDefault := c.Op() == format.WaitQueue && c.Effect.Queue == format.DefaultQueue
	if c.thread.gpu.known && (c.Op() == format.WaitDevice || waitsForDefault) {
		s.Extra = append(s.Extra, d.queues.gpus.arg(c.thread.gpu.number)...)
	}
}

// Finish draws all the work that is not in the trace yet.
func (d *Device) Finish() {
	d.meter.release(0)
	d.ledger.finish()
}
