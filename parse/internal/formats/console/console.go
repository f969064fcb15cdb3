// Package console reads the reports of GPU faults that runtimes and drivers print with no
// logging turned on. They have no stamp and name no process.
//
// It takes lines, and gives faults and the kernels that are blamed for them. Its Folder
// owns the first line of a report that takes two.
package console

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Format is the lines of the table in shapes.go.
var Format = format.Format{
	Name:       "GPU fault messages",
	Interrupts: true,
	Scan:       scan,
	Find:       find,
	Decode:     decode,
	Fold:       func() format.Folder { return new(folder) },
}

// scan gives a line the index of its shape plus one as its Form. Body is where the shape's start ends.
func scan(s string) format.Match {
	for i := range shapes {
		sh := &shapes[i]
		if sh.start[0] != s[0] {
			continue
		}
		end := sh.match(s)
		if end == 0 {
			continue
		}
		if sh.role == givesReason && strings.Contains(s, "ode: 0x") {
			break // it is the end of a torn line of the HIP log
		}
		m := format.Match{Is: format.Open, Form: uint8(i + 1), Body: int32(end)}
		if !sh.alarms() || strings.HasSuffix(s, ".") {
			m.Is = format.Whole
		}
		return m
	}
	return format.Match{}
}

// find looks only for the lines that are faults by themselves. The others mean too little inside other text.
func find(s string) int {
	// One of these is in each of them, and a capital is quick to look for.
	if !lex.HasAny(s, "GPU ", "Queue ", "Memory critical") {
		return -1
	}
	for at := 0; at < len(s); at++ {
		end := alarmAt(s, at)
		switch {
		case end == 0:
		case at == 0:
			at = end - 1 // one shape's start can hold another's
		case !isSearchPattern(s, at, end):
			return at
		}
	}
	return -1
}

// isSearchPattern reports whether s[at:end] is in quotes and has no address after it, as in a script that looks for faults.
func isSearchPattern(s string, at, end int) bool {
	const addressWithin = 80 // bytes; in every real report it comes sooner
	quoted := s[at-1] == '"' || s[at-1] == '\''
	return quoted && !strings.Contains(s[at:min(end+addressWithin, len(s))], "0x")
}

// alarmAt returns where the start of a fault's report at s[at:] ends, or 0 if there is none.
func alarmAt(s string, at int) int {
	if s[at] < 'A' || s[at] > 'Z' {
		return 0
	}
	for i := range shapes {
		sh := &shapes[i]
		if sh.start[0] != s[at] || !sh.alarms() {
			continue
		}
		if size := sh.match(s[at:]); size > 0 {
			return at + size
		}
	}
	return 0
}

// decode gives one record for a line. It is a Piece unless the line is a whole report by itself.
func decode(line *format.Line, out *format.Records) {
	sh := shapeOf(line.Form)
	rep := sh.read(line.Text, line.Text[line.Body:])
	if line.Is == format.Partial { // its values cannot be trusted
		rep.reason, rep.Kernel, rep.Queue, rep.Memory = "", "", 0, nil
	}
	r := out.Add(format.Instant, line)
	r.Category, r.Status = model.CategoryFault, model.StatusFailed
	r.Name, r.Result, r.Text, r.Fault = rep.kind, rep.reason, line.Text, &rep.Fault
	lacksReason := sh.role == opensFault && rep.reason == ""
	if lacksReason || !sh.alarms() {
		r.Kind = format.Piece
	}
}
