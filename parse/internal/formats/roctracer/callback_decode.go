package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// decodePrint gives the record of a print. Its items go into Text, for the Folder to give them to their owner.
func decodePrint(l *format.Line, out *format.Records) {
	switch l.Form {
	case formEnter:
		decodeCallback(format.Enter, l, out)
	case formExit:
		decodeCallback(format.Exit, l, out)
	case formMark:
		decodeMark(l, out)
	case formActivity:
		decodeActivity(l, out)
	case formValues, formTail:
		if l.Is == format.Partial && l.Form == formValues { // some of them are missing
			out.Add(format.Unreadable, l)
			return
		}
		out.Add(format.Piece, l).Text = l.Text
	}
}

// decodeCallback reads one end of a call:
//
//	<hipMalloc id(3)	correlation_id(4) on-exit> *ptr(0x0x7f0f29a00000)
//	<hsaKmtAllocMemory id(17)	correlation_id(0) on-enter pid(7) tid(7)>
func decodeCallback(kind format.Kind, l *format.Line, out *format.Records) {
	r := out.Add(kind, l)
	r.Name, r.CorrelationID = l.Text[1:l.Mid], lex.Int(l.Text[l.Body:])
	if r.CorrelationID != 0 {
		r.Text = itemsOf(l)
		return
	}
	// KFD calls have no ids, and no activity records.
	r.Layer = format.LayerDriver
	makesNoCalls := lex.HasAny(r.Name, "Get", "Set", "Free", "Unmap", "Deregister", "DestroyEvent") ||
		strings.HasSuffix(r.Name, "AllocMemory") || strings.HasSuffix(r.Name, "ToGPUNodes")
	if r.TID != 0 && !makesNoCalls { // without a thread, a call inside another cannot be told from a second thread's
		r.Pairing = format.Nested
	}
	if r.Name == "hsaKmtMapMemoryToGPU" { // on an APU, the call for several nodes makes this one
		r.Flags |= format.Inner
	}
	if r.Name == "hsaKmtWaitOnMultipleEvents" { // the runtime's own event thread always rests there
		r.Flags |= format.Optional
	}
}

// itemsOf returns the items behind a head, unless they may be cut.
func itemsOf(l *format.Line) string {
	if l.Is == format.Partial {
		return ""
	}
	return lex.Trim(l.Text[l.End:])
}

// decodeMark reads a rocTX callback. Marks and pushes print alike, so no range can be drawn.
//
//	<rocTX "before hipLaunchKernel">
//	<rocTX "(null)">
func decodeMark(l *format.Line, out *format.Records) {
	r := out.Add(format.Instant, l)
	r.Category, r.Name = model.CategoryMarker, l.Text[len(earlyMark):l.Mid]
	if r.Name == nullName {
		r.Category, r.Name = model.CategoryLog, "rocTX pop"
	}
}

// decodeActivity reads the head of an activity record. It is a Piece, since only its tail says whose it is.
//
//	hipMemcpy	correlation_id(5) time_ns(6485124191288478:6485124199283372) process_id(7) thread_id(7)
func decodeActivity(l *format.Line, out *format.Records) {
	s := l.Text
	name := strings.TrimPrefix(s[:l.Mid], ":")
	// A file may begin inside a name. An external id has a name of no known kind too, but no times.
	mayBeCut := l.Number == 1 && !isKnownActivity(name) && !strings.Contains(s, "time_ns(0:0)")
	if mayBeCut {
		out.Add(format.Unreadable, l)
		return
	}
	id, idEnd := lex.Number(s, int(l.Body))
	r := addInterval(format.Piece, l, lex.Int(s[idEnd+len(timesKey):]), out)
	r.Name, r.CorrelationID, r.Text = name, id, itemsOf(l)
}
