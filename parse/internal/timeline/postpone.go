package timeline

import "github.com/tracemend/tracemend/model"

// A postponed record has its place in the stream, but may get more lines.
type postponed struct {
	pass   func() // nil if there is none
	format *Format
	tick   model.Time // before it
}

// Postpone keeps the present place for one untimed record, so that output which
// follows is drawn after it. pass must hand that record over. It is called by
// Resume, or before the writer's next record of any format.
func (t *Timeline) Postpone(pass func()) {
	if w := t.w; w.postponed.pass == nil {
		t.flushOutput(w)
		w.postponed = postponed{pass, t.format, t.run.tick}
		t.run.tick += step
	}
}

// Resume takes the writer's postponed record, if it has one.
func (t *Timeline) Resume() {
	if t.w.postponed.pass != nil {
		t.resume()
	}
}

func (t *Timeline) resume() {
	held, format, tick := t.w.postponed, t.format, t.run.tick
	t.w.postponed, t.format, t.run.tick = postponed{}, held.format, held.tick
	held.pass()
	t.format, t.run.tick = format, max(tick, t.run.tick)
}
