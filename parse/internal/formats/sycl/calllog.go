package sycl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// CallLog is the call logs of unitrace, onetrace, ze_tracer and cl_tracer, and
// of the OpenCL Intercept Layer. Times, pids and threads are all optional.
//
//	>>>> [564362] <PID:23047> <TID:23049> zeEventHostReset: hEvent = 0x563e7cd9fd90
//	<<<< [568037] <PID:23047> <TID:23049> zeEventHostReset [1171 ns] -> ZE_RESULT_SUCCESS(0x0)
//	>>>> Time: 132895 TID = 15783 TNum = 2 clCreateKernel: program = 0x7f0af8006bf8, kernel_name = _ZTS8fill_buf; EnqueueCounter: 0
//	<<<< Time: 133197 TID = 15783 TNum = 2 clCreateKernel: returned 0x7f0af9459b58 -> CL_SUCCESS
//	<PID:23047> Device Timeline (queue: 0x55d0): GEMM<1> [ns] = 100 (append) 200 (submit) 300 (start) 400 (end)
//	Thread 7 Device 21968 : "GEMM[SIMD32 {4; 1; 1} {64; 1; 1}]" [ns] 100 (append) 200 (submit) 300 (start) 400 (end)
//	Device Timeline for GEMM [ns] = 100 (append) 200 (submit) 300 (start) 400 (end)
//	Device Timeline for GEMM (enqueue 1) = 100 ns (queued), 200 ns (submit), 300 ns (start), 400 ns (end)
var CallLog = timeline.Format{
	Name:    "Level Zero or OpenCL call log",
	Runtime: "Level Zero or OpenCL",
	Advice:  advice,
	Grammar: func() lines.Grammar { return callGrammar{} },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &callDecoder{calls: calls{t: t}} },
}

// The forms of a call log's line. In its Head, the name is [Body:Mid], and End is where an exit's arrow starts.
const (
	callEnter = iota + 1
	callExit
	callDevice
	callError
)

type callGrammar struct{}

func (g callGrammar) Fork() lines.Grammar { return g }

func (callGrammar) Scan(s string, h *lines.Head) {
	switch {
	case strings.HasPrefix(s, ">>>> ") || strings.HasPrefix(s, "<<<< "):
		scanCallLine(s, h)
	case strings.HasPrefix(s, "<PID:"):
		if pid, end := lex.Number(s, len("<PID:")); lex.At(s, end, "> Device Timeline (") {
			h.PID, h.Body, h.Mid = pid, int32(end+2), int32(end+2)
			scanDeviceLine(s, h)
		}
	case strings.HasPrefix(s, "Device Timeline (") || strings.HasPrefix(s, "Device Timeline for ") || strings.HasPrefix(s, "Thread ") && strings.Contains(s, " [ns] "):
		scanDeviceLine(s, h)
	case strings.HasPrefix(s, "ERROR! cl"):
		h.Verdict, h.Form = lines.Open, callError
	}
}

func scanDeviceLine(s string, h *lines.Head) {
	if h.Verdict = lines.Partial; strings.HasSuffix(s, " (end)") && strings.Contains(s, " (start)") {
		h.Verdict, h.Form = lines.Whole, callDevice
	}
}

func scanCallLine(s string, h *lines.Head) {
	i := 5
	field := func(before, after string) (v int64, ok bool) {
		if lex.At(s, i, before) {
			v, end := lex.Number(s, i+len(before))
			if ok = end > i+len(before) && lex.At(s, end, after); ok {
				i = lex.Spaces(s, end+len(after))
				return v, true
			}
		}
		return 0, false
	}
	ns, timed := field("[", "]")
	if us, ok := field("Time: ", " "); ok {
		ns, timed = min(us, lex.MaxNumber/1000)*1000, true
	}
	pid, _ := field("<PID:", ">")
	tid, ok := field("<TID:", ">")
	if !ok {
		tid, _ = field("TID = ", " ")
	}
	if number, ok := field("TNum = ", " "); ok && tid == 0 {
		tid = number + 1
	}
	name := lex.Name(s, i)
	if name-i < 4 || s[i:i+2] != "ze" && s[i:i+2] != "cl" {
		if i > 5 || lex.At(s, i, "[") && len(s) < 28 {
			h.Verdict = lines.Partial
		}
		return
	}
	h.Verdict, h.Time, h.PID, h.TID, h.Body, h.Mid, h.End = lines.Open, ns, pid, uint64(tid), int32(i), int32(name), int32(len(s))
	if timed {
		h.Clock = lines.Live
	}
	isTracer := s[5] == '[' || s[i] == 'z'
	if h.Form = callEnter; s[0] == '<' {
		h.Form = callExit
		if arrow := strings.LastIndex(s, " -> "); arrow >= name {
			if h.End = int32(arrow); s[len(s)-1] == ')' || strings.HasSuffix(s, " CL_SUCCESS") && !isTracer {
				h.Verdict = lines.Whole
			} else if isTracer {
				h.Verdict = lines.Partial
			}
		} else if isTracer { // only the Intercept Layer before 2018 prints no result
			h.Verdict = lines.Partial
		}
	}
	if name == len(s) && isTracer {
		h.Verdict, h.Form = lines.Partial, 0
	}
}

