package timeline

import (
	"slices"
	"sort"

	"github.com/tracemend/tracemend/model"
)

// timing is the state that turns packets and device clocks into times.
type timing struct {
	signals map[uint64]workRef
	held    []workRef // work whose real times may still come, oldest first
	rings   map[uint64]*ring
}

// A ring is the packets of one hardware queue that are not known to have finished.
type ring struct {
	packets []packet
	room    int // what they last grew by
}

type packet struct {
	index   uint64
	barrier bool // it starts only when all before it have finished
	work    workRef
}

// A Packet is what a line says about one submission to the hardware.
type Packet struct {
	Category        model.Category // a kernel's dispatch, a copy engine's piece, or a barrier
	Signal          uint64
	Bytes           int64
	Grid, Workgroup Dims

	Ring        uint64 // 0 unless Read and Write are known
	Read, Write uint64 // how far the device had read, and this packet's index
	Barrier     bool
}

const (
	// maxHeld bounds the work that waits for its real times.
	maxHeld = 1 << 12
	// clockSlack is how far device times may lie outside the lines around them
	// before their clock counts as another one.
	clockSlack = 1e6
)

// Packet takes the line of a packet.
func (t *Timeline) Packet(r *Record, pk *Packet) {
	p, named := t.begin(&r.Source)
	th := p.actor(named, canSubmit)
	w := th.current.get()
	if submitting := p.submitting.get(); submitting != nil && th.top() == nil {
		w = submitting
	}
	blit := w != nil && w.kernel != "" && pk.Category == model.CategoryKernel
	if w != nil && (w.proven || w.category != pk.Category && !blit || w.dispatched && w.category == model.CategoryKernel || th.top() != nil && th.top().damaged()) {
		w = nil
	}
	var ref workRef
	if w == nil {
		delete(p.signals, pk.Signal)
		t.message(p, named, r)
	} else {
		t.inside(th, r.Text)
		if w.dispatched = true; pk.Category == model.CategoryKernel {
			w.grid, w.group, ref = pk.Grid, pk.Workgroup, w.ref()
		}
		if !w.sized {
			w.bytes += pk.Bytes
		}
		if pk.Signal != 0 {
			t.expect(w, pk.Signal)
		}
		th.resume(w)
	}
	if pk.Ring != 0 && !p.faulted {
		t.advance(p, pk, ref)
	}
}

// advance applies the packet rules: once the device has read past a packet with
// the barrier bit, every packet before that one has finished. A copy engine's
// work is on no ring, so only a later kernel of its own stream says anything about it.
func (t *Timeline) advance(p *process, pk *Packet, ref workRef) {
	rg := p.rings[pk.Ring]
	if rg == nil {
		if p.rings == nil {
			p.rings = map[uint64]*ring{}
		}
		rg = new(ring)
		p.rings[pk.Ring] = rg
	}
	if n := len(rg.packets); n > 0 && pk.Write+maxLanes < rg.packets[n-1].index || n > maxPending {
		rg.packets = rg.packets[:0] // a new ring at an old address
	}
	done := 0
	for i, earlier := range rg.packets {
		if earlier.index >= pk.Read || i > done+maxLanes {
			break
		}
		if earlier.barrier {
			done = i
		}
	}
	for _, earlier := range rg.packets[:done] {
		if w := earlier.work.get(); w != nil && earlier.index < rg.packets[done].index && w.category == model.CategoryKernel {
			t.proveWork(w)
		}
	}
	if rg.packets = rg.packets[done:]; len(rg.packets) == cap(rg.packets) {
		rg.room = min(2*rg.room+8, 1024)
		rg.packets = slices.Grow(rg.packets, rg.room)
	}
	rg.packets = append(rg.packets, packet{pk.Write, pk.Barrier, ref})
}

// expect says that w's real times may come later, under the given signal if not 0.
func (t *Timeline) expect(w *work, signal uint64) {
	p := w.q.p
	if w.signals++; signal != 0 {
		remember(&p.signals, signal, w.ref())
	}
	if !w.held {
		w.held, p.held = true, append(p.held, w.ref())
		t.releaseHeld(p, maxHeld)
	}
}

