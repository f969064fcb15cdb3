package timeline

import "github.com/tracemend/tracemend/model"

// helperKernel submits a kernel that the runtime runs for its own ends, such as setting up
// the device's heap. It can come between the name and the packet of the kernel
// that the program launched, and then it runs before that one.
func (t *Timeline) helperKernel(th *thread, c *call) *work {
	launched := th.current.get()
	if launched != nil && (launched.proven || launched.dispatched) {
		launched = nil
	}
	var q *queue
	switch {
	case launched != nil:
		q = launched.q
	case c != nil && c.hasEffect:
		q = th.queueOf(c.effect.Queue, true)
	default:
		q = th.queueOf(UnknownQueue, true)
	}
	last := q.last
	w := t.submit(q, c, model.CategoryKernel, KernelName)
	w.loose = true
	if launched != nil {
		w.interrupts, q.last = launched.ref(), last
		launched.deps = append(launched.deps, w.target())
	}
	return w
}

// resume makes the work that a helper kernel interrupted the thread's present work again.
func (th *thread) resume(helper *work) {
	if helper.interrupts.get() != nil {
		th.current = helper.interrupts
	}
}