func (callGrammar) Find(s string) int {
	first := -1
	for _, mark := range [...]string{">>>> ", "<<<< "} {
		at := find(s, mark, func(at int) int {
			var h lines.Head
			if scanCallLine(s[at:], &h); h.Form == 0 {
				return 0
			}
			return at
		})
		if at > 0 && (first < 0 || at < first) {
			first = at
		}
	}
	if first < 0 && strings.HasSuffix(s, " (end)") {
		at := strings.Index(s, "Device Timeline ")
		if at > 0 && strings.HasSuffix(s[:at], "> ") {
			if pid := lex.Back(s, at-2, lex.IsDigit); strings.HasSuffix(s[:pid], "<PID:") {
				at = pid - len("<PID:")
			}
		}
		if at > 0 {
			return at
		}
	}
	return first
}

func (callGrammar) IsFragment(s string) bool {
	return lex.HasAny(s, "-> ZE_RESULT_", "-> CL_SUCCESS", "<TID:", " TNum = ", "; EnqueueCounter", " (submit)")
}

type callDecoder struct {
	calls
	devices symbol.Cache[string]
}

func (d *callDecoder) Decode(l *lines.Line) lines.Kind {
	if endsInName(l) {
		return lines.Damaged
	}
	s := l.Text
	r := d.start(l, timeline.LayerDriver)
	r.Name = s[l.Body:l.Mid]
	switch l.Form {
	case callError:
		d.message(l, s, true)
	case callDevice:
		d.deviceTimes(r, s[l.Body:])
	case callEnter:
		if l.Verdict != lines.Partial {
			d.arguments(r, s[l.Mid:])
		}
		d.t.Enter(r)
	default:
		if r.Flags = timeline.NoResult; l.Verdict != lines.Partial {
			d.outcome(r, s[l.Mid:l.End], s[min(int(l.End)+len(" -> "), len(s)):])
		}
		d.t.Exit(r)
	}
	return lines.Record
}

// endsInName reports whether a line that may be cut has nothing to show that its name is whole.
func endsInName(l *lines.Line) bool {
	return (l.Suspect || l.Verdict == lines.Partial) && int(l.Mid) == len(l.Text)
}

// arguments reads ": queue = 0x25abc488, ..." or "( _ZTS8fill_buf ): queue = ...; EnqueueCounter: 3".
func (d *callDecoder) arguments(r *timeline.Record, s string) {
	var kernel, counter string
	if rest, ok := strings.CutPrefix(s, "( "); ok {
		kernel, s, _ = strings.Cut(rest, " )")
	}
	if last := lex.Back(s, len(s), lex.IsDigit); strings.HasSuffix(s[:last], "EnqueueCounter: ") {
		s, counter = strings.TrimSuffix(s[:last-len("EnqueueCounter: ")], "; "), s[last:]
	}
	r.Args = lex.Trim(strings.TrimPrefix(s, ":"))
	if d.read(r); r.Effect == nil {
		return
	}
	if r.Effect.Timed = true; counter != "" {
		r.Effect.Signal = uint64(lex.Int(counter)) + 1
	}
	if kernel != "" && r.Effect.Op == timeline.Launch {
		r.Effect.Name = d.kernels.Name(kernel)
	}
}

