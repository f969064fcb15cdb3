package device

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A work is a kernel, a copy or a barrier that the log saw submitted. Its memory is reused once it has a span.
type work struct {
	workFacts
	args []byte
	deps []target // what had to finish before it could
}

// workFacts is the part of a work that holds no buffers.
type workFacts struct {
	seq         uint64 // its place in the order of submission; 0 once it has a span
	id, call    model.SpanID
	correlation int64
	queue       *queue
	position    model.Position
	submitted   clock.Moment
	calledAt    interval // the times of its call

	category        model.Category
	direction       model.Direction
	name            string
	copyKernel      string // the runtime's own kernel that does a copy
	bytes           int64
	grid, workgroup format.Dims
	buffers         func(args string) []model.Region

	named      bool // it has a kernel's own name
	sized      bool // bytes is the call's own figure
	dispatched bool // it has reached the hardware
	loose      bool // it may have run on another queue, so its end proves nothing about this one

	proved bool
	done   clock.Moment
	doneBy int64 // the line of the proof

	before  workRef // on its row
	next    clock.Moment
	hasNext bool

	measurement
	interrupts workRef  // of a runtime's own kernel: the work that was being submitted
	listed     bool     // it is one run of a command on a list
	listedAt   interval // the times of the call that put it there
}

type interval struct{ start, end model.Time }

func (i interval) holds(t model.Time) bool { return i.start <= t && t <= i.end }

// A workRef stays safe to use after its work's memory has been reused.
type workRef struct {
	work *work
	seq  uint64
}

// get returns the work, or nil if it has its span already.
func (r workRef) get() *work {
	if r.work != nil && r.work.seq == r.seq {
		return r.work
	}
	return nil
}

// pending is get for work that is not proved finished.
func (r workRef) pending() *work {
	w := r.get()
	if w == nil || w.proved {
		return nil
	}
	return w
}

func (w *work) ref() workRef { return workRef{w, w.seq} }

// A target is what a wait, an event or a dependency covers: one piece of work, or all of a queue up to a point.
type target struct {
	work  workRef
	queue *queue
	upTo  uint64
	// These are of the work that an arrow would come from.
	id          model.SpanID
	correlation int64
}

func (w *work) target() target {
	return target{work: w.ref(), id: w.id, correlation: w.correlation}
}

// pointFrom makes the arrow of t come from the same work as that of other.
func (t *target) pointFrom(other target) { t.id, t.correlation = other.id, other.correlation }

// span returns the work's span.
func (w *work) span(canvas *store.Canvas) *model.Span {
	s := canvas.Span(w.category, w.name, w.position)
	s.ID, s.CorrelationID, s.Stream = w.id, w.correlation, w.queue.stream
	s.Direction, s.Bytes, s.Kernel, s.Args = w.direction, w.bytes, w.copyKernel, lex.View(w.args)
	label.SetSizes(s, canvas.Labels().Sizes(&w.grid, &w.workgroup))
	s.Start, s.DoneBy = w.submitted.Drawn(), w.doneBy
	ticks := !w.submitted.Timed
	switch {
	case w.isMeasured() && w.timing == model.TimingMeasured:
		s.Start, s.End, s.DoneBy = w.ran.start, w.ran.end, 0
		s.Track = w.queue.track(canvas, rowMeasured, false)
	case w.isMeasured():
		s.End, s.Timing = s.Start+w.ran.end-w.ran.start, model.TimingDuration
		s.Track = w.queue.track(canvas, rowDurations, ticks)
	default:
		s.End, s.Timing = w.unmeasuredEnd()
		s.Track = w.queue.track(canvas, unmeasuredRow(w.category), ticks)
	}
	s.End = max(s.End, s.Start)
	if !w.proved {
		s.Status = model.StatusUnfinished
		if w.buffers != nil {
			s.Memory = w.buffers(s.Args)
		}
	}
	return s
}

// unmeasuredEnd returns how far work that the log does not time is drawn: up to
// its proof, or to the next submission on its row if that comes first.
func (w *work) unmeasuredEnd() (model.Time, model.Timing) {
	ticks := !w.submitted.Timed
	switch {
	case w.category == model.CategoryBarrier:
		return w.submitted.Drawn(), model.TimingOrder
	case w.hasNext && (!w.proved || w.next.Tick < w.done.Tick):
		return w.next.On(ticks), model.TimingOrder
	}
	end, timing := model.NoEnd, model.TimingBounded
	if w.proved {
		end = w.done.On(ticks)
	}
	shedWithoutProof := w.proved && w.doneBy == 0
	if ticks || shedWithoutProof {
		timing = model.TimingOrder
	}
	return end, timing
}
