package timeline

import (
	"slices"

	"github.com/tracemend/tracemend/model"
)

// unknownGPU is the GPU of a queue that nothing in the log has placed.
const unknownGPU = -1

// gpusSeen knows whether the log has shown a process to use more than one GPU.
type gpusSeen struct {
	last         int
	one, several bool
	byHandle     bool // calls name a GPU by a handle, not by its number
}

func (g *gpusSeen) add(gpu int) {
	if g.one && gpu != g.last {
		g.several = true
	}
	g.one, g.last = true, gpu
}

// holds reports whether q counts as a queue of the given GPU. One that was never
// placed does, for as long as there is no other GPU that it could be on.
func (g *gpusSeen) holds(gpu int, q *queue) bool {
	if q.gpu == unknownGPU {
		return !g.several
	}
	return q.gpu == gpu
}

// place finds the GPU of a stream that was made before the log began, from a call that uses it.
// Programs launch kernels on a stream of the current GPU. A copy is weaker evidence.
func (q *queue) place(c *call) {
	gpu, known := c.th.gpuOf()
	if q.placed || q.isNull || !*known {
		return
	}
	if c.op() != Copy || q.gpu == unknownGPU {
		q.gpu = *gpu
	}
}

// gpuWaitedFor returns the GPU of the device wait c.
func (c *call) gpuWaitedFor() int {
	if c.effect.NamesDevice {
		return c.effect.Device
	}
	gpu, _ := c.th.gpuOf()
	return *gpu
}

// workOn appends all the work that was submitted to a GPU up to a point.
func (p *process) workOn(targets []target, gpu int, upTo uint64) []target {
	p.active = slices.DeleteFunc(p.active, func(q *queue) bool {
		q.active = q.head < len(q.work) || len(q.waits) > 0
		return !q.active
	})
	for _, q := range p.active {
		if p.gpus.holds(gpu, q) {
			targets = append(targets, target{q: q, upTo: upTo})
		}
	}
	return targets
}

// nullWorkBefore returns the null stream's work up to a point, if new work on q waits for any.
// The target ends at the last such work, since the null stream waits for other streams only that far.
func (q *queue) nullWorkBefore(upTo uint64) (on target, found bool) {
	if !q.joins {
		return target{}, false
	}
	gpu := max(q.gpu, 0)
	null := q.p.queues[queueKey{DefaultQueue, uint64(gpu)}]
	if null == nil || !q.p.gpus.holds(gpu, q) {
		return target{}, false
	}
	pending := null.work[null.head:]
	recent := pending[max(len(pending)-maxLanes, 0):] // each other thread may have added some since
	for _, ref := range slices.Backward(recent) {
		if ref.seq <= upTo && ref.get() != nil {
			return target{q: null, upTo: ref.seq}, true
		}
	}
	return target{}, false
}

// orderAmongStreams ties the work that the call c asked for to its GPU and to that GPU's null stream.
// Markers are left out: the runtime puts them on other streams than the call's.
func (w *work) orderAmongStreams(c *call) {
	if !c.op().submits() || w.category == model.CategoryBarrier {
		return
	}
	w.q.place(c)
	on, found := w.q.nullWorkBefore(c.horizon)
	if found {
		w.deps = append(w.deps, on)
	}
}

// arg returns the argument that names a GPU, if it has a number and there are others to tell it from.
func (g *gpusSeen) arg(gpu int) []model.Arg {
	if !g.several || g.byHandle || gpu == unknownGPU {
		return nil
	}
	return []model.Arg{model.IntArg(model.GPUArg, int64(gpu))}
}

// gpuArg returns the argument that names the GPU of a call which waits for that GPU or its null stream.
func (c *call) gpuArg() []model.Arg {
	gpu, known := c.th.gpuOf()
	waitsForNull := c.op() == WaitQueue && c.effect.Queue == DefaultQueue
	if *known && (c.op() == WaitDevice || waitsForNull) {
		return c.th.p.gpus.arg(*gpu)
	}
	return nil
}
