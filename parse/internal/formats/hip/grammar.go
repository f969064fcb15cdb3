// Package hip reads the log of AMD's HIP runtime, which AMD_LOG_LEVEL turns on.
package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Format is the HIP runtime log, from ROCm 3.5 on.
var Format = timeline.Format{
	Name:    "HIP runtime log",
	Runtime: "HIP",
	Advice: model.Advice{
		Times: "rocprofv3 --kernel-trace --output-format csv, or AMD_LOG_LEVEL=5 with GPU_FORCE_QUEUE_PROFILING=1",
		Cause: rocm.FindKernel,
	},
	Grammar: func() lines.Grammar { return new(grammar) },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &decoder{t: t} },
}

// The forms of a line. In its Head, the message is [Body:End], and Mid ends the name of a call.
const (
	formMessage = iota + 1
	formEnter
	formReturn
	formArg
	formShader
	formPacket
)

// stamping says whether a log's lines have stamps, going by its first.
type stamping uint8

const (
	stampsUnknown stamping = iota
	stamped
	unstamped
)

type grammar struct {
	noFiles bool // the log's mask leaves out source files
	stamps  stamping
	known   *prefixes
	scanned int64
	fork    *grammar // it is kept for the prefixes that it knows
}

func (g *grammar) Fork() lines.Grammar {
	if g.fork == nil {
		g.fork = new(grammar)
	}
	g.fork.noFiles, g.fork.stamps = g.noFiles, g.stamps
	return g.fork
}

// Scan reads the prefix, in the form of any release:
//
//	:3:hip_memory.cpp           :566 : 43557951969 us: [pid:263009 tid:0x7fb0637eb0c0] MESSAGE
//	:3:hip_memory.cpp           :566 : 7270505876d us: [pid:21983 tid: 7f316f4006c0] MESSAGE
//	:3:hip_memory.cpp           :566 : 9616777836 us: 4277 : [tid:0x7f2accbfe6c0] MESSAGE
//	:3:hip_memory.cpp           :384 : 2249898000349 us: 182280: [7f634262e880] MESSAGE
//	:3:hip_memory.cpp           :345 : 23647702191: 5617 : [7fad295dd840] MESSAGE
//	:3:hip_memory.cpp           :566 : 578897390507 us:  MESSAGE
//	: 3: hip_memory.cpp:  566: (0000001234) us MESSAGE
//	:3:hip_memory.cpp :566: MESSAGE
func (g *grammar) Scan(s string, h *lines.Head) {
	if s[0] != ':' {
		return
	}
	i, ok := g.site(s)
	if i > 0 {
		h.Verdict = lines.Partial
	}
	if !ok {
		return
	}
	if i < len(s) && !lex.IsDigit(s[i]) && s[i] != '(' {
		g.scanUnstamped(s, i, h)
		return
	}
	if g.stamps == stampsUnknown {
		g.stamps = stamped
	}
	if i = stamp(s, i, h); i > 0 {
		if i = g.thread(s, lex.Spaces(s, i), h); i > 0 {
			h.Clock = lines.Live
			message(s, lex.Spaces(s, i), h)
		}
	}
}

// scanUnstamped reads a line whose message, at s[i:], comes where a stamp would. Among stamped lines
// only an error is printed so, and anything else is a prefix that other text ran into.
func (g *grammar) scanUnstamped(s string, i int, h *lines.Head) {
	if g.stamps == stampsUnknown {
		g.stamps = unstamped
	}
	isError := levelOf(s) <= '1' && !g.noFiles
	switch {
	case g.stamps == unstamped || isError:
		message(s, i, h)
	case lex.IsLetter(s[i]):
		h.Verdict = lines.None
	}
}

// levelOf returns the digit that a line starts with.
func levelOf(s string) byte { return s[lex.Spaces(s, 1)] }

// location reads ":3:file :566 : ". It returns 0 if s does not start like that.
func (g *grammar) location(s string) (end int, ok bool) {
	i := 1
	if lex.At(s, 1, " ") {
		i++
	}
	if i+1 >= len(s) || !lex.IsDigit(s[i]) || s[i+1] != ':' {
		return 0, false
	}
	file := lex.Spaces(s, i+2)
	i = lex.Name(s, file)
	switch {
	case i == file && lex.At(s, i, ":0 "):
		g.noFiles = true
	case i+4 <= len(s) && s[i] == '.' && s[i+2:i+4] == "pp":
		i += 4
	default:
		i = pathEnd(s, file)
		if i == 0 && (s[1] == ' ' || file > 3) {
			return 0, false // such as ": 0: 600Mhz" in a table
		}
		if i == 0 {
			return 1, false
		}
	}
	if i = lex.Spaces(s, i); !lex.At(s, i, ":") {
		return i, false
	}
	number := lex.Spaces(s, i+1)
	i = lex.NumberEnd(s, number)
	if end = lex.Spaces(s, i); i == number || i-number > 5 || !lex.At(s, end, ":") {
		return i, false
	}
	return lex.Spaces(s, end+1), true
}

// pathEnd returns the end of the source path at s[i:], which may have a drive colon, or 0.
func pathEnd(s string, i int) int {
	if lex.At(s, i+1, ":") && i+2 < len(s) && (s[i+2] == '\\' || s[i+2] == '/') {
		i += 2
	}
	path := lex.TrimEnd(lex.Before(s[i:min(len(s), i+300)], ':'))
	switch path[strings.LastIndexByte(path, '.')+1:] {
	case "cpp", "hpp", "h", "cc", "c":
		return i + len(path)
	}
	return 0
}