// outcome reads " [938524 ns] hKernel = 0x1fa33f0", ": returned 0x25aa9408" or " created event = 0x271d99b8".
// The tracer's own figure leaves out its logging, so it serves only where lines have no times.
func (d *callDecoder) outcome(r *timeline.Record, values, result string) {
	r.Flags, r.Outputs, r.Result = 0, lex.Trim(strings.TrimPrefix(values, ":")), lex.TrimEnd(lex.Before(result, '('))
	if r.Result != "ZE_RESULT_SUCCESS" {
		r.Status = status(r.Name, r.Result)
	}
	if strings.HasPrefix(values, " [") && r.Clock == lines.Untimed {
		r.Duration, r.Flags = model.Time(min(lex.Int(r.Outputs[1:]), 1<<52)), timeline.HasDuration
	}
	if event, ok := strings.CutPrefix(values, " created event = "); ok { // a mapped address may follow
		r.Out = lex.Handle(event)
	} else if last := strings.LastIndexByte(values, ' '); last > 0 && !strings.HasSuffix(values, "]") && !strings.Contains(values, "Events = ") {
		r.Out = lex.Handle(values[last+1:])
	}
}

func (d *callDecoder) deviceTimes(r *timeline.Record, s string) {
	before := func(labels ...string) model.Time {
		for _, label := range labels {
			if at := strings.LastIndex(s, label); at >= 0 {
				text := strings.TrimSuffix(s[:at], " ns")
				return model.Time(lex.Int(text[lex.Back(text, len(text), lex.IsDigit):]))
			}
		}
		return 0
	}
	times := timeline.Times{Queued: max(before(" (append)", " (queued)"), 1), Start: before(" (start)"), End: before(" (end)")}
	op := timeline.Operation{Place: timeline.Place{Device: -1, Queue: -1}}
	var name string
	if rest, ok := strings.CutPrefix(s, "Device Timeline for "); ok {
		if name, rest, ok = strings.Cut(rest, " (enqueue "); ok {
			name, times.Signal = withoutTags(name), uint64(lex.Int(rest))+1
		}
	} else {
		where, rest, _ := strings.Cut(strings.TrimPrefix(s, "Device Timeline (queue: "), ": ")
		where = strings.TrimRight(where, " )")
		if handle := where[strings.LastIndexByte(where, ' ')+1:]; s[0] == 'T' { // unitrace names no queue
			op.What = d.devices.Get(handle, deviceName)
		} else {
			op.Queue = int64(lex.Handle(handle) % lex.MaxNumber)
		}
		name = rest
	}
	name, _, _ = strings.Cut(name, " [ns]")
	op.Name = d.kernels.Name(withoutID(strings.Trim(name, `"`)))
	op.Category, op.Direction = d.classify(op.Name)
	switch op.Category {
	case model.CategoryKernel:
		times.Name = op.Name
	case model.CategoryCopy:
		moved := readTransfer(op.Name)
		op.Name, op.Bytes, op.Direction = moved.name, moved.bytes, cmp.Or(moved.direction, op.Direction)
	default:
	}
	times.Category, times.Direction, times.Bytes = op.Category, op.Direction, op.Bytes
	if !d.t.Measure(r, &times) {
		op.Line, op.Time, op.End, op.Clock, op.Layer = r.Line, times.Start, times.End, lines.Late, timeline.LayerDriver
		d.t.Operation(&op)
	}
}

func deviceName(handle string) string { return fmt.Sprintf("device %#x", lex.Handle(handle)) }

// classify tells a kernel from other device work, which is named after the call that queued it.
func (d *callDecoder) classify(name string) (model.Category, model.Direction) {
	if !strings.HasPrefix(name, "zeCommandList") && !strings.HasPrefix(name, "clEnqueue") {
		return model.CategoryKernel, model.DirectionUnknown
	}
	switch e := d.effects.Get(name[:lex.Name(name, 0)], effectByName); {
	case e != nil && e.Op == timeline.Copy:
		return model.CategoryCopy, e.Direction
	case e != nil && (e.Op == timeline.Launch || e.Op == timeline.Graph):
		return model.CategoryKernel, model.DirectionUnknown
	}
	return model.CategoryBarrier, model.DirectionUnknown
}

// withoutTags takes off what the Intercept Layer's tracking controls add to a kernel's name.
func withoutTags(name string) string {
	for _, tag := range [...]string{" SIMD", " REG", " SLM=", " TPM=", " SPILL=", " GWO[ ", " GWS[ ", " SLWS[ ", " LWS[ "} {
		name, _, _ = strings.Cut(name, tag)
	}
	return name
}

// withoutID takes "<12>" or "<12.1>" off the end of a name, and the sizes that verbose tracers add.
func withoutID(name string) string {
	if at := strings.LastIndexByte(name, '<'); at > 0 && strings.Trim(name[at+1:], "0123456789.") == ">" {
		name = name[:at]
	}
	if at := strings.Index(name, "[SIMD"); at > 0 {
		name = name[:at]
	}
	return name
}
