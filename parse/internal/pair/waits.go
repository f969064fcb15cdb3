package pair

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// Waits draws the waits that a runtime announces inside its calls.
type Waits struct {
	canvas  *store.Canvas
	threads *Threads
	// spinning is the lane whose wait the next record ends, where records name no thread.
	spinning *Thread
}

// threadWaits is what one thread may be waiting for.
type threadWaits struct {
	keyed wait // for a piece of work, until a record says that it is done
	spin  wait // with no end record, so the thread's next record bounds it
}

type wait struct {
	open  bool
	key   format.Key
	name  string
	text  []byte
	start clock.At
}

// NewWaits returns the waits of some threads.
func NewWaits(canvas *store.Canvas, threads *Threads) *Waits {
	return &Waits{canvas: canvas, threads: threads}
}

// Begin opens a wait. named is the thread that the record names, or nil.
func (ws *Waits) Begin(named *Thread, r *format.Record, at *clock.At) {
	busy := ws.threads.busy
	endsAtNextRecord := named == nil && r.Key == 0
	nextRecordIsOwn := len(busy) == 1 && busy[0].IsLane()
	if endsAtNextRecord && !nextRecordIsOwn {
		ws.threads.Message(nil, r, at)
		return
	}
	th := ws.threads.Actor(named, nil)
	w := &th.waits.spin
	if r.Key != 0 {
		w = &th.waits.keyed
	}
	ws.close(th, w, at.Moment, at.Lost, model.TimingBounded)
	th.Note(r.Text, at)
	w.open, w.key, w.start = true, r.Key, *at
	w.name, w.text = ws.canvas.Keep(r.Name), append(w.text[:0], r.Text...)
	if endsAtNextRecord {
		ws.spinning = th
	}
}

// SawRecord ends the wait that a record bounds, if any. named is the thread that the record names, or nil.
func (ws *Waits) SawRecord(named *Thread, at *clock.At) {
	th := named
	if th == nil {
		th, ws.spinning = ws.spinning, nil
	}
	if th != nil && th.waits.spin.open {
		ws.close(th, &th.waits.spin, at.Moment, at.Lost, model.TimingBounded)
	}
}

// End ends the wait for the work with a key. It returns the record's thread, and whether that was waiting.
func (ws *Waits) End(named *Thread, key format.Key, at *clock.At) (th *Thread, waited bool) {
	waits := func(th *Thread) bool { return th.waits.keyed.open && th.waits.keyed.key == key }
	th = ws.threads.Actor(named, func(c *Call) bool { return waits(c.Thread) })
	if !waits(th) {
		return th, false
	}
	timing := model.TimingMeasured
	if th.waits.keyed.start.Lost != at.Lost {
		timing = model.TimingBounded
	}
	th.Note("", at)
	ws.close(th, &th.waits.keyed, at.Moment, at.Lost, timing)
	return th, true
}

// leave ends a thread's wait for work, since the thread has left the call. Its last record there was at last.
func (ws *Waits) leave(th *Thread, last clock.Moment, lost clock.Lost) {
	ws.close(th, &th.waits.keyed, last, lost, model.TimingBounded)
}

// close draws a wait if it is open.
func (ws *Waits) close(th *Thread, w *wait, end clock.Moment, lost clock.Lost, timing model.Timing) {
	if !w.open {
		return
	}
	s := ws.span(th, w, timing)
	if !lost.HidesCall(w.start.Lost) {
		s.End = max(end.On(!w.start.Timed), s.Start)
	}
	ws.canvas.Add(s)
}

// span closes a wait and starts its span, with no length.
func (ws *Waits) span(th *Thread, w *wait, timing model.Timing) *model.Span {
	w.open = false
	if !w.start.Timed {
		timing = model.TimingOrder
	}
	s := ws.canvas.Span(model.CategoryLog, w.name, w.start.Position)
	s.Track, s.Text, s.Timing = ws.threads.Track(th, !w.start.Timed), lex.View(w.text), timing
	s.Start, s.End = w.start.Drawn(), w.start.Drawn()
	return s
}

// finish draws the waits that are open when the log ends. They are unfinished
// if their call is; otherwise the thread just had no more to say.
func (ws *Waits) finish(th *Thread, insideCall bool) {
	for _, w := range [...]*wait{&th.waits.keyed, &th.waits.spin} {
		if !w.open {
			continue
		}
		s := ws.span(th, w, model.TimingBounded)
		if insideCall {
			s.End, s.Status = model.NoEnd, model.StatusUnfinished
		}
		ws.canvas.Add(s)
	}
}
