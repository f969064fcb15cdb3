package timeline

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// The kinds of fault that several emitters report. The summary joins reports of one kind only.
const (
	MemoryFault       = "Memory access fault"
	HardwareException = "Hardware exception"
	QueueAbort        = "Queue abort"
)

// A Fault is what a report of a GPU fault says. What it does not say is zero.
type Fault struct {
	Kind   string
	Reason string // in the emitter's words, or its error code
	Kernel string
	Queue  uint64 // the hardware queue
	Memory []model.Region
	Advice string // how to find the kernel, for a process that no format has advice on
	// FromHost says that a host call can cause this kind, so a kernel is not to blame just for being in flight.
	FromHost bool
}

// SetAddress reads the address that text starts with. One that nothing follows may be cut, and is left out.
func (f *Fault) SetAddress(text string) {
	end := strings.IndexAny(text, ".,]")
	if end < 0 {
		return
	}
	address := text[:end]
	if address == "(nil)" || strings.HasPrefix(address, "0") && lex.Name(address, 0) == end {
		f.Memory = []model.Region{{Name: "address", Address: lex.Pointer(address)}}
	}
}

// blame holds the kernels that were named ahead of a fault's report, by hardware queue.
// A name is empty if the log gave several for one queue.
type blame map[uint64]string

// maxBlamed is far more than the queues that abort at once.
const maxBlamed = 1 << 10

// Blame says that the next fault of a hardware queue lies in a kernel. With queue 0, it is the next that names no queue.
func (t *Timeline) Blame(queue uint64, kernel string) {
	w := t.w
	if w.blamed == nil || len(w.blamed) == maxBlamed {
		w.blamed = blame{}
	}
	other, named := w.blamed[queue]
	if named && other != kernel && queue != 0 {
		kernel = ""
	}
	w.blamed[queue] = strings.Clone(kernel)
}

// take returns the kernel that was named for a queue, and forgets it.
func (b blame) take(queue uint64) string {
	kernel := b[queue]
	delete(b, queue)
	return kernel
}

// Fault takes the report of a GPU fault. One that names no process is given to none when there are several.
func (t *Timeline) Fault(r *Record, f *Fault) {
	var p *process
	if r.PID == 0 && len(t.w.list) != 1 && (len(t.w.list) > 1 || len(t.run.list) > 1 && t.w.name == "") {
		t.flushOutput(t.w)
		t.w.sawUntimed()
		t.Records++
		p, t.now = t.owner(t.w), moment{tick: t.run.tick}
	} else {
		p, _ = t.begin(&r.Source)
	}
	s := t.newSpan(model.CategoryFault, f.Kind, r.Line)
	s.Text, s.Result, s.Memory, s.Status = r.Text, f.Reason, f.Memory, model.StatusFailed
	s.Kernel = t.w.blamed.take(f.Queue)
	if f.Kernel != "" {
		s.Kernel = f.Kernel
	}
	name, ticks := "GPU faults", !t.now.timed
	if ticks {
		name, s.Timing = name+notMeasured, model.TimingOrder
	}
	s.Start = t.now.on(ticks)
	s.End, s.Track = s.Start, t.processTrack(p, &p.faults[index(ticks)], model.TrackNotes, name, ticks)
	t.b.Add(s)
	if p.info.Advice.Cause == "" {
		p.info.Advice.Cause = f.Advice
	}
	if !p.faulted {
		p.info.Accounted = p.accounted && p.accountedAt == p.w.lost && !f.FromHost
	}
	p.faulted = true
}
