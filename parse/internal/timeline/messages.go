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
	on, fromRuntime := th, r.Category == model.CategoryLog || r.Category == model.CategoryError
	if th == nil {
		switch th = p.actor(nil, nil); {
		case th.lane > 0:
			on = th
		case len(p.busy) == 0 && len(p.threads) == 0 && fromRuntime:
			on = p.freeLane()
		default:
			on = p.unknownThread()
		}
	}
	if fromRuntime {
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
