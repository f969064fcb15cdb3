package timeline

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Message takes a runtime message, or a mark of the program's.
func (t *Timeline) Message(r *Record) {
	p, th := t.begin(&r.Source)
	t.message(p, th, r)
}

func (t *Timeline) message(p *process, th *thread, r *Record) {
	on := th
	if th == nil {
		switch th = p.actor(nil, nil); {
		case th.lane > 0:
			on = th
		case len(p.busy) == 0 && len(p.threads) == 0 && r.Category == model.CategoryLog:
			on = p.freeLane()
		default:
			on = p.unknownThread()
		}
	}
	if r.Category == model.CategoryLog {
		t.inside(th, r.Text)
	}
	s := t.newSpan(r.Category, r.Name, r.Line)
	s.Text, s.Status = r.Text, r.Status
	t.addInstant(s, on, t.now)
	if r.Flags&Counted != 0 {
		p.others.Append(r.Time)
	}
}

func (t *Timeline) addInstant(s *model.Span, th *thread, at moment) model.SpanID {
	s.Start, s.Track = at.on(!at.timed), t.threadTrack(th, index(!at.timed))
	if s.End = s.Start; !at.timed {
		s.Timing = model.TimingOrder
	}
	return t.b.Add(s)
}

// Fault takes a GPU fault at the given address, if any. One that names no
// process is given to none when there are several.
func (t *Timeline) Fault(r *Record, at []model.Region) {
	var p *process
	if r.PID == 0 && len(t.w.list) != 1 && (len(t.w.list) > 1 || len(t.run.list) > 1 && t.w.name == "") {
		t.flushOutput(t.w)
		t.w.sawUntimed()
		t.Records++
		p, t.now = t.owner(t.w), moment{tick: t.run.tick}
	} else {
		p, _ = t.begin(&r.Source)
	}
	s := t.newSpan(model.CategoryFault, r.Name, r.Line)
	s.Text, s.Memory, s.Status = r.Text, at, model.StatusFailed
	name, ticks := "GPU faults", !t.now.timed
	if s.Start = t.now.on(ticks); ticks {
		name, s.Timing = name+notMeasured, model.TimingOrder
	}
	s.End, s.Track = s.Start, t.processTrack(p, &p.faults[index(ticks)], model.TrackNotes, name, ticks)
	t.b.Add(s)
	if !p.faulted {
		p.info.Accounted = p.accounted && p.accountedAt == p.w.lost
	}
	p.faulted = true
}

// LeadingWords returns the start of a message up to its first value, to name it by.
func LeadingWords(text string) string {
	const most = 60
	end := 0
	for i := 0; i < len(text) && i < most; {
		next := lex.Name(text, i)
		word := text[i:next]
		if word == "" {
			if c := text[i]; c != ' ' && c != '-' && c != '\'' && c != '/' && (end > 0 && c != ']' || c >= 0x80) {
				break
			}
			if i++; text[i-1] == ']' && end > 0 {
				end = i
			}
			continue
		}
		if lex.IsDigit(word[0]) || len(word) > most {
			break
		}
		end, i = next, next
	}
	if name := strings.TrimLeft(text[:end], " \t!"); name != "" {
		return name
	}
	return "message"
}
