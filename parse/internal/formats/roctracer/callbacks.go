package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Callbacks is the prints of ROCTracer's callback and activity examples.
// Callbacks print as calls happen, with no times. Activity records have the
// times and come later, in batches. Early builds print a record in several
// parts, and other threads' prints land between them.
var Callbacks = timeline.Format{
	Name:    "ROCTracer callbacks",
	Runtime: "ROCm",
	Advice:  advice,
	Grammar: func() lines.Grammar { return new(callbackGrammar) },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &callbackDecoder{shared: shared{t: t}} },
}

// The forms of a print. In its Head, the name ends at Mid, the id starts at Body,
// and the values that follow start at End.
const (
	formCallEnter = iota + 1
	formCallExit
	formValues
	formMark
	formBatch
	formActivity
	formTail
)

const idKey = "correlation_id("

type callbackGrammar struct{ seen bool }

func (g *callbackGrammar) Fork() lines.Grammar { return new(*g) }

// Scan reads one print:
//
//	<hipMalloc id(3)	correlation_id(4) on-enter pid(7) tid(7)> ptr(0x7ffe3359ea58) size(0x400000)
//	<rocTX "before hipLaunchKernel">
//	rocTX <"before hipLaunchKernel pid(7) tid(7)">
//	Activity records:
//	hcMemcpyHostToDevice	correlation_id(5) time_ns(6485124191288478:6485124199283372)
//	device_id(0) queue_id(0)
//	bytes(0x400000)
func (g *callbackGrammar) Scan(s string, h *lines.Head) {
	end := 0
	switch {
	case strings.HasPrefix(s, `<rocTX "`) || strings.HasPrefix(s, `rocTX <"`):
		if h.Verdict = lines.Partial; len(s) >= 10 && strings.HasSuffix(s, `">`) {
			h.Verdict, h.Form, h.Mid = lines.Whole, formMark, int32(len(s)-2)
			if at := strings.LastIndex(s, " pid("); at >= 8 && s[0] == 'r' {
				h.Mid = int32(at)
				identity(s, at, h)
			}
		}
	case s[0] == '<':
		end = scanCallback(s, h)
	case s == "Activity records:":
		h.Verdict, h.Form = lines.Whole, formBatch
	default:
		if end = scanActivity(s, h); h.Verdict != lines.None {
			break
		}
		if end = itemsEnd(s, 0, isTailKey); end > 0 {
			h.Verdict, h.Form = lines.Whole, formTail
		} else if end = itemsEnd(s, 0, isValueKey); end > 0 && g.seen {
			h.Verdict, h.Form = lines.Whole, formValues
		}
	}
	if g.seen = g.seen || h.Form != 0; h.Verdict == lines.Whole && 0 < end && end < len(s) {
		next := lex.Spaces(s, end)
		if key := s[next:lex.Name(s, next)]; key != "" && (isTailKey(key) || isValueKey(key) || len(key) == len(s)-next && key == strings.ToLower(key)) && h.Form != formTail {
			h.Verdict = lines.Partial
		} else {
			h.Len = int32(end)
		}
	}
}

func identity(s string, i int, h *lines.Head) int {
	if !lex.At(s, i, " pid(") {
		return i
	}
	pid, end := lex.Number(s, i+5)
	if !lex.At(s, end, ") tid(") {
		return i
	}
	tid, end := lex.Number(s, end+6)
	h.PID, h.TID = pid, uint64(tid)
	return min(end+1, len(s))
}

func scanCallback(s string, h *lines.Head) (end int) {
	name := lex.Name(s, 1)
	if !lex.At(s, 1, "hip") && !lex.At(s, 1, "hsa") && !lex.At(s, 1, "__hip") || name < len(s) && !strings.HasPrefix(" id(", s[name:min(name+4, len(s))]) {
		return 0
	}
	h.Verdict = lines.Partial
	i := lex.NumberEnd(s, min(name+4, len(s)))
	if i = lex.Spaces(s, min(i+1, len(s))); !lex.At(s, i, idKey) {
		return 0
	}
	h.Mid, h.Body = int32(name), int32(i+len(idKey))
	i = lex.NumberEnd(s, int(h.Body))
	form := uint8(formCallEnter)
	switch {
	case lex.At(s, i, ") on-enter"):
		i += len(") on-enter")
	case lex.At(s, i, ") on-exit"):
		form, i = formCallExit, i+len(") on-exit")
	default:
		return 0
	}
	if i = identity(s, i, h); !lex.At(s, i, ">") {
		return 0
	}
	h.Verdict, h.Form, h.End = lines.Whole, form, int32(i+1)
	return itemsEnd(s, i+1, isValueKey)
}