// retire adds proven work to the trace, unless its real times may still come.
func (t *Timeline) retire(w *work) {
	if !w.held || w.signals <= 0 {
		t.emitWork(w)
	}
}

// releaseHeld stops waiting for the times of all but the latest keep pieces of work.
func (t *Timeline) releaseHeld(p *process, keep int) {
	for ; len(p.held) > 0; p.held = p.held[1:] {
		w := p.held[0].get()
		if w == nil {
			continue
		}
		if len(p.held) <= keep {
			break
		}
		if w.held = false; w.proven {
			t.emitWork(w)
		}
	}
}

// Times is a device's own account of when a piece of work ran.
type Times struct {
	Signal     uint64     // as in its Packet or Effect; else 0
	Queued     model.Time // when its call queued it, on the same clock; else 0
	Name       string     // of its kernel, if the line gives one
	Start, End model.Time

	// These are given with Queued.
	Category  model.Category
	Direction model.Direction
	Bytes     int64
}

// Measure gives real times to submitted work. It reports false if no work is known to fit.
func (t *Timeline) Measure(r *Record, times *Times) bool {
	p, _ := t.begin(&r.Source)
	w := p.measured(times)
	if w == nil || p.faulted || times.Start == 0 || times.End < times.Start {
		return false
	}
	delete(p.signals, times.Signal)
	if w.category == model.CategoryCopy {
		w.describeCopy(times)
	}
	// The device's clock can differ from the stamps, as after a suspend.
	length := model.TimingDuration
	if w.start.timed && times.Start >= w.start.time-clockSlack && (times.End <= p.last.time+clockSlack || !t.now.timed && times.Queued != 0 && times.Queued <= p.last.time) {
		length = model.TimingMeasured
	}
	if !w.hasLength {
		w.hasLength, w.length, w.began = true, length, times.Start
	}
	w.began, w.ended, w.length = min(w.began, times.Start), max(w.ended, times.End), max(w.length, length)
	if w.signals--; w.signals <= 0 {
		ref := w.ref()
		if t.proveWork(w); ref.get() != nil {
			t.emitWork(w)
		}
	}
	return true
}

// describeCopy gives a copy what the device's line says and its call did not.
func (w *work) describeCopy(times *Times) {
	if times.Direction != model.DirectionUnknown {
		w.direction, w.name = times.Direction, copyNames[times.Direction]
	}
	if w.bytes == 0 {
		w.bytes = times.Bytes
	}
}

// measured finds work by its signal, else by the call during which it was
// queued, else as the oldest of its name.
func (p *process) measured(times *Times) *work {
	fits := func(w *work) bool {
		return w != nil && w.signals > 0 && (times.Name == "" || !w.named || w.name == times.Name) &&
			(times.Queued == 0 || (times.Name != "") == (w.category == model.CategoryKernel))
	}
	if w := p.signals[times.Signal].get(); fits(w) || times.Queued == 0 {
		return w
	}
	live := p.held[:0]
	for _, ref := range p.held {
		if ref.get() != nil {
			live = append(live, ref)
		}
	}
	p.held = live
	for _, ref := range live {
		if ref.w.isRunOf(times) {
			return ref.w
		}
	}
	i := sort.Search(len(live), func(i int) bool { return live[i].w.callStart > times.Queued })
	for k := i - 1; k >= max(i-maxLanes, 0) && times.Queued <= p.last.time; k-- {
		if w := live[k].w; w.signals > 0 && !w.listed && w.start.timed && w.callStart <= times.Queued && times.Queued <= w.callEnd {
			return w
		}
	}
	if i := slices.IndexFunc(live, func(ref workRef) bool { return fits(ref.w) }); i >= 0 && (!live[i].w.start.timed || times.Signal != 0 || times.Queued > p.last.time) {
		return live[i].w
	}
	return nil
}
