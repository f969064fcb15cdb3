package roctracer

import (
	"strings"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/formats/counter"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// shared is what both of this package's decoders use.
type shared struct {
	t       *timeline.Timeline
	effects symbol.Cache[*timeline.Effect]
	kernels symbol.Kernels
	effect  timeline.Effect
	op      timeline.Operation // its Record serves for calls too
}

// interval starts the record of a line whose begin time is given. The line's own Time is its end.
func (d *shared) interval(l *lines.Line, begin int64) *timeline.Record {
	r := &d.op.Record
	r.Reset(l)
	if r.Time, r.End = model.Time(begin), r.Time; r.Clock == lines.Doubtful {
		if max(r.Time-r.End, r.End-r.Time) > model.Time(time.Hour) {
			r.Time = r.End
		}
		r.End, r.Clock, r.Flags = r.Time, lines.Late, timeline.Doubted
	}
	return r
}

// operation passes on device work, whose Record is in d.op already.
func (d *shared) operation(name string, at timeline.Place, bytes int64) {
	kind := rocm.OperationOf(name)
	if !kind.Generic {
		name = d.kernels.View(name)
	}
	op := &d.op
	op.Place, op.Direction, op.Generic, op.Bytes = at, kind.Direction, kind.Generic, bytes
	op.Name, op.Category, op.TID = name, kind.Category, 0
	d.t.Operation(&d.op)
}

type toolDecoder struct {
	shared
	last        [3]int64 // the times and thread of the previous HIP line
	lastID      int64
	expectStart bool
	starts      map[int64]uint64 // rocTX starts so far, by pid
	dispatch    timeline.Operation
	dispatched  bool
}

func (d *toolDecoder) Decode(l *lines.Line) lines.Kind {
	if d.dispatched && l.Form != formCounter {
		d.Flush(true)
	}
	s := l.Text
	switch l.Form {
	case formHIP:
		return d.hipCall(l)
	case formHSA:
		d.hsaCall(l)
	case formOperation:
		if l.Verdict == lines.Partial {
			return lines.Damaged
		}
		colon := lex.NumberEnd(s, 0)
		end := lex.NumberEnd(s, colon+1)
		device, queue, _ := pair(s, lex.Spaces(s, end))
		d.interval(l, lex.Int(s)).Key = uint64(lex.Int(s[l.End+1:]))
		d.operation(s[l.Body:l.End], timeline.Place{Device: device, Queue: queue}, 0)
	case formAsyncCopy:
		r := d.interval(l, lex.Int(s))
		r.Layer, r.Key, r.Flags = timeline.LayerDriver, uint64(lex.Int(strings.TrimPrefix(s[l.Body:], ":"))), r.Flags|timeline.FromZero
		d.operation("Copy", timeline.Place{Device: -1, What: "HSA copies"}, 0)
	case formRange:
		d.rocTX(l)
	case formHeader:
		d.expectStart = true
		if strings.Contains(s, "trace control") || strings.Contains(s, "disabled") {
			return lines.Output // it explains gaps in the trace
		}
		d.t.Header(&timeline.Source{Line: l.Number, PID: l.PID})
	case formStart:
		if !d.expectStart {
			return lines.Output
		}
		d.expectStart = false
	case formDispatch:
		d.readDispatch(l)
	case formCounter:
		name, value, _ := strings.Cut(strings.TrimPrefix(s, ", "), " (")
		arg, ok := counter.Arg("", strings.TrimSuffix(value, ")"))
		if !d.dispatched || !ok {
			return lines.Output
		}
		arg.Name = d.kernels.Name(name)
		d.dispatch.Extra = append(d.dispatch.Extra, arg)
	}
	return lines.Record
}

// lostName stands for the text of a cut marker, which still has a time, a place among the calls or an end.
const lostName = "(name lost)"

func (d *toolDecoder) hipCall(l *lines.Line) lines.Kind {
	s := l.Text
	r := d.interval(l, lex.Int(s))
	r.Name, r.Flags = s[l.Body:l.Mid], r.Flags|timeline.Counted
	same := [3]int64{int64(r.Time), int64(r.End), int64(l.TID)}
	if same == d.last {
		d.t.Damage(model.DamageRepeated, l.Number, s)
		return lines.Record
	}
	d.last = same
	var rest string
	if l.Verdict != lines.Partial {
		r.Args, rest = s[l.Mid+1:l.End], s[l.End+1:]
	}
	if r.Name == "MARK" {
		if text, ok := strings.CutPrefix(r.Args, "name("); ok {
			r.Args = strings.TrimSuffix(text, ")")
		}
		if r.Category, r.Name = model.CategoryMarker, r.Args; l.Verdict == lines.Partial {
			r.Name = lostName
		}
		d.t.Message(r)
		return lines.Record
	}
	if id := lex.Back(rest, len(rest), lex.IsDigit); strings.HasSuffix(rest[:id], " :") {
		r.Key, rest = uint64(lex.Int(rest[id:])), rest[:id-2]
	} else if l.Suspect && !strings.HasSuffix(rest, ")") { // the kernel's name may be cut
		rest = ""
	}
	r.Effect = d.effectOf(r.Name, r.Args)
	if kernel, ok := strings.CutPrefix(rest, " kernel="); ok && r.Effect == &d.effect && !strings.HasSuffix(kernel, ";") {
		r.Effect.Name = d.kernels.View(kernel)
	}
	if e := r.Effect; e != nil && e.Op == timeline.Free {
		r.Effect = &timeline.Effect{} // not every build prints what hipMalloc returned, so blocks are not followed
	}
	d.t.Call(r)
	return lines.Record
}

func (d *toolDecoder) hsaCall(l *lines.Line) {
	s := l.Text
	r := d.interval(l, lex.Int(s))
	r.Name, r.Layer = s[l.Body:l.Mid], timeline.LayerDriver
	if l.Verdict != lines.Partial {
		r.Args = s[l.Mid+1 : l.End]
		var id string
		r.Result, id, _ = strings.Cut(s[min(int(l.End)+len(") = "), len(s)):], " :")
		if id != "" {
			r.Key = uint64(d.hsaID(r.Name, id))
		}
		if r.Result != "0" {
			r.Status = hsaStatus(r.Name, r.Result)
		}
	}
	if e := d.effects.Get(r.Name, rocm.Effect); e != nil && e.Op == timeline.Copy {
		d.effect = timeline.Effect{Op: timeline.Copy}
		if args := strings.Split(r.Args, ", "); len(args) > 4 && !strings.HasSuffix(r.Name, "_rect") {
			d.effect.Bytes = int64(lex.Handle(strings.TrimPrefix(args[4], "<uint64_t ")) % lex.MaxNumber)
		}
		r.Effect, r.Flags = &d.effect, r.Flags|timeline.Counted
	}
	d.t.Call(r)
}

// hsaID reads an id, which after a string argument is printed in hex with no prefix.
func (d *toolDecoder) hsaID(call, text string) int64 {
	id, end := lex.Number(text, 0)
	if end < len(text) || takesString(call) {
		v, _ := lex.Hex(text, 0)
		if hex := int64(v % lex.MaxNumber); end < len(text) || max(hex-d.lastID, d.lastID-hex) < max(id-d.lastID, d.lastID-id) {
			id = hex
		}
	}
	d.lastID = id
	return id
}

// The HSA statuses, other than 0, that are no errors.
const (
	hsaInfoBreak     = 1
	hsaCUMaskReduced = 44
)

// hsaStatus tells an error code from the values that some calls return. A code
// is in hex after a string argument, so its size says nothing.
func hsaStatus(call, result string) model.Status {
	switch code := lex.Int(result); {
	case code <= hsaInfoBreak || code == hsaCUMaskReduced,
		lex.HasAny(call, "_signal_load", "_signal_wait", "_signal_exchange", "_signal_cas", "_index_", "hsaKmt"):
		return model.StatusOK
	case lex.HasAny(call, "_get_", "_info", "_lock"): // the runtime asks these to find things out
		return model.StatusNegative
	}
	return model.StatusFailed
}

// rocTX reads a mark (0), a push (1), a pop (2), a start (3) or a stop (4).
func (d *toolDecoder) rocTX(l *lines.Line) {
	s, r := l.Text, &d.op.Record
	r.Reset(l)
	r.Category, r.Pairing = model.CategoryMarker, timeline.Nested
	if r.Name = strings.TrimSuffix(s[l.Mid:], `"`); l.Verdict == lines.Partial {
		r.Name = lostName
	}
	kind := s[l.Body]
	if kind >= '3' {
		r.Pairing, r.Key = timeline.Keyed, uint64(lex.Int(s[l.Body+2:]))
	}
	switch kind {
	case '0':
		d.t.Message(r)
	case '2', '4':
		r.Name = ""
		d.t.Exit(r)
	case '3':
		if d.starts == nil {
			d.starts = map[int64]uint64{}
		}
		if d.starts[l.PID]++; r.Key == 0 { // some builds print 0 on every start, and count on stops
			r.Key, r.Flags = d.starts[l.PID], timeline.Counted
		}
		fallthrough
	default:
		d.t.Enter(r)
	}
}

// readDispatch holds a line of results.txt until its counters have come.
func (d *toolDecoder) readDispatch(l *lines.Line) {
	s := l.Text
	props, rest, _ := strings.Cut(s, `kernel-name("`)
	end := max(strings.LastIndex(rest, `")`), 0)
	field := func(keys ...string) int64 {
		for _, key := range keys {
			if value := lex.After(props, key); value != "" {
				return lex.Int(value)
			}
		}
		return 0
	}
	op := &d.dispatch
	*op = timeline.Operation{Extra: op.Extra[:0], Place: timeline.Place{Device: field("gpu-id(", "gpu_id("), Queue: field("queue-id(", "queue_id(")}}
	op.Reset(l)
	op.Category, op.Layer = model.CategoryKernel, timeline.LayerDriver
	op.Name, op.Grid[0], op.Workgroup[0] = d.kernels.Name(rest[:end]), uint64(field(" grd(")), uint64(field(" wgr("))
	if times := strings.Split(lex.Between(rest[end:], " time(", ')'), ","); len(times) == 4 {
		op.Time, op.End = model.Time(lex.Int(times[1])), model.Time(lex.Int(times[2]))
	} else {
		op.Time, op.End = model.Time(lex.Int(lex.After(rest[end:], "start_time("))), model.Time(lex.Int(lex.After(rest[end:], "end_time(")))
	}
	if d.dispatched = true; op.Time > 0 && l.Verdict != lines.Partial {
		op.Clock = lines.Late
	}
}

func (d *toolDecoder) Flush(end bool) {
	if d.dispatched && end {
		d.dispatched = false
		d.t.Operation(&d.dispatch)
	}
}