func scanActivity(s string, h *lines.Head) (end int) {
	i := len("(null)")
	if !strings.HasPrefix(s, "(null)") {
		i = lex.Name(s, len(s)-len(strings.TrimPrefix(s, ":")))
	}
	name := i
	if i = lex.Spaces(s, i); s[0] == ':' && lex.At(s, i, ":") {
		i = lex.Spaces(s, i+1)
	}
	if name <= 1 || i == name || !lex.At(s, i, idKey) {
		return 0
	}
	h.Verdict, h.Mid, h.Body = lines.Partial, int32(name), int32(i+len(idKey))
	i = lex.NumberEnd(s, int(h.Body))
	if !lex.At(s, i, ") time_ns(") {
		return 0
	}
	colon := lex.NumberEnd(s, i+len(") time_ns("))
	last, i := lex.Number(s, min(colon+1, len(s)))
	if !lex.At(s, colon, ":") || i == colon+1 || !lex.At(s, i, ")") {
		return 0
	}
	if h.Verdict, h.Form, h.End, h.Time = lines.Whole, formActivity, int32(i+1), last; last > 0 {
		h.Clock = lines.Late
	}
	return itemsEnd(s, i+1, isTailKey)
}

func isTailKey(key string) bool {
	switch key {
	case "process_id", "thread_id", "device_id", "queue_id", "bytes", "external_id", "se", "cycle", "pc":
		return true
	}
	return false
}

func isValueKey(key string) bool {
	switch key {
	case "ptr", "size", "dst", "src", "kind", "kernel", "stream":
		return true
	}
	return false
}

// itemsEnd returns the end of the run of "key(value)" items at s[i:].
func itemsEnd(s string, i int, known func(string) bool) int {
	for {
		start := lex.Spaces(s, i)
		if lex.At(s, start, "*") {
			start++
		}
		end := lex.Name(s, start)
		if !lex.At(s, end, "(") || !known(s[start:end]) {
			return i
		}
		for depth := 0; ; {
			if end == len(s) {
				return i
			}
			if end++; s[end-1] == '(' {
				depth++
			} else if s[end-1] == ')' {
				if depth--; depth == 0 {
					break
				}
			}
		}
		i = end
	}
}

func (g *callbackGrammar) Find(s string) int {
	for at := min(1, len(s)); ; at++ {
		i := strings.IndexByte(s[at:], '<')
		if i < 0 {
			break
		}
		at += i
		var h lines.Head
		start := at
		if at > len("rocTX ") && strings.HasSuffix(s[:at], "rocTX ") {
			start -= len("rocTX ")
		}
		if g.Scan(s[start:], &h); h.Form != 0 {
			return start
		}
	}
	// An activity head has the only colon between two digits. The first may be that of s itself.
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], ':')
		if i < 0 {
			break
		}
		at += i
		key := lex.Back(s, max(lex.Back(s, at, lex.IsDigit)-len(") time_ns("), 0), lex.IsDigit) - len(idKey)
		if key <= 0 || !lex.At(s, key, idKey) {
			continue
		}
		start := lex.Back(s, lex.Back(s, key, func(c byte) bool { return c <= ' ' }), func(c byte) bool { return c > ' ' })
		var h lines.Head
		if start > 0 && s[start] != ':' {
			if g.Scan(s[start:], &h); h.Form == formActivity {
				return start
			}
		}
	}
	return -1
}

func (*callbackGrammar) IsFragment(s string) bool {
	return lex.HasAny(s, idKey, "time_ns(", ") on-e", "_id(")
}

type callbackDecoder struct {
	shared
	call     []byte // the name of the last HIP callback, if its values may still come
	callKey  uint64
	callPID  int64
	activity timeline.Record // the last head, if Line is not 0
	name     []byte
	place    timeline.Place
	bytes    int64
	tagged   bool // the head is that of an external id, and no event
}

func (d *callbackDecoder) Decode(l *lines.Line) lines.Kind {
	s := l.Text
	switch l.Form {
	case formCallEnter, formCallExit:
		d.callback(l)
	case formValues:
		if len(d.call) == 0 {
			return lines.Damaged
		}
		d.values(s)
	case formMark:
		var r timeline.Record
		r.Reset(l)
		if r.Category, r.Name = model.CategoryMarker, s[8:l.Mid]; r.Name == "(null)" { // marks and pushes print alike, so no range can be drawn
			r.Category, r.Name = model.CategoryLog, "rocTX pop"
		}
		d.t.Message(&r)
	case formActivity:
		d.Flush(true)
		if l.Number == 1 && !isKnownActivity(s[:l.Mid]) && !strings.Contains(s, "time_ns(0:0)") { // the file may begin inside the name
			return lines.Damaged
		}
		key, end := lex.Number(s, int(l.Body))
		d.activity = *d.interval(l, lex.Int(s[end+len(") time_ns("):]))
		d.activity.Key, d.name = uint64(key), append(d.name[:0], strings.TrimPrefix(s[:l.Mid], ":")...)
		d.tagged = lex.View(d.name) == "(null)" || lex.View(d.name) == "EXT_API"
		if d.place, d.bytes = (timeline.Place{Device: -1, Queue: -1}), 0; l.Verdict != lines.Partial {
			d.tail(s[l.End:])
		}
	case formTail:
		if d.activity.Line == 0 || !d.tail(s) {
			return lines.Damaged
		}
	}
	return lines.Record
}

