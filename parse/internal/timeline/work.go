package timeline

import (
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A work is a kernel, copy or barrier that the log saw submitted.
type work struct {
	workState
	args []byte
	deps []target
}

type workState struct {
	seq         uint64 // 0 once it has been added to the trace
	id, call    model.SpanID
	q           *queue
	file        string
	line        int64
	correlation int64
	name        string
	kernel      string // the runtime's own, that does a copy
	bytes       int64
	grid, group Dims
	buffers     func(args string) []model.Region
	before      workRef  // on its row
	interrupts  workRef  // of a helper kernel: the work that was being submitted
	appended    interval // if listed: the times of the call that put it on its list

	start, next, done  moment
	callStart, callEnd model.Time
	doneBy             int64
	signals            int // measurements still expected
	began, ended       model.Time

	category   model.Category
	direction  model.Direction
	length     model.Timing // of began and ended, if hasLength
	hasLength  bool
	hasNext    bool
	proven     bool
	named      bool
	sized      bool // bytes is the call's own figure
	dispatched bool
	loose      bool // it may have run on another queue, so its end proves nothing about this one
	held       bool
	listed     bool // it is one run of a command on a list
}

// A workRef stays safe to use after its work has been recycled.
type workRef struct {
	w   *work
	seq uint64
}

func (r workRef) get() *work {
	if r.w != nil && r.w.seq == r.seq {
		return r.w
	}
	return nil
}

func (w *work) ref() workRef { return workRef{w, w.seq} }

// A target is what a wait, an event or a dependency covers: one piece of work,
// or all of a queue up to a point.
type target struct {
	work        workRef
	q           *queue
	upTo        uint64
	id          model.SpanID // the work that an arrow would come from
	correlation int64
}

func (w *work) target() target {
	return target{work: w.ref(), id: w.id, correlation: w.correlation}
}

// maxPending bounds the work of one process that has no proof of finishing.
const maxPending = 1 << 17

// submit adds work to a queue now. c is the call that caused it, if known.
func (t *Timeline) submit(q *queue, c *call, category model.Category, name string) *work {
	p := q.p
	if p.pending >= maxPending {
		t.shed(p)
	}
	w := t.freeWork.Get()
	t.seq++
	w.workState = workState{}
	w.seq, w.id, w.q, w.file, w.line, w.start = t.seq, t.b.NewID(), q, t.file, t.line, t.now
	w.category, w.name, w.args, w.deps = category, name, w.args[:0], w.deps[:0]
	if c != nil {
		if t.Correlate && c.correlation == 0 {
			c.correlation = int64(c.id)
		}
		w.call, w.correlation, w.callStart = c.id, c.correlation, c.start.time
		c.works = append(c.works, w.ref())
		w.orderAmongStreams(c)
	} else if t.Correlate {
		w.correlation = int64(w.id)
	}
	if live := q.work[q.head:]; len(q.work) == cap(q.work) && len(q.work) >= 16 {
		live = slices.DeleteFunc(live, func(r workRef) bool { return r.get() == nil || r.w.proven })
		q.work, q.head = slices.Grow(append(q.work[:0], live...), len(live)), 0
	}
	if q.work = append(q.work, w.ref()); !q.active {
		q.active, p.active = true, append(p.active, q)
	}
	p.pending++
	t.joinRow(w)
	return w
}

// joinRow makes w the last on its row. Unmeasured work shares a row, since a
// lane for each of a thousand launches would look like a busy GPU.
func (t *Timeline) joinRow(w *work) {
	if w.category == model.CategoryBarrier {
		return
	}
	last := &w.q.rows[w.row()]
	if before := last.get(); before != nil {
		before.next, before.hasNext = w.start, true
	}
	w.before, *last, w.q.last = *last, w.ref(), w.target()
	t.count(w, 1)
}

func (w *work) row() int { return int(w.category - model.CategoryKernel) }

// cancel drops work whose call failed before it reached the device.
func (t *Timeline) cancel(w *work) {
	if w.category != model.CategoryBarrier {
		if last := &w.q.rows[w.row()]; last.get() == w {
			if *last = w.before; last.get() != nil {
				last.w.hasNext = false
			}
		}
		if w.q.last.id == w.id {
			w.q.last = target{}
		}
	}
	t.count(w, -1)
	w.q.p.pending--
	t.recycle(w)
}

func (t *Timeline) recycle(w *work) {
	w.seq = 0
	t.freeWork.Put(w)
}

// shed draws the older half of the pending work without a proof, to bound memory.
func (t *Timeline) shed(p *process) {
	t.Damage(model.DamageOverflow, t.line, "too much device work with no proof that it finished; the oldest is drawn without one")
	for _, q := range p.active {
		for n := (len(q.work) - q.head + 1) / 2; n > 0; n, q.head = n-1, q.head+1 {
			if w := q.work[q.head].get(); w != nil && !w.proven {
				p.pending--
				t.count(w, -1)
				w.proven, w.done = true, t.now
				t.emitWork(w)
			}
		}
	}
	p.accounted = false
}

// prove records that the current line shows a target to have finished.
// Completions logged after a fault prove nothing.
func (t *Timeline) prove(p *process, on target) {
	switch w := on.work.get(); {
	case p.faulted:
	case on.q != nil:
		t.proveQueue(on.q, on.upTo)
	case w != nil:
		t.proveWork(w)
	}
}

// proveWork ends w, and whatever had to finish before it could.
func (t *Timeline) proveWork(w *work) {
	if w.proven {
		return
	}
	p, q, ref := w.q.p, w.q, w.ref()
	w.proven, w.done, w.doneBy = true, t.now, t.line
	p.pending--
	t.count(w, -1)
	for _, dep := range w.deps {
		t.prove(p, dep)
	}
	if q.inOrder && !w.loose {
		t.proveQueue(q, ref.seq)
	}
	if ref.get() != nil {
		t.retire(w)
	}
}

func (t *Timeline) proveQueue(q *queue, upTo uint64) {
	if upTo <= q.covered {
		return
	}
	p := q.p
	q.covered = upTo
	p.accounted, p.accountedAt = true, p.w.lost
	for q.head < len(q.work) && q.work[q.head].seq <= upTo {
		q.head++
		if w := q.work[q.head-1].get(); w != nil {
			t.proveWork(w)
		}
	}
	if q.head == len(q.work) {
		q.work, q.head = q.work[:0], 0
	}
	for len(q.waits) > 0 && q.waits[0].after <= upTo {
		on := q.waits[0].on
		q.waits = q.waits[1:]
		t.prove(p, on)
	}
	if q.isNull {
		for _, other := range p.active {
			if other.joins && p.gpus.holds(q.gpu, other) {
				t.proveQueue(other, upTo)
			}
		}
	}
}

// covered appends what the wait c covers.
func (p *process) covered(targets []target, c *call) []target {
	switch e := &c.effect; e.Op {
	case WaitEvents:
		for _, event := range e.Events {
			if on, ok := p.events[event]; ok {
				targets = append(targets, on)
			}
		}
	case WaitQueue:
		if e.Queue != UnknownQueue {
			q := c.th.queueOf(e.Queue, e.Stream)
			on := target{q: q, upTo: c.horizon}
			if q.last.work.seq <= c.horizon {
				on.id, on.correlation, q.last = q.last.id, q.last.correlation, target{}
			}
			targets = append(targets, on)
		}
	default:
		targets = p.workOn(targets, c.gpuWaitedFor(), c.horizon)
	}
	return targets
}

// awaited returns the name of the first unfinished kernel among events.
func (p *process) awaited(events []uint64) string {
	for _, event := range events {
		if w := p.events[event].work.get(); w != nil && !w.proven && w.category == model.CategoryKernel {
			return w.name
		}
	}
	return ""
}

// emitWork adds the span of w and recycles it.
func (t *Timeline) emitWork(w *work) {
	s, ticks, row := t.newSpan(w.category, w.name, w.line), !w.start.timed, w.row()
	s.ID, s.File, s.Direction, s.Bytes, s.Kernel = w.id, w.file, w.direction, w.bytes, w.kernel
	s.Args, s.Stream, s.CorrelationID = lex.View(w.args), w.q.stream, w.correlation
	setSize(s, t.sizeText(&w.grid, &w.group))
	s.Start, s.End, s.Timing, s.DoneBy = w.start.on(ticks), w.done.on(ticks), model.TimingBounded, w.doneBy
	switch {
	case w.hasLength && w.signals <= 0 && w.length == model.TimingMeasured:
		s.Start, s.End, s.Timing, s.DoneBy, row, ticks = w.began, w.ended, w.length, 0, rowMeasured, false
	case w.hasLength && w.signals <= 0:
		s.End, s.Timing, row = s.Start+w.ended-w.began, w.length, rowDurations
	case w.category == model.CategoryBarrier:
		s.End, s.Timing = s.Start, model.TimingOrder
	case w.hasNext && (!w.proven || w.next.tick < w.done.tick):
		s.End, s.Timing = w.next.on(ticks), model.TimingOrder
	case !w.proven:
		s.End = model.NoEnd
	}
	if s.End = max(s.End, s.Start); s.Timing == model.TimingBounded && (ticks || w.proven && w.doneBy == 0) {
		s.Timing = model.TimingOrder
	}
	if !w.proven {
		s.Extra = w.q.p.gpus.arg(w.q.gpu)
		if s.Status = model.StatusUnfinished; w.buffers != nil {
			s.Memory = w.buffers(s.Args)
		}
	}
	s.Track = t.queueTrack(w.q, row, ticks)
	if t.b.Add(s); w.call != 0 {
		t.b.AddFlow(model.Flow{From: w.call, To: w.id})
	}
	t.recycle(w)
}

// finishWork adds all the work of a process that is not in the trace yet.
func (t *Timeline) finishWork(p *process) {
	t.releaseHeld(p, 0)
	for _, q := range p.active {
		for _, ref := range q.work[q.head:] {
			if w := ref.get(); w != nil {
				t.emitWork(w)
			}
		}
		q.work, q.head = q.work[:0], 0
	}
	for ticks := range p.backlog {
		t.sample(p, ticks == 1)
		p.backlog[ticks].value = 0
	}
	p.pending = 0
}
