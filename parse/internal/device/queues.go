package device

import (
	"fmt"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/pair"
)

// queues finds the queues of a process by their handles, and knows which GPU each is on.
type queues struct {
	byKey  map[queueKey]*queue
	active []*queue // those that may have work pending
	joins  []*queue // those of them that the default queue waits for
	gpus   gpusSeen
}

// A queueKey is a handle, with the GPU or the thread that gives it its meaning, if it needs one.
type queueKey struct{ handle, within uint64 }

func keyOf(th *thread, handle uint64) queueKey {
	switch handle {
	case format.DefaultQueue:
		return defaultKey(th.gpu.number)
	case format.ThreadQueue:
		return queueKey{handle, th.TID}
	}
	return queueKey{handle: handle}
}

func defaultKey(gpu int) queueKey { return queueKey{format.DefaultQueue, uint64(gpu)} }

// of returns the queue that a handle means on a thread.
func (qs *queues) of(th *thread, handle uint64, isStream bool) *queue {
	key := keyOf(th, handle)
	q := qs.byKey[key]
	if q == nil {
		q = newQueue(th, handle, isStream)
		qs.set(key, q)
	}
	return q
}

// ofCall returns the queue that a call names.
func (qs *queues) ofCall(c *call) *queue { return qs.of(c.thread, c.Effect.Queue, c.Effect.Stream) }

// stream is of, for a handle that is known to be a stream's.
func (qs *queues) stream(th *thread, handle uint64) *queue { return qs.of(th, handle, true) }

// plain is of, for a handle that is no stream's.
func (qs *queues) plain(th *thread, handle uint64) *queue { return qs.of(th, handle, false) }

func (qs *queues) set(key queueKey, q *queue) {
	if qs.byKey == nil {
		qs.byKey = map[queueKey]*queue{}
	}
	qs.byKey[key] = q
}

func newQueue(th *thread, handle uint64, isStream bool) *queue {
	q := &queue{inOrder: isStream}
	q.gpu, q.stream = unknownGPU, new(label.Scratch).Stream(handle)
	switch {
	case handle == format.UnknownQueue:
		q.name, q.inOrder = "GPU queue unknown", false
	case handle == format.DefaultQueue:
		q.name, q.gpu, q.isDefault = "GPU default stream", th.gpu.number, true
		if th.gpu.known {
			q.name = fmt.Sprintf("GPU %d default stream", q.gpu)
		}
	case handle == format.ThreadQueue:
		q.name, q.joins = fmt.Sprintf("GPU stream of thread %#x", th.TID), true
		q.inOrder = th.TID != 0 // otherwise it stands for those of all threads
	case isStream:
		q.name = "GPU stream " + q.stream
	default:
		q.name = "GPU queue " + q.stream
	}
	return q
}

// alias returns the queue that has both a runtime's own handle and the one that a call of th used.
func (qs *queues) alias(th *thread, inner, used uint64) *queue {
	q := qs.byKey[queueKey{handle: inner}]
	switch {
	case q == nil:
		q = qs.stream(th, used)
		qs.set(queueKey{handle: inner}, q)
	case qs.byKey[keyOf(th, used)] != q: // the log began mid-run, and only now says which stream this is
		q.identity = newQueue(th, used, true).identity
		qs.set(keyOf(th, used), q)
	}
	return q
}

// make takes the call that made the queue with a handle. sawStart says that the log saw the process start.
func (qs *queues) make(c *call, handle uint64, sawStart bool) {
	if handle == 0 {
		return
	}
	e, gpu := &c.Effect, c.thread.gpu
	q := qs.of(c.thread, handle, e.Stream)
	q.inOrder, q.joins = e.InOrder || e.Stream, e.Joins
	if q.active {
		qs.activate(q)
	}
	switch {
	case e.NamesDevice:
		q.gpu, q.placed, qs.gpus.byHandle = e.Device, true, true
		qs.gpus.add(q.gpu)
	case e.Stream:
		q.gpu, q.placed = gpu.number, gpu.known || sawStart
		if gpu.known {
			q.name = fmt.Sprintf("GPU %d stream %s", q.gpu, q.stream)
		}
	}
}

