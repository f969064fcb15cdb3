// Package console reads the reports of GPU faults that runtimes and drivers
// print with no logging turned on. They have no stamp and name no process.
package console

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Format is the lines of the table in shapes.go.
var Format = timeline.Format{
	Name:    "GPU fault messages",
	Grammar: func() lines.Grammar { return grammar{} },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &decoder{t: t} },
}

// In the Head of a line, Form is the index of its shape plus one, and Body is where the shape's start ends.
type grammar struct{}

func (g grammar) Fork() lines.Grammar  { return g }
func (grammar) IsFragment(string) bool { return false }
func (grammar) IsRare()                {}

func (grammar) Scan(s string, h *lines.Head) {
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
			return // the end of a torn line of the HIP log
		}
		h.Form, h.Body, h.Verdict = uint8(i+1), int32(end), lines.Open
		if !sh.alarms() || strings.HasSuffix(s, ".") {
			h.Verdict = lines.Whole
		}
		return
	}
}

// Find looks only for the lines that are faults by themselves. The others mean too little inside other text.
func (grammar) Find(s string) int {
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
	const addressWithin = 80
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

type decoder struct {
	t       *timeline.Timeline
	kernels symbol.Kernels
	named   string           // the kernel that the line before named
	opened  *timeline.Record // a report that waits for its reason
}

func (d *decoder) Decode(l *lines.Line) lines.Kind {
	sh := &shapes[l.Form-1]
	f := sh.read(l.Text, l.Text[l.Body:])
	if l.Verdict == lines.Partial { // its values cannot be trusted
		f = timeline.Fault{Kind: f.Kind, Advice: f.Advice, FromHost: f.FromHost}
	}
	if sh.role == givesReason && d.opened != nil {
		d.opened.Text += " " + l.Text
		d.t.Fault(d.opened, &f)
		d.opened = nil
		return lines.Record
	}
	named := d.named
	d.Flush(false)
	var r timeline.Record
	r.Reset(l)
	r.Text = l.Text
	switch {
	case sh.role == opensFault && f.Reason == "":
		r.Text = strings.Clone(l.Text)
		d.opened = &r
	case sh.alarms():
		d.t.Fault(&r, &f)
	case sh.role == namesKernel:
		d.named = d.kernels.Name(f.Kernel)
	case sh.role == dumpsPacket:
		d.t.Blame(f.Queue, named)
	case sh.role == blamesKernel:
		d.t.Blame(0, f.Kernel)
	}
	if sh.alarms() {
		return lines.Record
	}
	return lines.Output
}

func (d *decoder) Flush(bool) {
	if d.opened != nil {
		d.t.Fault(d.opened, &timeline.Fault{Kind: timeline.QueueAbort})
	}
	d.named, d.opened = "", nil
}
