package rocprof

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Console is the text that rocprofv2 prints when it is given no plugin, and wrote to files in ROCm 5.5 and 5.6.
var Console = timeline.Format{
	Name:    "rocprofv2 text",
	Runtime: "ROCm",
	Advice:  Format.Advice,
	Grammar: func() lines.Grammar { return consoleGrammar{} },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &consoleDecoder{events: events{t: t}} },
}

const formEntry = 1

type consoleGrammar struct{}

func (g consoleGrammar) Fork() lines.Grammar { return g }

// Scan reads an entry.
func (consoleGrammar) Scan(s string, h *lines.Head) {
	if !startsEntry(s) {
		return
	}
	var e entry
	if !e.read(s) || !e.isComplete() {
		h.Verdict = lines.Partial
		return
	}
	h.Verdict, h.Form, h.PID = lines.Whole, formEntry, e.number(colPID)
	if e.numbered || e.isRocTX() || e.has(colDispatch) { // their last items are optional
		h.Verdict = lines.Open
	}
}

// Find looks for the bracket after an entry's first key.
func (consoleGrammar) Find(s string) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], '(')
		if i < 0 {
			return -1
		}
		at += i
		start := 0
		if strings.HasSuffix(s[:at], "Dispatch_ID") {
			start = at - len("Dispatch_ID")
		} else if strings.HasSuffix(s[:at], "Domain") {
			start = withNumber(s, at-len("Domain"))
		}
		if start > 0 && startsEntry(s[start:]) {
			return start
		}
	}
}

// withNumber returns the start of the "Record [1], " that ends at s[end], or end if there is none.
func withNumber(s string, end int) int {
	const longest = len("Record_ID(18446744073709551615), ")
	from := max(end-longest, 0)
	if i := strings.LastIndex(s[from:end], "Record"); i >= 0 && from+i+numberEnd(s[from+i:]) == end {
		return from + i
	}
	return end
}

func (consoleGrammar) IsFragment(s string) bool {
	return lex.HasAny(s, "_Timestamp(", "Correlation_ID(", "Correlation ID(", "_DOMAIN)", "Kernel_Name(", "ROCTX_ID(", "ROCTX_Message(", "_Size(")
}

type consoleDecoder struct {
	events
	op     timeline.Operation // its Record serves for calls too
	effect timeline.Effect
	begun  map[uint64]timeline.Record // calls whose ends are on lines still to come, by id
}

// maxBegun bounds the calls that wait for their ends. There is one for each busy thread.
const maxBegun = 1 << 12

func (d *consoleDecoder) Decode(l *lines.Line) lines.Kind {
	var e entry
	if l.Verdict == lines.Partial || !e.read(l.Text) {
		return lines.Damaged
	}
	d.op = timeline.Operation{Extra: d.op.Extra[:0]}
	r := &d.op.Record
	r.Line, r.PID, r.Key, r.Clock = l.Number, l.PID, uint64(e.number(colCorrelation)), lines.Late
	r.Time, r.End = model.Time(cmp.Or(e.number(colStart), e.number(colTime))), model.Time(e.number(colEnd))
	if e.has(colDispatch) && areAddresses(r.Time, r.End) {
		d.t.Damage(model.DamageTime, l.Number, "addresses in place of times, as builds of 2023 print; only the order is drawn: "+l.Text)
		r.Time, r.End = 0, 0
	}
	if r.Time == 0 && r.End == 0 {
		r.Clock = lines.Untimed
	}
	switch {
	case e.isRocTX():
		d.rocTX(r, e.values[colMessage], e.number(colRange))
	case e.isCall():
		return d.call(&e)
	default:
		d.operation(&e)
	}
	return lines.Record
}

// areAddresses reports whether a kernel's stamps are two pointers into Linux's mapped memory:
//
//	Begin_Timestamp(140136998244448), End_Timestamp(140141431998688)
//
// The clock passes through that range too, 39 hours after boot. But then few
// kernels are as long as two heaps are apart, and one in 64 has both stamps aligned.
func areAddresses(begin, end model.Time) bool {
	const heapsApart = 64 << 20
	isPointer := func(t model.Time) bool { return t>>40 == 0x7f && t%8 == 0 }
	return isPointer(begin) && isPointer(end) && max(end-begin, begin-end) >= heapsApart
}

func (d *consoleDecoder) call(e *entry) lines.Kind {
	r := &d.op.Record
	r.Name = e.values[colFunction]
	switch hasBegin, hasEnd := r.Time != 0, r.End != 0; {
	case hasBegin && !hasEnd:
		d.hold(*r)
		return lines.Record
	case hasEnd && !hasBegin:
		begin, found := d.begun[r.Key]
		if !found || begin.Name != r.Name {
			return lines.Damaged
		}
		delete(d.begun, r.Key)
		r.Line, r.Time = begin.Line, begin.Time
	}
	r.Effect = d.effectOf(r.Name)
	if r.Effect != nil && r.Effect.Op == timeline.Launch && e.has(colKernel) {
		d.effect = *r.Effect
		d.effect.Name = d.kernels.View(e.values[colKernel])
		r.Effect = &d.effect
	}
	d.t.Call(r)
	return lines.Record
}

// hold keeps the begin of a call until its end comes.
func (d *consoleDecoder) hold(r timeline.Record) {
	if _, repeated := d.begun[r.Key]; repeated || len(d.begun) >= maxBegun {
		d.Flush(true)
	}
	if d.begun == nil {
		d.begun = map[uint64]timeline.Record{}
	}
	r.Name = strings.Clone(r.Name)
	d.begun[r.Key] = r
}

// Flush passes on the calls that never ended.
func (d *consoleDecoder) Flush(end bool) {
	if !end {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(d.begun)) {
		r := d.begun[key]
		r.Pairing, r.Key = timeline.Nested, 0
		d.t.Enter(&r)
	}
	clear(d.begun)
}

func (d *consoleDecoder) operation(e *entry) {
	op := &d.op
	domain, operation := e.values[colKind], e.values[colOperation]
	kernel := strings.Trim(e.values[colKernel], `"`)
	if operation == "" && kernel == "" { // ROCm 5.5 and 5.6 name only kernels
		operation = domain
	}
	d.nameOperation(op, domain, operation, kernel)
	op.Device, op.Queue = -1, -1
	if e.has(colAgent) {
		op.Device = e.number(colAgent)
	}
	if e.has(colQueue) {
		op.Queue = e.number(colQueue)
	}
	op.Grid[0], op.Workgroup[0] = uint64(e.number(colGridX)), uint64(e.number(colGroupX))
	for rest := e.counters; rest != ""; {
		var name, value string
		name, value, rest, _ = cutItem(rest)
		if itemColumn(name) == colCounter {
			op.Extra = append(op.Extra, counterOf(name, value))
		}
	}
	d.t.Operation(op)
}

// counterOf reads a counter, whose value has a decimal comma if the program has set such a locale.
func counterOf(name, value string) model.Arg {
	number, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	if err != nil || strings.ContainsAny(value, "in") { // inf and nan are no numbers in JSON
		return model.Arg{Name: name, Text: value}
	}
	return model.Arg{Name: name, Number: number}
}
