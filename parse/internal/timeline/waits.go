package timeline

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A hostWait is a wait inside the runtime that a message announced.
type hostWait struct {
	open  bool
	name  string
	text  []byte
	start moment
	line  int64
	lost  uint64
	key   uint64
}

// BeginWait opens a host wait. With a Key it waits for that command, until
// EndWait. Without one it has no end line, and the thread's next line bounds it.
func (t *Timeline) BeginWait(r *Record) {
	p, named := t.begin(&r.Source)
	if named == nil && r.Key == 0 && (len(p.busy) != 1 || p.busy[0].lane == 0) {
		t.message(p, nil, r) // nothing says which line is its thread's next
		return
	}
	th := p.actor(named, nil)
	wait := &th.spin
	if r.Key != 0 {
		wait = &th.event
	}
	if wait.open {
		t.closeWait(th, wait, model.TimingBounded)
	}
	t.inside(th, r.Text)
	*wait = hostWait{true, t.keep(r.Name), append(wait.text[:0], r.Text...), t.now, r.Line, p.w.lost, r.Key}
	if named == nil && r.Key == 0 {
		p.spinning = th
	}
}

// EndWait ends the wait for the command r.Key, which has therefore finished.
func (t *Timeline) EndWait(r *Record) {
	p, named := t.begin(&r.Source)
	th := p.actor(named, func(c *call) bool { return c.th.event.open && c.th.event.key == r.Key })
	waited := th.event.open && th.event.key == r.Key
	if waited {
		timing := model.TimingMeasured
		if th.event.lost != p.w.lost {
			timing = model.TimingBounded
		}
		t.inside(th, "")
		t.closeWait(th, &th.event, timing)
	}
	command, known := p.commands[r.Key]
	if known {
		t.prove(p, command)
	}
	if !waited || known && !p.faulted {
		s := t.newSpan(model.CategoryLog, waitEnded, r.Line)
		if s.Text = r.Text; known {
			s.CorrelationID = command.correlation
		}
		if id := t.addInstant(s, th, t.now); known && !p.faulted {
			t.b.AddFlow(model.Flow{From: command.id, To: id})
		}
	}
}

// waitEnded names the instant that device work points to. An arrow to the wait
// itself would be reversed by newer Perfetto, since the wait often began first.
const waitEnded = "wait completed"

func (t *Timeline) closeWait(th *thread, wait *hostWait, timing model.Timing) {
	s := t.waitSpan(th, wait)
	s.End, s.Timing = max(t.now.time, s.Start), timing
	if th.p.w.lost-wait.lost > 1 {
		s.End = s.Start
	}
	t.b.Add(s)
}

func (t *Timeline) waitSpan(th *thread, wait *hostWait) *model.Span {
	wait.open = false
	s := t.newSpan(model.CategoryLog, wait.name, wait.line)
	s.Track, s.Start, s.Text, s.Timing = t.threadTrack(th, trackTimed), wait.start.time, lex.View(wait.text), model.TimingBounded
	return s
}

// finishWaits closes the waits that are open when the log ends. They are
// unfinished if their call is; otherwise the thread just had no more to say.
func (t *Timeline) finishWaits(th *thread, inCall bool) {
	for _, wait := range [...]*hostWait{&th.event, &th.spin} {
		if wait.open {
			s := t.waitSpan(th, wait)
			if s.End = s.Start; inCall {
				s.End, s.Status = model.NoEnd, model.StatusUnfinished
			}
			t.b.Add(s)
		}
	}
}
