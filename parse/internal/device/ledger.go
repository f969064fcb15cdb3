package device

import (
	"slices"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A ledger holds work from its submission until it is proved finished, and then draws it.
type ledger struct {
	canvas *store.Canvas
	queues *queues

	seq     uint64 // counts submissions, and waits that are put on queues
	pending int    // work that is not proved finished
	events  table[uint64, target]
	account account
	mixed   bool // the work is that of several processes, so the order of a queue proves nothing
	backlog backlog
	spare   chunked.Spares[work]
}

// maxPending bounds the work of one process that has no proof of finishing.
const maxPending = 1 << 17

// submit adds work to a queue. c is the call that caused it, or nil.
func (l *ledger) submit(q *queue, c *call, category model.Category, name string, at *clock.At) *work {
	if l.pending >= maxPending {
		l.shed(at)
	}
	l.seq++
	l.pending++
	w := l.spare.Get()
	w.workFacts = workFacts{}
	w.seq, w.id, w.queue = l.seq, l.canvas.NewID(), q
	w.category, w.name, w.position, w.submitted = category, name, at.Position, at.Moment
	w.args, w.deps = w.args[:0], w.deps[:0]
	if c == nil {
		w.correlation = l.canvas.Correlation(w.id)
	} else {
		l.tie(w, c)
	}
	q.add(w.ref())
	l.queues.activate(q)
	l.joinRow(w, at)
	return w
}

// tie makes c the cause of w.
func (l *ledger) tie(w *work, c *call) {
	if c.Correlation == 0 {
		c.Correlation = l.canvas.Correlation(c.ID)
	}
	w.call, w.correlation, w.calledAt.start = c.ID, c.Correlation, c.Start.Time
	c.works = append(c.works, w.ref())
	if !c.Op().Submits() || w.category == model.CategoryBarrier {
		return // a runtime puts markers on other queues than the call's
	}
	w.queue.place(c)
	earlier, found := l.queues.defaultWorkBefore(w.queue, c.horizon)
	if found {
		w.deps = append(w.deps, earlier)
	}
}

// joinRow makes a kernel or a copy the last on its row. Unmeasured work shares
// a row, since a lane for each of a thousand launches would look like a busy GPU.
func (l *ledger) joinRow(w *work, at *clock.At) {
	if w.category == model.CategoryBarrier {
		return
	}
	last := w.queue.lastOnRow(w.category)
	if before := last.get(); before != nil {
		before.next, before.hasNext = w.submitted, true
	}
	w.before = *last
	*last, w.queue.last = w.ref(), w.target()
	l.backlog.change(w, +1, at)
}

// waitFor makes the work that q gets from now on depend on a target.
func (l *ledger) waitFor(q *queue, on target) {
	l.seq++
	q.waits = append(q.waits[max(len(q.waits)-maxPending, 0):], queueWait{l.seq, on})
	l.queues.activate(q)
}

// waitForEvents is waitFor for each of the events that is known.
func (l *ledger) waitForEvents(q *queue, events []uint64) {
	for _, event := range events {
		on, known := l.events[event]
		if known {
			l.waitFor(q, on)
		}
	}
}

// appendEvents appends what each of the events that is known stands for.
func (l *ledger) appendEvents(targets []target, events []uint64) []target {
	for _, event := range events {
		on, known := l.events[event]
		if known {
			targets = append(targets, on)
		}
	}
	return targets
}

// firstKernelOf returns the name of the first unfinished kernel among events, or "".
func (l *ledger) firstKernelOf(events []uint64) string {
	for _, event := range events {
		w := l.events[event].work.pending()
		if w != nil && w.category == model.CategoryKernel {
			return w.name
		}
	}
	return ""
}

// prove records that the record at shows a target to have finished. After a fault, nothing does.
func (l *ledger) prove(on target, at *clock.At) {
	switch w := on.work.get(); {
	case l.account.faulted:
	case on.queue != nil:
		l.proveQueue(on.queue, on.upTo, at)
	case w != nil:
		l.proveWork(w, at)
	}
}

// proveWork ends w, and whatever had to finish before it could.
func (l *ledger) proveWork(w *work, at *clock.At) {
	if w.proved {
		return
	}
	ref := w.ref()
	l.settle(w, at)
	w.doneBy = at.Line
	for _, dep := range w.deps {
		l.prove(dep, at)
	}
	if w.queue.inOrder && !w.loose {
		l.proveQueue(w.queue, ref.seq, at)
	}
	if ref.get() != nil && !w.awaitsTimes() {
		l.draw(w)
	}
}

// proveAndDraw is proveWork, but does not wait for w's times.
func (l *ledger) proveAndDraw(w *work, at *clock.At) {
	ref := w.ref()
	l.proveWork(w, at)
	if ref.get() != nil {
		l.draw(w)
	}
}

// settle takes w out of the pending work.
func (l *ledger) settle(w *work, at *clock.At) {
	w.proved, w.done = true, at.Moment
	l.pending--
	l.backlog.change(w, -1, at)
}

func (l *ledger) proveQueue(q *queue, upTo uint64, at *clock.At) {
	if upTo <= q.proved || l.mixed {
		return
	}
	q.proved = upTo
	l.account.settle(at.Lost)
	for q.head < len(q.works) && q.works[q.head].seq <= upTo {
		w := q.works[q.head].get()
		q.head++
		if w != nil {
			l.proveWork(w, at)
		}
	}
	if q.head == len(q.works) {
		q.works, q.head = q.works[:0], 0
	}
	for len(q.waits) > 0 && q.waits[0].after <= upTo {
		on := q.waits[0].on
		q.waits = q.waits[1:]
		l.prove(on, at)
	}
	if !q.isDefault {
		return
	}
	for _, other := range l.queues.joined() {
		if other.joins && l.queues.gpus.holds(q.gpu, other) {
			l.proveQueue(other, upTo, at)
		}
	}
}

// cancelWorkOf drops the work of a failed call that did not reach the device.
// After a fault every call fails, whatever became of its work.
func (l *ledger) cancelWorkOf(c *call, at *clock.At) {
	if l.account.faulted {
		return
	}
	for _, ref := range slices.Backward(c.works) {
		w := ref.pending()
		if w != nil && !w.dispatched && w.category != model.CategoryBarrier {
			l.cancel(w, at)
		}
	}
}

func (l *ledger) cancel(w *work, at *clock.At) {
	last := w.queue.lastOnRow(w.category)
	if last.get() == w {
		*last = w.before
		if before := last.get(); before != nil {
			before.hasNext = false
		}
	}
	if w.queue.last.id == w.id {
		w.queue.last = target{}
	}
	l.settle(w, at)
	l.recycle(w)
}

// shed draws the older half of the pending work without a proof, to bound memory.
func (l *ledger) shed(at *clock.At) {
	const why = "too much device work with no proof that it finished; the oldest is drawn without one"
	if !l.mixed { // no proof is to be expected then
		l.canvas.Damage(model.DamageOverflow, at.Position, why, at)
	}
	for _, q := range l.queues.active {
		half := q.head + (len(q.works)-q.head+1)/2
		for _, ref := range q.works[q.head:half] {
			if w := ref.pending(); w != nil {
				l.settle(w, at)
				l.draw(w)
			}
		}
		q.head = half
	}
	l.account.settled = false
}

// draw adds the span of w, with the arrow from its call.
func (l *ledger) draw(w *work) {
	s := w.span(l.canvas)
	if !w.proved {
		s.Extra = l.queues.gpus.arg(w.queue.gpu)
	}
	l.canvas.Add(s)
	if w.call != 0 {
		l.canvas.AddFlow(w.call, w.id)
	}
	l.recycle(w)
}

func (l *ledger) recycle(w *work) {
	w.seq = 0
	l.spare.Put(w)
}

// finish draws all the work that is pending.
func (l *ledger) finish() {
	for _, q := range l.queues.active {
		for _, ref := range q.works[q.head:] {
			if w := ref.get(); w != nil {
				l.draw(w)
			}
		}
		q.works, q.head = q.works[:0], 0
	}
	l.backlog.finish()
	l.pending = 0
}