func (qs *queues) activate(q *queue) {
	if !q.active {
		q.active, qs.active = true, append(qs.active, q)
	}
	if q.joins && !q.joined {
		q.joined, qs.joins = true, append(qs.joins, q)
	}
}

// joined returns the queues that a default queue may have to wait for. The caller may keep the list while it proves work.
func (qs *queues) joined() []*queue {
	if !slices.ContainsFunc(qs.joins, (*queue).isIdle) {
		return qs.joins
	}
	var busy []*queue
	for _, q := range qs.joins {
		q.joined = !q.isIdle()
		if q.joined {
			busy = append(busy, q)
		}
	}
	qs.joins = busy
	return busy
}

// setDevice takes a call that chooses a thread's GPU.
func (qs *queues) setDevice(th *thread, gpu int, workIsPending bool) {
	if workIsPending && !th.gpu.known && !qs.gpus.one {
		qs.gpus.add(th.gpu.number) // that work was taken for device 0's
	}
	*th.gpu = currentGPU{gpu, true}
	qs.gpus.add(gpu)
}

// gotDevice takes a call that tells a thread's GPU.
func (qs *queues) gotDevice(th *thread, gpu int, onlyThread bool) {
	guess := defaultKey(th.gpu.number)
	guessedWrong := !th.gpu.known && gpu != 0 // the log began mid-run, and this was taken for device 0
	if q := qs.byKey[guess]; q != nil && guessedWrong && onlyThread {
		delete(qs.byKey, guess)
		q.gpu = gpu
		qs.set(defaultKey(gpu), q)
	}
	*th.gpu = currentGPU{gpu, true}
	qs.gpus.add(gpu)
}

// place finds the GPU of a stream that was made before the log began, from a call that uses it.
// Programs launch kernels on a stream of the current GPU. A copy is weaker evidence.
func (q *queue) place(c *call) {
	if q.placed || q.isDefault || !c.thread.gpu.known {
		return
	}
	if c.Op() != format.Copy || q.gpu == unknownGPU {
		q.gpu = c.thread.gpu.number
	}
}

// workOn appends all the work that was submitted to a GPU up to a point.
func (qs *queues) workOn(targets []target, gpu int, upTo uint64) []target {
	qs.active = slices.DeleteFunc(qs.active, func(q *queue) bool {
		q.active = !q.isIdle()
		return !q.active
	})
	for _, q := range qs.active {
		if qs.gpus.holds(gpu, q) {
			targets = append(targets, target{queue: q, upTo: upTo})
		}
	}
	return targets
}

// defaultWorkBefore returns the default queue's work up to a point, if new work on q waits for any.
// The target ends at the last such work, since the default queue waits for others only that far.
func (qs *queues) defaultWorkBefore(q *queue, upTo uint64) (on target, found bool) {
	gpu := max(q.gpu, 0)
	if !q.joins || !qs.gpus.holds(gpu, q) {
		return target{}, false
	}
	def := qs.byKey[defaultKey(gpu)]
	if def == nil {
		return target{}, false
	}
	pending := def.works[def.head:]
	recent := pending[max(len(pending)-pair.MaxLanes, 0):] // each other thread may have added some since
	for _, ref := range slices.Backward(recent) {
		if ref.seq <= upTo && ref.get() != nil {
			return target{queue: def, upTo: ref.seq}, true
		}
	}
	return target{}, false
}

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

// arg returns the argument that names a GPU, if it has a number and there are others to tell it from.
func (g *gpusSeen) arg(gpu int) []model.Arg {
	if !g.several || g.byHandle || gpu == unknownGPU {
		return nil
	}
	return []model.Arg{model.IntArg(model.ArgGPU, int64(gpu))}
}
