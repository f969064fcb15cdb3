package timeline

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// device is what a process has asked of its GPUs.
type device struct {
	queues    map[queueKey]*queue
	lastQueue *queue
	lastKey   queueKey
	active    []*queue // those that may have work not proven finished
	kernels   map[uint64]string
	events    map[uint64]target
	commands  map[uint64]target
	captures  captures
	lists     lists
	gpus      gpusSeen

	pending     int // work not proven finished
	backlog     [2]backlog
	faulted     bool
	accounted   bool   // no work from before the log's start can be running
	accountedAt uint64 // the writer's count of lost records then
	worker      bool   // a worker thread submits commands after their calls return
	submitting  workRef
	unnamed     []workRef // launches whose kernel the worker has yet to name
	lastEnter   uint64    // the work submitted before the latest enter
	gpu         int       // the current device, for calls that name no thread
	knowsGPU    bool
	timing
}

type queueKey struct{ handle, within uint64 }

// A queue is a stream, queue or command list.
type queue struct {
	p       *process
	name    string
	stream  string // as the argument of that name
	gpu     int    // or unknownGPU
	placed  bool   // gpu is from the call that made the queue
	inOrder bool
	isNull  bool
	joins   bool // it and the null stream wait for each other
	active  bool

	work    []workRef // in order of submission; some may be stale
	head    int
	waits   []queueWait
	last    target     // the last kernel or copy, until a wait points at it
	rows    [2]workRef // the last unmeasured kernel and copy
	tracks  [rowCount][2]trackID
	covered uint64 // everything up to here is proven
}

// A queueWait makes the work after a point of a queue depend on other work.
type queueWait struct {
	after uint64
	on    target
}

// The rows of a queue.
const (
	rowKernels = iota
	rowCopies
	rowBarriers
	rowMeasured
	rowDurations
	rowCount
)

var rowNames = [rowCount]string{
	" kernels" + notMeasured, " copies" + notMeasured, " barriers" + notMeasured, "", " (lengths measured, places not)",
}

// maxHandles bounds each table of handles. Programs reuse far fewer.
const maxHandles = 1 << 19

// remember sets a handle's value, after forgetting all others if there are too many.
func remember[V string | uint64 | target | workRef | home | *list](table *map[uint64]V, handle uint64, value V) {
	if *table == nil || len(*table) >= maxHandles {
		*table = map[uint64]V{}
	}
	(*table)[handle] = value
}

// gpuOf returns a thread's current device, and whether a call has shown it.
func (th *thread) gpuOf() (*int, *bool) {
	if th.tid == 0 {
		return &th.p.gpu, &th.p.knowsGPU
	}
	return &th.gpu, &th.knowsGPU
}

func (th *thread) queueKey(handle uint64) queueKey {
	switch gpu, _ := th.gpuOf(); handle {
	case DefaultQueue:
		return queueKey{handle, uint64(*gpu)}
	case ThreadQueue:
		return queueKey{handle, th.tid}
	}
	return queueKey{handle: handle}
}

// queueOf returns the queue that a handle means on a thread.
func (th *thread) queueOf(handle uint64, isStream bool) *queue {
	p, key := th.p, th.queueKey(handle)
	if p.lastQueue != nil && p.lastKey == key {
		return p.lastQueue
	}
	q := p.queues[key]
	if q == nil {
		q = th.newQueue(handle, isStream)
		p.setQueue(key, q)
	}
	p.lastQueue, p.lastKey = q, key
	return q
}

func (p *process) setQueue(key queueKey, q *queue) {
	if p.queues == nil {
		p.queues = map[queueKey]*queue{}
	}
	p.queues[key], p.lastQueue = q, nil
}

func (th *thread) newQueue(handle uint64, isStream bool) *queue {
	q := &queue{p: th.p, gpu: unknownGPU, inOrder: isStream, stream: streamName(nil, handle)}
	gpu, known := th.gpuOf()
	switch handle {
	case UnknownQueue:
		q.name, q.inOrder = "GPU queue unknown", false
	case DefaultQueue:
		if q.name, q.gpu, q.isNull = "GPU default stream", *gpu, true; *known {
			q.name = fmt.Sprintf("GPU %d default stream", *gpu)
		}
	case ThreadQueue:
		q.name, q.inOrder = fmt.Sprintf("GPU stream of thread %#x", th.tid), th.tid != 0
		q.joins = true
	default:
		if q.name = "GPU queue " + q.stream; isStream {
			q.name = "GPU stream " + q.stream
		}
	}
	return q
}

func streamName(buf []byte, handle uint64) string {
	switch handle {
	case UnknownQueue:
		return ""
	case DefaultQueue:
		return "default"
	case ThreadQueue:
		return "per-thread"
	}
	return lex.View(strconv.AppendUint(append(buf[:0], "0x"...), handle, 16))
}

// streamName returns the text of a handle, valid until the next call.
func (t *Timeline) streamName(handle uint64) string { return streamName(t.handleText[:], handle) }

func (t *Timeline) queueTrack(q *queue, row int, ticks bool) model.TrackID {
	id := &q.tracks[row][index(ticks)]
	if *id == 0 {
		*id = t.addTrack(model.Track{Process: q.p.info.ID, Kind: model.TrackQueue, Name: q.name + rowNames[row]}, q.p.w, ticks)
	}
	return id.model()
}

// appendDims appends a size as "256, 1, 1".
func appendDims(b []byte, d *Dims) []byte {
	for i, n := range d {
		if n == 0 {
			break
		}
		if i > 0 {
			b = append(b, ", "...)
		}
		if n < 10 { // as most are
			b = append(b, '0'+byte(n))
		} else {
			b = strconv.AppendUint(b, n, 10)
		}
	}
	return b
}

// sizeText returns "GRID;WORKGROUP" for setSize. It is valid until the next call.
func (t *Timeline) sizeText(grid, workgroup *Dims) string {
	t.buf = appendDims(append(appendDims(t.buf[:0], grid), ';'), workgroup)
	return lex.View(t.buf)
}

func setSize(s *model.Span, text string) { s.Grid, s.Workgroup, _ = strings.Cut(text, ";") }

// A backlog is a counter of the work that is not yet known to have finished.
type backlog struct {
	track trackID
	at    model.Time
	value int64
	dirty bool
}

func (t *Timeline) count(w *work, change int64) {
	if w.category == model.CategoryBarrier {
		return
	}
	p, ticks := w.q.p, !w.start.timed
	b := &p.backlog[index(ticks)]
	if at := t.now.on(ticks); at > b.at {
		t.sample(p, ticks)
		b.at = at
	}
	b.value, b.dirty = b.value+change, true
}

func (t *Timeline) sample(p *process, ticks bool) {
	if b := &p.backlog[index(ticks)]; b.dirty {
		track := t.processTrack(p, &b.track, model.TrackCount, "GPU work not known finished", ticks)
		t.b.AddCounter(model.Counter{Track: track, Time: b.at, Value: b.value})
		b.dirty = false
	}
}
