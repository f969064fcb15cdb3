package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// The forms of the tool's lines, and what each keeps in its Match.
const (
	formHIP       = iota + 1 // the name lies from Body to Mid, and the arguments end at End
	formHSA                  // the same
	formOperation            // the name lies from Body to End, and the id follows
	formAsyncCopy            // the id follows Body
	formRocTX                // the kind is at Body, and the text starts at Mid
	formHeader
	formStart // the bare time that follows the headers
	formDispatch
	formCounter
)

// minStamp is the fewest digits in a time: a tenth of a second after boot.
const (
	minStamp   = 9
	leastStamp = 1e8
)

// A toolGrammar is what a file's earlier lines allow. A bare time and a counter
// look like any program's output, so they count only after a header and a dispatch.
type toolGrammar struct {
	hasHeader, hasDispatch bool
	// These take over after the first such line, and are nil from then on.
	afterHeader, afterDispatch *format.Format
}

func (g *toolGrammar) scan(s string) (m format.Match) {
	digits := lex.NumberEnd(s, 0)
	switch {
	case !lex.IsDigit(s[0]):
		g.scanWords(s, &m)
	case digits < minStamp:
		if isAgentHeader(s) {
			m.Is, m.Form, m.Next = format.Whole, formHeader, g.afterHeader
		}
	case digits == len(s):
		// A number that stands alone needs two more digits to be believed as a time.
		if g.hasHeader && digits >= minStamp+2 {
			m.Is, m.Form = format.Open, formStart
		}
	default:
		scanTimed(s, digits, &m)
	}
	return m
}

// isAgentHeader knows a line of hsa_handles.txt:
//
//	0x55d0c7a4e2b0 agent gpu
func isAgentHeader(s string) bool {
	return strings.HasPrefix(s, "0x") && (strings.HasSuffix(s, " agent cpu") || strings.HasSuffix(s, " agent gpu"))
}

// scanTimed reads a line that starts with a time of so many digits, and goes on after it.
func scanTimed(s string, digits int, m *format.Match) {
	switch s[digits] {
	case ':':
		scanInterval(s, digits, m)
	case ' ':
		m.Time = model.Time(lex.Int(s))
		scanRocTX(s, lex.Spaces(s, digits), m)
	}
	if m.Form != 0 {
		m.Clock, m.Late = format.Boot, true
	}
}

// scanInterval reads a line that starts with two times, around the colon at s[colon]:
//
//	6503612345678:6503612349999 1983:1983 hipMalloc(ptr=0x7f6c121ff010, size=4194304) :2
func scanInterval(s string, colon int, m *format.Match) {
	endTime, after := lex.Number(s, colon+1)
	beginDigits, endDigits := colon, after-colon-1
	// The two times start alike, so the second shows whether the first has lost its first digits.
	const alike = 3
	if endDigits > beginDigits && lex.At(s, after-beginDigits, s[:alike]) {
		return
	}
	if endDigits == 0 && after < len(s) {
		return
	}
	m.Is = format.Partial
	if endDigits >= minStamp && lex.At(s, after, " ") {
		m.Time = model.Time(endTime)
		scanEvent(s, lex.Spaces(s, after), m)
	}
}

// scanEvent reads what follows the two times, from s[i].
func scanEvent(s string, i int, m *format.Match) {
	if lex.At(s, i, asyncCopy) {
		scanAsyncCopy(s, i, m)
		return
	}
	pid, tid, body := numberPair(s, i)
	if body == 0 {
		return
	}
	nameEnd := lex.Name(s, body)
	m.Body, m.Mid = int32(body), int32(nameEnd)
	if max(pid, tid) < leastStamp { // neither is the time of another line
		m.Prefix = uint16(body)
	}
	scanOperation(s, m)
	isCall := m.Form == 0 && pid != 0 && lex.At(s, nameEnd, "(")
	if !isCall {
		return
	}
	m.PID, m.TID = pid, uint64(tid)
	switch name := s[body:nameEnd]; {
	case strings.HasPrefix(name, "hsa"):
		scanHSA(withoutID(s), name, m)
	case isHIPName(name) || name == markCall:
		scanHIP(withoutID(s), name, m)
	}
}

// numberPair reads "12:34 " at s[i:] and returns the index after it, or 0.
func numberPair(s string, i int) (first, second int64, end int) {
	first, colon := lex.Number(s, i)
	if colon == i || !lex.At(s, colon, ":") {
		return 0, 0, 0
	}
	second, end = lex.Number(s, colon+1)
	if end == colon+1 || !lex.At(s, end, " ") {
		return 0, 0, 0
	}
	return first, second, lex.Spaces(s, end)
}

const asyncCopy = "async-copy"

// scanAsyncCopy reads an HSA copy at s[i:], with its id and, in later builds, its pid:
//
//	async-copy0
//	async-copy:0:1983
func scanAsyncCopy(s string, i int, m *format.Match) {
	m.Body = int32(i + len(asyncCopy))
	if !lex.IsDigit(s[len(s)-1]) {
		return
	}
	m.Is, m.Form = format.Open, formAsyncCopy
	if strings.Count(s[i:], ":") == 2 {
		m.PID = lex.Int(s[strings.LastIndexByte(s, ':')+1:])
	}
}

// scanOperation reads device work, with its id and, in later builds, its pid.
// A kernel's name may hold anything, so the numbers are split off from the right.
//
//	0:0 hcMemcpyHostToDevice:4
//	0:0 CopyHostToDevice:4:1983
func scanOperation(s string, m *format.Match) {
	body := int(m.Body)
	last := colonBeforeNumber(s, len(s))
	if last <= body || s[last-1] == ' ' { // " :2" is the id of a call
		return
	}
	switch previous := colonBeforeNumber(s, last); {
	case previous > body:
		m.Is, m.Form, m.End = format.Open, formOperation, int32(previous)
		m.PID = lex.Int(s[last+1:])
	case last == int(m.Mid):
		m.Is, m.Form, m.End = format.Open, formOperation, int32(last)
	}
}