func (d *callbackDecoder) callback(l *lines.Line) {
	s, r := l.Text, &d.op.Record
	r.Reset(l)
	r.Name, r.Key = s[1:l.Mid], uint64(lex.Int(s[l.Body:]))
	if r.Key == 0 { // KFD calls have no ids
		if r.TID != 0 { // without one, a call inside another cannot be told from a second thread's
			r.Pairing = timeline.Nested
		}
		if r.Name == "hsaKmtWaitOnMultipleEvents" { // where the runtime's own event thread always rests
			r.Flags = timeline.Optional
		}
		if r.Layer = timeline.LayerDriver; l.Form == formCallEnter {
			d.t.Enter(r)
		} else {
			d.t.Exit(r)
		}
		return
	}
	d.t.Callback(r, l.Form == formCallExit)
	d.call, d.callKey, d.callPID = append(d.call[:0], r.Name...), r.Key, r.PID
	if values := lex.Trim(s[l.End:]); values != "" && l.Verdict != lines.Partial {
		d.values(values)
	}
}

// values gives the last HIP callback its arguments, or what it returned in "*ptr(0x0x7f0f29a00000)".
func (d *callbackDecoder) values(s string) {
	r := &d.op.Record
	*r = timeline.Record{}
	if r.PID, r.Key = d.callPID, d.callKey; s[0] == '*' {
		r.Outputs, r.Out = s, lex.Pointer(lex.After(s, "("))
	} else {
		r.Args, r.Effect = s, d.effectOf(lex.View(d.call), s)
	}
	d.t.CallbackValues(r)
	d.call = d.call[:0]
}

// tail adds items to the latest head, and reports false if they cannot be its own.
func (d *callbackDecoder) tail(s string) bool {
	r := &d.activity
	for i := lex.Spaces(s, 0); i < len(s); {
		end := lex.Name(s, i)
		key, value := s[i:end], lex.Before(s[min(end+1, len(s)):], ')')
		i = lex.Spaces(s, min(end+len(value)+2, len(s)))
		n := int64(lex.Handle(value) % lex.MaxNumber)
		switch key {
		case "process_id":
			if r.PID != 0 || d.place.Device >= 0 {
				return false
			}
			r.PID = n
		case "thread_id":
			r.TID = uint64(n)
		case "device_id":
			if r.PID != 0 || d.place.Device >= 0 {
				return false
			}
			d.place.Device = n
		case "queue_id":
			d.place.Queue = n
		case "bytes":
			d.bytes = n
		case "external_id":
			if isKnownActivity(lex.View(d.name)) && !d.tagged {
				return false
			}
			d.tagged = true
			d.t.External(r, n)
		}
	}
	return true
}

// Flush passes on the latest activity. Its tail may be several prints away, so only a new head ends it.
func (d *callbackDecoder) Flush(end bool) {
	r, name := &d.activity, lex.View(d.name)
	if !end || r.Line == 0 {
		return
	}
	onDevice := d.place.Device >= 0
	switch {
	case d.tagged:
	case !onDevice && (r.PID != 0 || isCallName(name)):
		r.Name, r.Effect = name, d.effectOf(name, "")
		d.t.Call(r)
	case isOperationName(name):
		d.op.Record = *r
		d.operation(name, d.place, d.bytes)
	case onDevice: // it took time on a GPU, but nothing says that it is a kernel
		d.op = timeline.Operation{Record: *r, Place: d.place, Generic: true, Bytes: d.bytes}
		d.op.Category, d.op.Name, d.op.TID = model.CategoryLog, name, 0
		d.t.Operation(&d.op)
	default:
		d.t.Damage(model.DamageFragment, r.Line, "an activity record of no known kind: "+name)
	}
	r.Line = 0
}

func isCallName(name string) bool {
	return strings.HasPrefix(name, "hip") || strings.HasPrefix(name, "__hip") || strings.HasPrefix(name, "hsa")
}

// isOperationName reports whether name is a known kind of device work, or a kernel's mangled name.
func isOperationName(name string) bool {
	return rocm.OperationOf(name).Generic || strings.HasPrefix(name, "_Z")
}

func isKnownActivity(name string) bool {
	name = strings.TrimPrefix(name, ":")
	return name == "(null)" || isCallName(name) || isOperationName(name)
}
