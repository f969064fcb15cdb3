package timeline

import (
	"slices"

	"github.com/tracemend/tracemend/model"
)

// cancelWork drops the work of a failed call that did not reach the device.
// After a fault every call fails, whatever became of its work.
func (t *Timeline) cancelWork(c *call) {
	if c.th.p.faulted {
		return
	}
	for _, ref := range slices.Backward(c.works) {
		w := ref.get()
		if w == nil || w.category == model.CategoryBarrier {
			continue
		}
		if !w.proven && !w.dispatched {
			t.cancel(w)
		}
	}
}

// takeOrphan returns the work that a thread has just submitted inside a call whose
// enter is not in the log, now that an exit ends that call. th is nil if lines name no thread.
func (p *process) takeOrphan(th *thread) *work {
	if th == nil {
		th = p.nobody
	}
	if th == nil || len(th.stack) > 0 {
		return nil
	}
	w := th.current.get()
	if w == nil || w.call != 0 {
		return nil
	}
	mayBeAnothers := len(p.busy) > 0 || p.worker || w.seq <= p.lastEnter
	if th.tid == 0 && mayBeAnothers {
		return nil
	}
	th.current = workRef{}
	return w
}

// cancelOrphan drops w, since the call c that submitted it has failed. The call keeps the kernel's name.
func (t *Timeline) cancelOrphan(c *call, w *work) {
	if w.named {
		c.kernel = w.name
	}
	c.works = append(c.works, w.ref())
	t.cancelWork(c)
}
