package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// lostName stands for the text of a cut marker, which still has a time, a place among the calls or an end.
const lostName = "(name lost)"

func decodeTool(l *format.Line, out *format.Records) {
	switch l.Form {
	case formHIP:
		decodeHIP(l, out)
	case formHSA:
		decodeHSA(l, out)
	case formOperation:
		decodeOperation(l, out)
	case formAsyncCopy:
		decodeAsyncCopy(l, out)
	case formRocTX:
		decodeRocTX(l, out)
	case formHeader:
		decodeHeader(l, out)
	case formStart:
		out.Add(format.Piece, l)
	case formDispatch:
		decodeDispatch(l, out)
	case formCounter:
		decodeCounter(l, out)
	}
}

// decodeHeader gives a Piece, which tells the Folder of the header, and what else the line says:
//
//	ROCTracer (pid=1983): input from "input.xml"
//	ROCTracer: trace control flush rate(100000us)
func decodeHeader(l *format.Line, out *format.Records) {
	out.Add(format.Piece, l)
	switch {
	case lex.HasAny(l.Text, "trace control", "disabled"): // it explains gaps in the trace
		out.Add(format.Output, l)
	case l.PID != 0:
		out.Add(format.Fact, l).Name = format.FactExists
	}
}

// decodeHIP reads a call or a mark. Text is the whole line, as evidence should the Folder find it repeated.
//
//	hipLaunchKernel(function_address=0x401030, stream=0) kernel=transpose(float*, int) :8
func decodeHIP(l *format.Line, out *format.Records) {
	s := l.Text
	r := addInterval(format.Span, l, lex.Int(s), out)
	r.Name, r.Text = s[l.Body:l.Mid], s
	var rest string
	if l.Is != format.Partial {
		r.Args, rest = s[l.Mid+1:l.End], s[l.End+1:]
	}
	if r.Name == markCall {
		makeMark(r, l)
		return
	}

	id := lex.Back(rest, len(rest), lex.IsDigit)
	beforeID, hasID := strings.CutSuffix(rest[:id], idMark)
	switch {
	case hasID:
		setCallID(r, lex.Int(rest[id:]))
		rest = beforeID
	case l.Suspect && !strings.HasSuffix(rest, ")"): // the kernel's name may be cut
		rest = ""
	}
	r.Effect = hipEffect(r, rest, out)
}

// makeMark turns the record of this call into that of a mark:
//
//	MARK(name(before HIP LaunchKernel))
func makeMark(r *format.Record, l *format.Line) {
	text, isWrapped := strings.CutPrefix(r.Args, "name(")
	if isWrapped {
		text = strings.TrimSuffix(text, ")")
	}
	if l.Is == format.Partial {
		text = lostName
	}
	r.Kind, r.Category = format.Instant, model.CategoryMarker
	r.Name, r.Args = text, ""
}

// noEffect is that of a call which does nothing that is followed, but may own device work.
var noEffect format.Effect

// hipEffect returns the effect of a call. rest is what stands between its arguments and its id.
func hipEffect(r *format.Record, rest string, out *format.Records) *format.Effect {
	e := effectOf(r.Name, r.Args, out)
	if e == nil || e.Op == format.Other {
		return e
	}
	if e.Op == format.Free { // not every build prints what hipMalloc returned, so blocks are not followed
		return &noEffect
	}
	kernel, hasKernel := strings.CutPrefix(rest, " kernel=")
	if hasKernel && !strings.HasSuffix(kernel, ";") {
		e.Name = symbol.Kernel(kernel)
	}
	return e
}

// decodeOperation reads device work, with the numbers of its device and its queue:
//
//	6503612345678:6503612349999 0:0 CopyHostToDevice:4:1983
func decodeOperation(l *format.Line, out *format.Records) {
	if l.Is == format.Partial {
		out.Add(format.Unreadable, l)
		return
	}
	s := l.Text
	device, queue, _ := numberPair(s, lex.Spaces(s, strings.IndexByte(s, ' ')))
	r := addInterval(format.Span, l, lex.Int(s), out)
	r.CorrelationID = lex.Int(s[l.End+1:])
	makeOperation(r, s[l.Body:l.End], format.Site{Device: device, Queue: queue}, out)
}

// decodeAsyncCopy reads a copy that HSA made, on a device that it does not name:
//
//	6503612345678:6503612349999 async-copy:0:1983
func decodeAsyncCopy(l *format.Line, out *format.Records) {
	r := addInterval(format.Span, l, lex.Int(l.Text), out)
	r.Layer = format.LayerDriver
	r.CorrelationID = lex.Int(strings.TrimPrefix(l.Text[l.Body:], ":"))
	makeOperation(r, "Copy", format.Site{Device: format.UnknownSite, Lane: "HSA copies"}, out)
}

// decodeRocTX reads a mark, or one end of a range:
//
//	6503612345678 993231:993231 3:1:"StartStopRangeA"
func decodeRocTX(l *format.Line, out *format.Records) {
	r := out.Add(format.Instant, l)
	r.Category, r.Name = model.CategoryMarker, strings.TrimSuffix(l.Text[l.Mid:], `"`)
	if l.Is == format.Partial {
		r.Name = lostName
	}
	id := format.Key(lex.Int(l.Text[int(l.Body)+len("3:"):]))
	switch l.Text[l.Body] {
	case rocTXPush:
		r.Kind, r.Pairing = format.Enter, format.Nested
	case rocTXPop:
		r.Kind, r.Pairing, r.Name = format.Exit, format.Nested, ""
	case rocTXStart:
		r.Kind, r.Pairing, r.Key = format.Enter, format.Keyed, id
	case rocTXStop:
		r.Kind, r.Pairing, r.Key, r.Name = format.Exit, format.Keyed, id, ""
	}
}
