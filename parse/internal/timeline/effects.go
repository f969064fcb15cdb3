package timeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracemend/tracemend/model"
)

// The names of device work that no record names.
const (
	KernelName  = "KernelExecution"
	graphName   = "Graph"
	barrierName = "Barrier"
)

var copyNames = [...]string{
	model.DirectionUnknown:        "Copy",
	model.DirectionHostToDevice:   "CopyHostToDevice",
	model.DirectionDeviceToHost:   "CopyDeviceToHost",
	model.DirectionDeviceToDevice: "CopyDeviceToDevice",
	model.DirectionHostToHost:     "CopyHostToHost",
	model.DirectionFill:           "FillBuffer",
}

// apply does what a call that has just returned did. It ends at end on track.
func (t *Timeline) apply(c *call, exit *Record, track model.TrackID, end model.Time) {
	p, e := c.th.p, &c.effect
	for _, on := range p.due {
		t.prove(p, on)
	}
	p.due = p.due[:0]
	if c.isInsideRuntime() {
		return // the runtime above tells the same story
	}
	if exit.Status == model.StatusFailed {
		t.cancelWork(c)
	}
	if e.Op == EndCapture { // one that fails, because the capture was spoilt, ends it too
		p.captures.end(e.Queue)
	}
	if exit.Status != model.StatusOK || exit.Flags&NoResult != 0 {
		return
	}
	if p.captures.active() {
		p.captures.follow(e, exit.Out)
	}
	switch {
	case c.recording:
	case e.Op.submits():
		t.applySubmit(c, exit.Out)
	case e.Op.waits():
		t.applyWait(c, track, end)
	default:
		t.applyOther(c, exit.Out)
	}
}

// isInsideRuntime reports whether c is a lower layer's call, made while a runtime's call is open.
func (c *call) isInsideRuntime() bool {
	inRuntime := func(th *thread) bool { return th.stack[0].layer == LayerRuntime }
	return c.layer > LayerRuntime && slices.ContainsFunc(c.th.p.busy, inRuntime)
}

func (t *Timeline) applySubmit(c *call, event uint64) {
	kept := t.appendToList(c)
	if kept {
		return
	}
	p, e := c.th.p, &c.effect
	q := c.th.queueOf(e.Queue, e.Stream)
	own := target{q: q, upTo: c.horizon}
	if !c.made && !c.shared && (e.Op != Copy || e.Direction != model.DirectionHostToHost && !e.Empty) {
		// No line showed the submission, so it is drawn from the start of the call.
		now, line := t.now, t.line
		t.now, t.line = c.start, c.line
		w := t.submitFor(c, q)
		t.now, t.line = now, line
		if p.worker && e.Op == Launch && !w.named {
			p.unnamed = append(p.unnamed[max(len(p.unnamed)-maxPending, 0):], w.ref())
		}
		if w.callEnd = now.time; e.Timed {
			t.expect(w, e.Signal)
		}
	}
	if n := len(c.works); n > 0 {
		last := c.works[n-1]
		if own.upTo = last.seq; last.get() != nil && !e.Stream {
			own = last.w.target()
		} else if q.last.work == last {
			own.id, own.correlation = q.last.id, q.last.correlation
		}
	}
	if event = max(event, e.Event); event != 0 {
		remember(&p.events, event, own)
	}
	if e.Blocking && !(e.Stream && e.Direction == model.DirectionUnknown && p.isDevice(e.Address) && p.isDevice(e.From)) {
		for _, ref := range c.works {
			t.prove(p, target{work: ref})
		}
		if q.inOrder && len(c.works) > 0 {
			t.prove(p, own)
		}
	}
}

// submitFor submits the work that the call c describes.
func (t *Timeline) submitFor(c *call, q *queue) (w *work) {
	p, e := q.p, &c.effect
	switch e.Op {
	case Launch:
		w = t.submit(q, c, model.CategoryKernel, KernelName)
		if name := p.kernelName(e); name != "" {
			w.name, w.named, c.kernel = name, true, name
		}
	case Graph:
		w = t.submit(q, c, model.CategoryKernel, graphName)
	case Copy:
		direction := e.Direction
		if direction == model.DirectionUnknown {
			direction = p.direction(e.Address, e.From)
		}
		w = t.submit(q, c, model.CategoryCopy, copyNames[direction])
		w.direction = direction
	default:
		w = t.submit(q, c, model.CategoryBarrier, cmp.Or(e.Name, barrierName))
		if len(e.Events) == 0 {
			w.deps = append(w.deps, target{q: q, upTo: w.seq - 1})
		}
	}
	t.inherit(w, c)
	return w
}

// kernelName returns the name of the kernel that a call launches, or "".
func (p *process) kernelName(e *Effect) string {
	if e.Name != "" {
		return e.Name
	}
	return p.kernels[e.Kernel]
}

// inherit gives work what its call says about it.
func (t *Timeline) inherit(w *work, c *call) {
	e := &c.effect
	for _, open := range c.th.stack {
		open.made = true
	}
	c.made, w.loose = true, e.Op == Graph
	w.grid, w.group = e.Grid, e.Workgroup
	if w.category == model.CategoryCopy {
		w.bytes, w.sized = e.Bytes, e.Bytes > 0
	}
	for _, event := range e.Events {
		if on, ok := w.q.p.events[event]; ok {
			w.deps = append(w.deps, on)
		}
	}
}

