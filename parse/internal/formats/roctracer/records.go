package roctracer

import (
	"strings"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// flushBatch is about how many records a Folder adds in one Flush, so that they take little memory.
const flushBatch = 4096

// addInterval adds the record of a line with two times. The line's own Time is the second.
func addInterval(kind format.Kind, l *format.Line, begin int64, out *format.Records) *format.Record {
	r := out.Add(kind, l)
	r.Time, r.End = model.Time(begin), l.Time
	if !l.Doubted {
		return r
	}
	// The end is a neighbour's, so the length is unknown. The begin is kept if
	// it is as near to that neighbour as the records of one buffer are to each other.
	if distance(begin, int64(l.Time)) > int64(time.Hour) {
		r.Time = l.Time
	}
	r.End = r.Time
	return r
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

// timesFlaw says why the two times of a span cannot both be right, or returns "".
// Such a span is drawn at its end, with no length.
func timesFlaw(r *format.Record) string {
	// A span this long that also covers most of its clock's range has lost or gained a digit.
	const longest = model.Time(24 * time.Hour)
	switch {
	case r.End < r.Time:
		return "ends before it begins"
	case r.End-r.Time > longest && r.Time < r.End/2:
		return "begins far from its end"
	}
	return ""
}

// setCallID gives a call the id that it printed, to be shown and for its device work to refer to.
func setCallID(r *format.Record, id int64) {
	r.Key, r.CorrelationID = format.Key(id), id
}

// makeOperation makes r the record of device work. Its CorrelationID is the id of its call.
func makeOperation(r *format.Record, name string, site format.Site, out *format.Records) {
	kind := rocm.OperationOf(name)
	if !kind.Generic {
		name = symbol.Kernel(name)
	}
	w := out.NewWork()
	w.Category, w.Direction, w.Generic = kind.Category, kind.Direction, kind.Generic
	w.Name, w.Site, w.Cause = name, site, format.Key(r.CorrelationID)
	r.Work, r.TID = w, 0
}

// addDamage reports a loss at a line.
func addDamage(kind model.DamageKind, file format.FileNumber, line int64, text string, out *format.Records) {
	r := out.New(format.Damage)
	r.Name, r.Text = string(kind), text
	r.File, r.Line = file, line
}

// passAs passes on a Piece that belongs to nothing, to say what its line is after all.
func passAs(kind format.Kind, r *format.Record, out *format.Records) {
	r.Kind = kind
	out.Pass(r)
}

func isHIPName(name string) bool {
	return strings.HasPrefix(name, "hip") || strings.HasPrefix(name, "__hip")
}

// isCallName reports whether name starts as those of the HIP, HSA and KFD calls do.
func isCallName(name string) bool { return isHIPName(name) || strings.HasPrefix(name, "hsa") }

// numberOf returns the size or the id that s starts with, in decimal or in hex.
func numberOf(s string) int64 { return int64(lex.Handle(s) % lex.MaxNumber) }
