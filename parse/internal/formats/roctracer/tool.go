// Package roctracer reads the text of ROCTracer: what its tool writes for
// rocprof v1, and the callback and activity prints of programs built on it.
package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

var advice = model.Advice{Times: "rocprof -d out --hip-trace", Cause: "AMD_LOG_LEVEL=5 AMD_SERIALIZE_KERNEL=3"}

// Tool is the text of the tracer tool, on the console or in its files.
var Tool = timeline.Format{
	Name:    "ROCTracer tool text",
	Runtime: "ROCm",
	Advice:  advice,
	Grammar: func() lines.Grammar { return new(toolGrammar) },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &toolDecoder{shared: shared{t: t}} },
}

// The forms of a line. In its Head, Body is where the name starts and Mid where
// it ends; End is the end of a call's arguments, or the start of an operation's id.
const (
	formHIP = iota + 1
	formHSA
	formOperation
	formAsyncCopy
	formRange
	formHeader
	formStart
	formDispatch
	formCounter
)

// minStamp is the fewest digits in a time: a tenth of a second after boot.
const minStamp = 9

type toolGrammar struct{ hasHeader, hasDispatch bool }

func (g *toolGrammar) Fork() lines.Grammar { return new(*g) }

func (g *toolGrammar) Scan(s string, h *lines.Head) {
	if !lex.IsDigit(s[0]) {
		g.scanWords(s, h)
		return
	}
	i := lex.NumberEnd(s, 0)
	switch {
	case i < minStamp:
		if strings.HasPrefix(s, "0x") && (strings.HasSuffix(s, " agent cpu") || strings.HasSuffix(s, " agent gpu")) {
			g.hasHeader, h.Verdict, h.Form = true, lines.Whole, formHeader
		}
	case i == len(s):
		if g.hasHeader && i > minStamp+1 {
			h.Verdict, h.Form = lines.Open, formStart
		}
	case s[i] == ':':
		last, end := lex.Number(s, i+1)
		if end-i-1 > i && lex.At(s, end-i, s[:3]) { // a begin that lost its first digits, which the end still has
			return
		}
		if h.Verdict = lines.Partial; end-i-1 >= minStamp && lex.At(s, end, " ") {
			h.Time = last
			scanInterval(s, lex.Spaces(s, end), h)
		} else if end == i+1 && end < len(s) {
			h.Verdict = lines.None
		}
	case s[i] == ' ':
		h.Time = lex.Int(s)
		scanRange(s, lex.Spaces(s, i), h)
	}
	if h.Form != 0 && h.Form < formHeader {
		h.Clock = lines.Late
	}
}

// pair reads "12:34 " and returns the index after it, or 0.
func pair(s string, i int) (a, b int64, end int) {
	a, colon := lex.Number(s, i)
	if colon == i || !lex.At(s, colon, ":") {
		return 0, 0, 0
	}
	b, end = lex.Number(s, colon+1)
	if end == colon+1 || !lex.At(s, end, " ") {
		return 0, 0, 0
	}
	return a, b, lex.Spaces(s, end)
}

// scanInterval reads what follows "BEGIN:END ":
//
//	1983:1983 hipMalloc(ptr=0x7f6c121ff010, size=4194304) :2
//	1983:1983 hipLaunchKernel(function_address=0x401030, stream=0) kernel=transpose(float*, int) :8
//	1983:1983 hsa_agent_get_info(, 17, 0x7ffe30b97814) = 0 :6
//	0:0 CopyHostToDevice:4:1983
//	async-copy:0:1983
func scanInterval(s string, i int, h *lines.Head) {
	if lex.At(s, i, "async-copy") {
		if h.Body = int32(i + len("async-copy")); lex.IsDigit(s[len(s)-1]) {
			h.Verdict, h.Form = lines.Open, formAsyncCopy
			if strings.Count(s[i:], ":") == 2 {
				h.PID = lex.Int(s[strings.LastIndexByte(s, ':')+1:])
			}
		}
		return
	}
	pid, tid, body := pair(s, i)
	if body == 0 {
		return
	}
	name := lex.Name(s, body)
	h.Body, h.Mid = int32(body), int32(name)
	// A kernel's name may hold anything, so an operation's numbers are split off from the right.
	if last := lex.Back(s, len(s), lex.IsDigit) - 1; last > body && last < len(s)-1 && s[last] == ':' && s[last-1] != ' ' {
		if id := lex.Back(s, last, lex.IsDigit) - 1; id > body && id < last-1 && s[id] == ':' {
			h.Verdict, h.Form, h.End, h.PID = lines.Open, formOperation, int32(id), lex.Int(s[last+1:])
			return
		}
		if name == last {
			h.Verdict, h.Form, h.End = lines.Open, formOperation, int32(last)
			return
		}
	}
	call := s[body:name]
	if !lex.At(s, name, "(") || pid == 0 {
		return
	}
	h.PID, h.TID = pid, uint64(tid)
	end := len(s)
	if id := lex.Back(s, end, lex.IsHex); id < end && id > 2 && s[id-2:id] == " :" {
		end = id - 2
	}
	switch {
	case strings.HasPrefix(call, "hsa"):
		h.Form = formHSA
		if result := lex.Back(s, end, func(c byte) bool { return c != ' ' }); result < end && strings.HasSuffix(s[:result], ") = ") {
			h.Verdict, h.End = lines.Open, int32(result-4)
		} else if takesString(call) && (s[end-1] == ',' || s[end-1] == '(') { // one build stops at a string argument
			h.Verdict, h.End = lines.Open, int32(end)
		}
	case strings.HasPrefix(call, "hip") || strings.HasPrefix(call, "__hip") || call == "MARK":
		h.Form = formHIP
		if strings.Contains(call, "Launch") || strings.Contains(call, "KernelNode") {
			if at := strings.Index(s[name:end], ") kernel="); at >= 0 {
				end = name + at + 1
			}
		}
		if s[end-1] == ')' {
			h.Verdict, h.End = lines.Open, int32(end-1)
		}
	}
}

