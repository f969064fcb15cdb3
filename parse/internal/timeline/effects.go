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
	if c.layer > LayerRuntime && slices.ContainsFunc(p.busy, func(th *thread) bool { return th.stack[0].layer == LayerRuntime }) {
		return // the runtime above tells the same story
	}
	if exit.Status == model.StatusFailed && !p.faulted {
		for _, ref := range c.works {
			if w := ref.get(); w != nil && !w.proven && !w.dispatched && w.category != model.CategoryBarrier {
				t.cancel(w)
			}
		}
	}
	if exit.Status != model.StatusOK || exit.Flags&NoResult != 0 {
		return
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

func (t *Timeline) applySubmit(c *call, event uint64) {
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
		if name := e.Name; name != "" || p.kernels[e.Kernel] != "" {
			if name == "" {
				name = p.kernels[e.Kernel]
			}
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
		q := th.queueOf(e.Queue, e.Stream)
		on := target{q: q, upTo: c.horizon}
		if n := len(c.works); n > 0 {
			on.upTo = c.works[n-1].seq
		}
		if q.last.work.seq <= c.horizon {
			on.id, on.correlation = q.last.id, q.last.correlation
		}
		if e.Queue == UnknownQueue {
			on = target{}
		}
		remember(&p.events, e.Event, on)
	case QueueWaits:
		q := th.queueOf(e.Queue, e.Stream)
		for _, event := range e.Events {
			if on, ok := p.events[event]; ok && e.Queue != UnknownQueue {
				t.seq++
				q.waitFor(t.seq, on)
			}
		}
	case Execute:
		q := th.queueOf(e.Queue, false)
		for _, list := range e.Events {
			t.seq++
			q.waitFor(t.seq, target{q: th.queueOf(list, false), upTo: t.seq})
		}
		if e.Event != 0 && len(q.waits) > 0 {
			remember(&p.events, e.Event, q.waits[len(q.waits)-1].on)
		}
	case MakeKernel:
		if c.kernel = e.Name; out != 0 {
			remember(&p.kernels, out, e.Name)
		}
	case MakeQueue:
		if out != 0 {
			q := th.queueOf(out, e.Stream)
			if q.inOrder, q.joins = e.InOrder || e.Stream, e.Joins; e.Stream {
				if q.gpu = *gpu; *knowsGPU {
					q.name = fmt.Sprintf("GPU %d stream %s", *gpu, q.stream)
				}
			}
		}
	case Allocate:
		t.allocate(p, out, uint64(e.Bytes), !e.Host)
	case Free:
		t.free(p, e.Address, c.line)
	case Start:
		p.accounted, p.accountedAt, p.sawStart = true, p.w.lost, true
	case SetDevice:
		*gpu, *knowsGPU = e.Device, true
	case GetDevice:
		if q := p.queues[th.queueKey(DefaultQueue)]; !*knowsGPU && q != nil && out != 0 && len(p.threads) <= 1 {
			// The log began mid-run, and what was taken for device 0 is this one.
			delete(p.queues, th.queueKey(DefaultQueue))
			q.gpu = int(out)
			p.setQueue(queueKey{DefaultQueue, out}, q)
		}
		*gpu, *knowsGPU = int(out), true
	case BeginCapture:
		p.capturing = append(p.capturing[max(len(p.capturing)-maxLanes, 0):], e.Queue)
	case EndCapture:
		p.capturing = slices.DeleteFunc(p.capturing, func(q uint64) bool { return q == e.Queue })
	default:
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