// colonBeforeNumber returns the index of the colon if s[:end] ends like ":12", or else -1.
func colonBeforeNumber(s string, end int) int {
	start := lex.Back(s, end, lex.IsDigit)
	if start == end || !strings.HasSuffix(s[:start], ":") {
		return -1
	}
	return start - 1
}

// idMark stands between a call and its id.
const idMark = " :"

// withoutID returns the line of a call without its id, which may be in hex.
func withoutID(s string) string {
	id := lex.Back(s, len(s), lex.IsHex)
	if id < len(s) && strings.HasSuffix(s[:id], idMark) {
		return s[:id-len(idMark)]
	}
	return s
}

// resultMark stands between the arguments of an HSA call and its result.
const resultMark = ") = "

// scanHSA reads the end of an HSA call:
//
//	hsa_agent_get_info(, 17, 0x7ffe30b97814) = 0
func scanHSA(s, name string, m *format.Match) {
	m.Form = formHSA
	result := lex.Back(s, len(s), func(c byte) bool { return c != ' ' })
	last := s[len(s)-1]
	switch {
	case result < len(s) && strings.HasSuffix(s[:result], resultMark):
		m.Is, m.End = format.Open, int32(result-len(resultMark))
	case (last == ',' || last == '(') && takesString(name): // one build stops at a string argument
		m.Is, m.End = format.Open, int32(len(s))
	}
}

// takesString knows the HSA calls with a string argument, after which the tool's output goes wrong.
func takesString(call string) bool {
	return lex.HasAny(call, "hsa_executable_", "hsa_isa_", "hsa_code_object_", "_string", "_name")
}

// markCall is the name under which a mark is printed among the HIP calls.
const markCall = "MARK"

// scanHIP reads the end of a HIP call:
//
//	hipMalloc(ptr=0x7f6c121ff010, size=4194304)
//	hipLaunchKernel(function_address=0x401030, stream=0) kernel=transpose(float*, int)
func scanHIP(s, name string, m *format.Match) {
	m.Form = formHIP
	closer := len(s) - 1
	if strings.Contains(name, "Launch") || strings.Contains(name, "KernelNode") {
		kernel := strings.Index(s[m.Mid:], ") kernel=")
		if kernel >= 0 {
			closer = int(m.Mid) + kernel
		}
	}
	if s[closer] == ')' {
		m.Is, m.End = format.Open, int32(closer)
	}
}

// The kinds of rocTX record, as they are printed.
const (
	rocTXMark = '0' + iota
	rocTXPush
	rocTXPop
	rocTXStart
	rocTXStop
)

// scanRocTX reads what follows the time of a rocTX record, from s[i]. Later builds print a range's id.
//
//	116414:116414 0:"before hipLaunchKernel"
//	993231:993231 3:1:"StartStopRangeA"
func scanRocTX(s string, i int, m *format.Match) {
	pid, tid, kind := numberPair(s, i)
	if kind == 0 || !lex.At(s, kind+1, ":") {
		return
	}
	if s[kind] < rocTXMark || s[kind] > rocTXStop {
		return
	}
	id := kind + len("3:")
	quote := lex.NumberEnd(s, id)
	if quote > id && lex.At(s, quote, ":") {
		quote++
	}
	m.Is = format.Partial
	if !lex.At(s, quote, `"`) {
		return
	}
	m.Form, m.Body, m.Mid = formRocTX, int32(kind), int32(quote+1)
	m.PID, m.TID = pid, uint64(tid)
	if strings.HasSuffix(s[m.Mid:], `"`) {
		m.Is = format.Whole
	}
}

// scanWords reads the headers, and the lines of results.txt.
func (g *toolGrammar) scanWords(s string, m *format.Match) {
	word := s[:lex.Name(s, 0)]
	rest := s[len(word):]
	isClosed := s[len(s)-1] == ')'
	switch {
	// ROCTracer (pid=1983): input from "input.xml"
	case word == "ROCTracer" || word == "ROCtracer":
		process, hasProcess := strings.CutPrefix(rest, " (")
		if hasProcess {
			m.PID = lex.Int(strings.TrimPrefix(process, "pid="))
		}
		if hasProcess || strings.HasPrefix(rest, ":") {
			m.Is, m.Form, m.Next = format.Open, formHeader, g.afterHeader
		}
	// HIP-trace()
	case strings.HasPrefix(rest, "-trace(") || strings.HasPrefix(rest, "-activity-trace("):
		if len(word) <= len("rocTX") && isClosed { // no domain has a longer name
			m.Is, m.Form, m.Next = format.Whole, formHeader, g.afterHeader
		}
	// dispatch[0], gpu-id(0), queue-id(0), queue-index(0), pid(7), tid(7), kernel-name("k"), time(1,2,3,4)
	case word == "dispatch" && strings.HasPrefix(rest, "[") && strings.Contains(rest, "], gpu"):
		m.Is, m.Next = format.Partial, g.afterDispatch
		if isClosed && strings.Contains(rest, kernelNameKey) {
			m.Is, m.Form, m.PID = format.Open, formDispatch, lex.Int(lex.After(rest, " pid("))
		}
	case g.hasDispatch && isClosed && isCounter(s):
		m.Is, m.Form = format.Whole, formCounter
	}
}
