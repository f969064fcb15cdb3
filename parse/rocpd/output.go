package rocpd

import (
	"fmt"
	"math"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// An output passes on records, one at a time and in the same memory.
type output struct {
	emit     func(*format.Record) error
	session  string // the recording in hand, if the file has several
	events   int64  // how many have been started
	badTimes int64  // how many of those had a time that no clock gives

	record format.Record
	work   format.Work
}

// A stretch is the process and the times of a row.
type stretch struct {
	pid, tid   int64
	start, end int64
}

// maxTime is the year 2116 on the wall clock. Two times up to it can be added without overflow.
const maxTime = 1<<62 - 1

// event starts a record of a row. An end of 0 means that the times were not measured.
func (o *output) event(kind format.Kind, row int64, at stretch) *format.Record {
	o.events++
	r := &o.record
	*r = format.Record{Kind: kind, Line: row, Session: o.session, PID: at.pid, TID: uint64(at.tid)}
	switch {
	case min(at.start, at.end) < 0 || max(at.start, at.end) > maxTime:
		o.badTimes++
	case at.end > 0:
		r.Time, r.End = model.Time(at.start), model.Time(at.end)
		r.Clock, r.Flags = format.Boot, format.Late
	}
	return r
}

// deviceWork starts a record of device work, for which the call with a correlation id asked.
func (o *output) deviceWork(row int64, at stretch, correlation int64) (*format.Record, *format.Work) {
	at.tid = 0
	r := o.event(format.Span, row, at)
	o.work = format.Work{Cause: format.Key(correlation)}
	r.Work, r.CorrelationID = &o.work, correlation
	return r, r.Work
}

// sample passes on the value of a counter at the start of a stretch. One that no graph can show becomes a message.
func (o *output) sample(row int64, at stretch, name string, value model.Arg) error {
	r := o.event(format.Counter, row, stretch{pid: at.pid, start: at.start, end: at.start})
	value.Name = "value"
	r.Name, r.End, r.Extra = name, 0, []model.Arg{value}
	if value.Kind == model.ArgText || math.IsInf(value.Number, 0) || math.IsNaN(value.Number) {
		r.Kind, r.Category = format.Instant, model.CategoryLog
	}
	return o.emit(r)
}

// fact passes on something about a process, unless the text is empty.
func (o *output) fact(pid int64, name, text string) error {
	if text == "" {
		return nil
	}
	return o.emit(&format.Record{Kind: format.Fact, Session: o.session, PID: pid, Name: name, Text: text})
}

// losses returns the damage that was seen in the rows themselves.
func (o *output) losses() []loss {
	if o.badTimes == 0 {
		return nil
	}
	return []loss{{model.DamageTime, fmt.Sprintf("rows with an impossible time, of which only the order is drawn: %d", o.badTimes)}}
}

func (o *output) report(losses ...loss) error {
	for _, lost := range losses {
		err := o.emit(&format.Record{Kind: format.Damage, Name: string(lost.kind), Text: lost.text})
		if err != nil {
			return err
		}
	}
	return nil
}