// stamp reads the time and returns the index after it, or 0.
func stamp(s string, i int, h *lines.Head) int {
	relative := lex.At(s, i, "(")
	if relative {
		i++
	}
	v, end := lex.Number(s, i)
	digits := end - i
	if lex.At(s, end, "d") {
		end++
	}
	switch {
	case digits == 0 || v > lex.MaxNumber/1000:
	case lex.At(s, end, " us:"):
		h.Time = v * 1000
		return end + 4
	case relative && lex.At(s, end, ") us"):
		h.Time = v * 1000
		return end + 4
	case digits >= 9 && lex.At(s, end, ": "): // ROCm 3.5 counts 100 ns ticks
		h.Time = v * 100
		return end + 1
	}
	return 0
}

// identity reads the pid and thread, if any, and returns the index after them, or 0.
func identity(s string, i int, h *lines.Head) int {
	var pid int64
	end := i
	switch {
	case i == len(s):
		return 0
	case lex.At(s, i, "[pid:"):
		pid, end = lex.Number(s, lex.Spaces(s, i+5))
		if end = lex.Spaces(s, end); pid == 0 || !lex.At(s, end, "tid:") {
			return 0
		}
	case lex.IsDigit(s[i]):
		pid, end = lex.Number(s, i)
		if end = lex.Spaces(s, end); end+3 > len(s) {
			return 0
		}
		if !lex.At(s, end, ": [") {
			return i
		}
		end += 3
	case s[i] != '[' || lex.At(s, i, "[hip") || lex.At(s, i, "[32m"):
		return i
	default: // a worker thread of ROCm 4 prints only itself
		end++
	}
	if lex.At(s, end, "tid:") {
		end = lex.Spaces(s, end+4)
	}
	if lex.At(s, end, "0x") {
		end = lex.Spaces(s, end+2)
	}
	tid, last := lex.Hex(s, end)
	switch {
	case last > end && last-end <= 16 && lex.At(s, last, "]") && (pid != 0 || last-end >= 4):
		h.PID, h.TID = pid, tid
		return last + 1
	case pid == 0 && !lex.At(s, i, "[p") && strings.IndexByte(s[i:], ']') > 0:
		return i // the message's own bracket
	}
	return 0
}

// messageLimit is where the runtime cuts a message, less what colour codes take.
const messageLimit = 4095 - 16

// message classifies the text at s[i:].
func message(s string, i int, h *lines.Head) {
	h.Verdict, h.Form, h.Body, h.End = lines.Open, formMessage, int32(i), int32(len(s))
	if i == len(s) {
		return
	}
	switch s[i] {
	case '!':
		i = lex.Spaces(s, i+1)
	case '[', '^', 'E', 0xe2: // a colour code whose escape was spelled out or dropped
		if at := strings.Index(s[i:min(i+7, len(s))], "[32m"); at >= 0 {
			code := s[i : i+at]
			i += at + len("[32m")
			s = s[:i+len(lex.TrimEnd(strings.TrimSuffix(s[i:], code+"[0m")))]
			i = lex.Spaces(s, i)
		}
	}
	name := lex.Name(s, i)
	m := s[i:]
	h.Body, h.Mid, h.End = int32(i), int32(name), int32(len(s))
	whole := true
	switch {
	case lex.At(s, name, ": Returned "):
		h.Form, h.Verdict = formReturn, returnVerdict(s[name+len(": Returned "):])
		return
	case isCall(m) && (name == len(s) || strings.HasPrefix(": Returned ", s[name:])):
		h.Form, whole = 0, false
	case isCall(m) && lex.At(s, name, " ("):
		if h.Form = formEnter; (strings.HasSuffix(s, " )") || len(m) >= messageLimit) && !holdsPrefix(m) {
			h.Verdict = lines.Whole
		} else {
			whole = false
		}
	case len(m) > 3 && m[0]|0x20 == 'a' && m[1:3] == "rg" && lex.IsDigit(m[3]):
		h.Form = formArg
		if last := m[len(m)-1]; last == ']' || last == ')' {
			h.Verdict = lines.Whole
		} else if text, thread, ok := strings.Cut(m, " threadId : "); ok {
			h.TID, h.End = lex.Pointer(thread), int32(i+len(text))
		} else {
			whole = !strings.Contains(m, " obj:") && strings.Contains(m, " = ")
		}
	case strings.HasPrefix(m, "SWq=") || strings.HasPrefix(m, "HWq="):
		h.Form, whole = formPacket, strings.Contains(m[max(len(m)-130, 0):], "completion_signal=0")
	default:
		if at := shaderName(m); at > 0 {
			h.Form, h.Mid = formShader, int32(i+at)
			whole = !strings.HasPrefix(m[at:], "_Z") || m[0] == 'G' || strings.IndexByte(m[at:], ' ') < 0
		}
	}
	if !whole {
		h.Verdict = lines.Partial
	}
}

// holdsPrefix reports whether the end of another line's prefix has got into m.
func holdsPrefix(m string) bool {
	return strings.IndexByte(m, ']') >= 0 && lex.HasAny(m, " tid:", "[tid:", "]  hip", "]  __hip")
}

func isCall(m string) bool {
	return strings.HasPrefix(m, "hip") || strings.HasPrefix(m, "__hip") || strings.HasPrefix(m, "ihip")
}

// shaderName returns where the kernel's name starts in m, or 0.
func shaderName(m string) int {
	for _, prefix := range [...]string{"ShaderName : ", "Graph shader name : ", "Graph ShaderName : ", "kernel : "} {
		if strings.HasPrefix(m, prefix) {
			return len(prefix)
		}
	}
	return 0
}