func (t *Timeline) applyWait(c *call, track model.TrackID, end model.Time) {
	p := c.th.p
	if p.faulted {
		return
	}
	if c.effect.Op == WaitDevice {
		p.accounted, p.accountedAt = true, p.w.lost
	}
	var instant model.SpanID
	t.targets = p.covered(t.targets[:0], c)
	for i, on := range t.targets {
		t.prove(p, on)
		if on.id == 0 || slices.ContainsFunc(t.targets[max(i-8, 0):i], func(other target) bool { return other.id == on.id }) {
			continue
		}
		if instant == 0 {
			s := t.newSpan(model.CategoryLog, waitEnded, t.line)
			if s.Track, s.Start, s.End, s.CorrelationID = track, end, end, on.correlation; !c.start.timed {
				s.Timing = model.TimingOrder
			}
			instant = t.b.Add(s)
		}
		t.b.AddFlow(model.Flow{From: on.id, To: instant})
	}
	for _, event := range c.effect.Events { // waiting again shows nothing new
		delete(p.events, event)
	}
}

func (t *Timeline) applyOther(c *call, out uint64) {
	th, p, e := c.th, c.th.p, &c.effect
	gpu, knowsGPU := th.gpuOf()
	switch e.Op {
	case RecordEvent:
		t.recordEvent(c)
	case QueueWaits:
		if e.Queue != UnknownQueue {
			t.queueWaits(th.queueOf(e.Queue, e.Stream), e.Events)
		}
	case Execute:
		if !c.made { // only its exit gave its arguments
			t.execute(c)
		}
		for _, ref := range c.works {
			if w := ref.get(); w != nil {
				w.callEnd = t.now.time
			}
		}
	case MakeKernel:
		if c.kernel = e.Name; out != 0 {
			remember(&p.kernels, out, e.Name)
		}
	case MakeQueue:
		if out != 0 {
			th.makeQueue(e, out)
		}
	case MakeList:
		if out != 0 {
			p.lists.makeList(e, out)
		}
	case ResetList:
		p.lists.reset(e.Queue)
	case Allocate:
		t.allocate(p, out, uint64(e.Bytes), !e.Host)
		t.noteHome(c, out)
	case Free:
		t.proveByFree(c)
		t.free(p, e.Address, c.line)
	case Start:
		p.accounted, p.accountedAt, p.sawStart = true, p.w.lost, true
	case SetDevice:
		if !*knowsGPU && !p.gpus.one && p.pending > 0 {
			p.gpus.add(*gpu) // the work so far was taken for device 0's
		}
		*gpu, *knowsGPU = e.Device, true
		p.gpus.add(*gpu)
	case GetDevice:
		if q := p.queues[th.queueKey(DefaultQueue)]; !*knowsGPU && q != nil && out != 0 && len(p.threads) <= 1 {
			// The log began mid-run, and what was taken for device 0 is this one.
			delete(p.queues, th.queueKey(DefaultQueue))
			q.gpu = int(out)
			p.setQueue(queueKey{DefaultQueue, out}, q)
		}
		*gpu, *knowsGPU = int(out), true
		p.gpus.add(*gpu)
	case BeginCapture:
		p.captures.begin(e.Queue)
	default:
	}
}

// makeQueue takes the call that made the queue with the given handle.
func (th *thread) makeQueue(e *Effect, handle uint64) {
	th.p.lists.remove(handle)
	q := th.queueOf(handle, e.Stream)
	q.inOrder, q.joins = e.InOrder || e.Stream, e.Joins
	switch {
	case e.NamesDevice:
		q.gpu, q.placed = e.Device, true
		th.p.gpus.add(q.gpu)
		th.p.gpus.byHandle = true
	case e.Stream:
		gpu, known := th.gpuOf()
		q.gpu, q.placed = *gpu, *known || th.p.sawStart
		if *known {
			q.name = fmt.Sprintf("GPU %d stream %s", *gpu, q.stream)
		}
	}
}

// recordEvent makes the event of the call c stand for all that its queue has been given.
func (t *Timeline) recordEvent(c *call) {
	p, e := c.th.p, &c.effect
	if e.Queue == UnknownQueue {
		remember(&p.events, e.Event, target{})
		return
	}
	q := c.th.queueOf(e.Queue, e.Stream)
	on := target{q: q, upTo: c.horizon}
	if n := len(c.works); n > 0 {
		on.upTo = c.works[n-1].seq
	}
	if q.last.work.seq <= c.horizon { // no other thread has added to q meanwhile
		on.id, on.correlation = q.last.id, q.last.correlation
		null, found := q.nullWorkBefore(c.horizon)
		if found {
			t.seq++
			on.upTo = t.seq
			q.waitFor(t.seq, null)
		}
	}
	remember(&p.events, e.Event, on)
}

// queueWaits makes later work on q depend on events.
func (t *Timeline) queueWaits(q *queue, events []uint64) {
	for _, event := range events {
		if on, ok := q.p.events[event]; ok {
			t.seq++
			q.waitFor(t.seq, on)
		}
	}
}

func (q *queue) waitFor(after uint64, on target) {
	q.waits = append(q.waits[max(len(q.waits)-maxPending, 0):], queueWait{after, on})
	if !q.active {
		q.active, q.p.active = true, append(q.p.active, q)
	}
}

// Started takes the runtime's first line in a process: no earlier work can be
// running. After a fault it shows that the file goes on with another run.
func (t *Timeline) Started(r *Record) {
	p, th := t.begin(&r.Source)
	t.message(p, th, r)
	if p.faulted {
		t.finishWork(p)
	}
	p.faulted, p.accounted, p.accountedAt, p.sawStart = false, true, p.w.lost, true
}
