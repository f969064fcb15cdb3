package device

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// An account knows whether work can be running that the log does not show. Only
// if none can is the one kernel in flight at a fault proved to be its cause.
type account struct {
	settled   bool       // the log saw the process start, or saw earlier work end
	settledAt clock.Lost // what had been lost by then
	faulted   bool
	atFault   bool // it was complete at the first fault
}

func (a *account) settle(lost clock.Lost) { a.settled, a.settledAt = true, lost }

// fault takes a fault. One that a host call can cause leaves the account in doubt.
func (a *account) fault(lost clock.Lost, fromHost bool) {
	if !a.faulted {
		a.atFault = a.settled && a.settledAt == lost && !fromHost
	}
	a.faulted = true
}

func (a *account) isComplete() bool {
	if a.faulted {
		return a.atFault
	}
	return a.settled
}

// A backlog is the counter of kernels and copies that are not yet known to have finished.
type backlog struct {
	canvas         *store.Canvas
	timed, untimed level
}

// A level is the backlog on one clock. Changes at one time make one sample.
type level struct {
	track   store.Slot
	at      model.Time
	value   int64
	changed bool
}

func (b *backlog) change(w *work, by int64, at *clock.At) {
	if w.category == model.CategoryBarrier {
		return
	}
	l := &b.timed
	if !w.submitted.Timed {
		l = &b.untimed
	}
	now := at.On(!w.submitted.Timed)
	if now > l.at {
		b.sample(l)
		l.at = now
	}
	l.value += by
	l.changed = true
}

func (b *backlog) sample(l *level) {
	if !l.changed {
		return
	}
	track := b.canvas.Track(&l.track, model.Track{Kind: model.TrackCount, Name: "GPU work not known finished"}, l == &b.untimed)
	b.canvas.AddCounter(model.Counter{Track: track, Time: l.at, Value: l.value})
	l.changed = false
}

func (b *backlog) finish() {
	for _, l := range [...]*level{&b.timed, &b.untimed} {
		b.sample(l)
		l.value = 0
	}
}