// takesString knows the HSA calls with a string argument, after which the tool's output goes wrong.
func takesString(call string) bool {
	return lex.HasAny(call, "hsa_executable_", "hsa_isa_", "hsa_code_object_", "_string", "_name")
}

// scanRange reads what follows the time of a rocTX record:
//
//	993231:993231 3:1:"StartStopRangeA"
//	116414:116414 0:"before hipLaunchKernel"
func scanRange(s string, i int, h *lines.Head) {
	pid, tid, body := pair(s, i)
	if body == 0 || !lex.At(s, body+1, ":") || s[body]-'0' > 4 {
		return
	}
	quote := lex.NumberEnd(s, body+2)
	if quote > body+2 && lex.At(s, quote, ":") {
		quote++
	}
	h.Verdict = lines.Partial
	if lex.At(s, quote, `"`) {
		h.Form, h.PID, h.TID, h.Body, h.Mid = formRange, pid, uint64(tid), int32(body), int32(quote+1)
		if len(s) > quote+1 && s[len(s)-1] == '"' {
			h.Verdict = lines.Whole
		}
	}
}

// scanWords reads the headers, and the lines of results.txt:
//
//	ROCTracer (pid=1983): input from "input.xml"
//	HIP-trace()
//	dispatch[0], gpu-id(0), queue-id(0), queue-index(0), pid(7), tid(7), kernel-name("k"), time(1,2,3,4)
//	SQ_WAVES (4)
func (g *toolGrammar) scanWords(s string, h *lines.Head) {
	name := lex.Name(s, 0)
	switch word := s[:name]; {
	case word == "ROCTracer" || word == "ROCtracer":
		if name == len(s) || !lex.At(s, name, " (") && s[name] != ':' {
			return
		}
		g.hasHeader, h.Verdict, h.Form = true, lines.Open, formHeader
		if lex.At(s, name, " (") {
			h.PID = lex.Int(strings.TrimPrefix(s[name+2:], "pid="))
		}
	case lex.At(s, name, "-trace(") || lex.At(s, name, "-activity-trace("):
		if name <= len("rocTX") && s[len(s)-1] == ')' {
			g.hasHeader, h.Verdict, h.Form = true, lines.Whole, formHeader
		}
	case word == "dispatch" && lex.At(s, name, "[") && strings.Contains(s, "], gpu"):
		g.hasDispatch, h.Verdict = true, lines.Partial
		if strings.Contains(s, `kernel-name("`) && s[len(s)-1] == ')' {
			h.Verdict, h.Form, h.PID = lines.Open, formDispatch, lex.Int(lex.After(s, " pid("))
		}
	case g.hasDispatch && s[len(s)-1] == ')':
		counter, value, ok := strings.Cut(strings.TrimPrefix(s, ", "), " (")
		if ok && counter != "" && !strings.Contains(counter, " ") && strings.Trim(value, "0123456789.e+-") == ")" && len(value) > 1 {
			h.Verdict, h.Form = lines.Whole, formCounter
		}
	}
}

// Find looks for a colon between two times, or between a pid and a thread after one.
func (g *toolGrammar) Find(s string) int {
	from := 0
	if first := lex.NumberEnd(s, 0); first >= minStamp { // its own
		from = min(first+1, len(s))
	}
	for at := from; ; at++ {
		i := strings.IndexByte(s[at:], ':')
		if i < 0 {
			break
		}
		if at += i; at < minStamp || at+1 == len(s) || !lex.IsDigit(s[at+1]) || !lex.IsDigit(s[at-1]) {
			continue
		}
		start := lex.Back(s, at, lex.IsDigit)
		end := lex.NumberEnd(s, at+1)
		switch width := end - at - 1; {
		case width >= minStamp && at-start >= width:
			start = at - width // digits before it belong to the cut line
		case start > minStamp && s[start-1] == ' ' && lex.At(s, end+2, ":"):
			start = lex.Back(s, start-1, lex.IsDigit)
		default:
			continue
		}
		var h lines.Head
		if start > from {
			if g.Scan(s[start:], &h); h.Form != 0 {
				return start
			}
		}
	}
	if i := strings.Index(s, "ROC"); i > 0 && (lex.At(s, i, "ROCTracer (pid=") || lex.At(s, i, "ROCtracer (")) {
		return i
	}
	if i := strings.IndexByte(s, '[') - len("dispatch"); i > 0 && lex.At(s, i, "dispatch[") {
		return i
	}
	return -1
}

func (*toolGrammar) IsFragment(s string) bool {
	if colon := lex.NumberEnd(s, 0); lex.At(s, colon, ":") || colon > 0 && lex.At(s, colon, " ") {
		if end := lex.NumberEnd(s, colon+1); end-colon > minStamp && lex.At(s, end, " ") || strings.Contains(s[:min(len(s), 64)], " hip") && strings.Contains(s, "(") {
			return true
		}
	}
	return lex.HasAny(s, "sizeBytes=", ") kernel=", "sharedMemBytes=", "KernelExecution:", "ToDevice:", "ToHost:", "MARK(name", ", stream=0", "kernel-name(")
}
