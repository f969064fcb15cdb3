package device

import (
	"slices"
	"sort"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/pair"
)

// A meter gives submitted work the times that the device reports for it later.
type meter struct {
	ledger   *ledger
	bySignal table[format.Key, workRef]
	held     []workRef // work whose times may still come, oldest first
}

// A measurement is what is known of when a piece of work ran. A copy may be measured in several pieces.
type measurement struct {
	expected int  // pieces that are still to be measured
	held     bool // the meter still waits for them
	hasTimes bool
	ran      interval
	timing   model.Timing // measured, or only the length
}

func (m *measurement) awaitsTimes() bool { return m.held && m.expected > 0 }
func (m *measurement) isMeasured() bool  { return m.hasTimes && m.expected <= 0 }

// setLength gives work a length whose place is unknown, unless it has times already.
func (m *measurement) setLength(length model.Time) {
	if !m.hasTimes {
		m.hasTimes, m.expected = true, 0
		m.ran, m.timing = interval{0, length}, model.TimingDuration
	}
}

func (m *measurement) add(ran interval, timing model.Timing) {
	if !m.hasTimes {
		m.hasTimes, m.ran = true, ran
	}
	m.ran = interval{min(m.ran.start, ran.start), max(m.ran.end, ran.end)}
	m.timing = max(m.timing, timing)
	m.expected--
}

// maxHeld bounds the work that waits for its times.
const maxHeld = 1 << 12

// expect says that w's times may come later, under a signal if that is not 0.
func (m *meter) expect(w *work, signal format.Key) {
	w.expected++
	if signal != 0 {
		m.bySignal.set(signal, w.ref())
	}
	if !w.held {
		w.held, m.held = true, append(m.held, w.ref())
		m.release(maxHeld)
	}
}

// release stops waiting for the times of all but the latest keep pieces of work.
func (m *meter) release(keep int) {
	for ; len(m.held) > 0; m.held = m.held[1:] {
		w := m.held[0].get()
		if w == nil {
			continue
		}
		if len(m.held) <= keep {
			break
		}
		w.held = false
		if w.proved {
			m.ledger.draw(w)
		}
	}
}

// measure gives times to the work that they fit, and reports whether any does.
func (m *meter) measure(times *format.Work, at *clock.At) bool {
	w := m.find(times, at)
	plausible := times.Start != 0 && times.End >= times.Start
	if w == nil || !plausible || m.ledger.account.faulted {
		return false
	}
	delete(m.bySignal, times.Signal)
	if w.category == model.CategoryCopy {
		describeCopy(w, times)
	}
	timing := model.TimingDuration
	if isOnLogClock(w, times, at) {
		timing = model.TimingMeasured
	}
	w.add(interval{times.Start, times.End}, timing)
	if w.isMeasured() {
		m.ledger.proveAndDraw(w, at)
	}
	return true
}

// isOnLogClock reports whether a device's times fit between the records around them. They may not, as after a suspend.
func isOnLogClock(w *work, times *format.Work, at *clock.At) bool {
	startsAfterSubmission := w.submitted.Timed && times.Start >= w.submitted.Time-clock.Slack
	endsBeforeReport := times.End <= at.Latest+clock.Slack
	// A report with no stamp may come long after the last record that has one.
	wasQueuedInTime := !at.Timed && times.Queued != 0 && times.Queued <= at.Latest
	return startsAfterSubmission && (endsBeforeReport || wasQueuedInTime)
}

// describeCopy gives a copy what the device's record says and its call did not.
func describeCopy(w *work, times *format.Work) {
	if times.Direction != model.DirectionUnknown {
		w.direction, w.name = times.Direction, label.Copy(times.Direction)
	}
	if w.bytes == 0 {
		w.bytes = times.Bytes
	}
}

// find looks for work by its signal, then by the call during which it was queued, and then as the oldest of its name.
func (m *meter) find(times *format.Work, at *clock.At) *work {
	signalled := m.bySignal[times.Signal].get()
	if times.Queued == 0 || signalled != nil && fits(signalled, times) {
		return signalled
	}
	m.held = slices.DeleteFunc(m.held, func(ref workRef) bool { return ref.get() == nil })
	for _, ref := range m.held {
		if isListRun(ref.work, times) {
			return ref.work
		}
	}
	queuedOnLogClock := times.Queued <= at.Latest
	if w := m.queuedAt(times.Queued); w != nil && queuedOnLogClock {
		return w
	}
	oldest := slices.IndexFunc(m.held, func(ref workRef) bool { return fits(ref.work, times) })
	if oldest < 0 {
		return nil
	}
	w := m.held[oldest].work
	callShouldHaveFitted := w.submitted.Timed && queuedOnLogClock && times.Signal == 0
	if callShouldHaveFitted {
		return nil
	}
	return w
}

// queuedAt returns the held work whose call was open at a time, or nil.
func (m *meter) queuedAt(queued model.Time) *work {
	later := sort.Search(len(m.held), func(i int) bool { return m.held[i].work.calledAt.start > queued })
	for _, ref := range slices.Backward(m.held[max(later-pair.MaxLanes, 0):later]) {
		w := ref.work
		if w.takesTimesByCall() && !w.listed && w.calledAt.holds(queued) {
			return w
		}
	}
	return nil
}

func (w *work) takesTimesByCall() bool { return w.expected > 0 && w.submitted.Timed }

// fits reports whether times may be those of w, going by its kind and name.
func fits(w *work, times *format.Work) bool {
	isKernel := times.Category == model.CategoryKernel
	sameKind := isKernel == (w.category == model.CategoryKernel)
	return w.expected > 0 && sameKind && (!isKernel || w.mayBeCalled(times.Name))
}

func (w *work) mayBeCalled(name string) bool { return !w.named || w.name == name }

// isListRun reports whether w is a run of the listed command that times are for.
// Tracers say that it was queued when it was appended, or when its list was executed.
func isListRun(w *work, times *format.Work) bool {
	if !w.listed || !w.takesTimesByCall() || w.category != times.Category {
		return false
	}
	return w.listedAt.holds(times.Queued) || fits(w, times) && w.calledAt.holds(times.Queued)
}
