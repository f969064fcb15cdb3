package hip

import (
	"math/bits"
	"strings"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// The levels at which the runtime reports trouble, as the digit that starts a line.
const (
	levelFatal = '0'
	levelError = '1'
)

// levelOf returns the digit that a line starts with.
func levelOf(s string) byte { return s[lex.Spaces(s, 1)] }

const (
	// maxPath is a little more than the longest path that Windows allows.
	maxPath = 300
	// maxLineDigits fits the length of any source file. More digits are a stamp that ran into the number.
	maxLineDigits = 5
)

// A location is what was found of the first part of a prefix.
type location struct {
	end    int  // the index after it and its spaces, or 0 unless it is whole
	begun  bool // enough is there to be the start of a record
	noFile bool // the log's mask left its source file out
}

// readLocation reads the level, the source file and its line:
//
//	:3:hip_memory.cpp           :566 :
//	: 3: hip_memory.cpp:  566:
//	:3:                         :0   :
func readLocation(s string) location {
	level := 1
	if lex.At(s, level, " ") {
		level++
	}
	if !lex.At(s, level+1, ":") || !lex.IsDigit(s[level]) {
		return location{}
	}
	file := lex.Spaces(s, level+2)
	if lex.At(s, file, ":0 ") {
		return location{end: lineNumberEnd(s, file), begun: true, noFile: true}
	}
	end := sourceEnd(s, file)
	if end == 0 {
		// With spaces around its level, it is too like a row of a table, such as ": 0: 600Mhz".
		return location{begun: file == len(":3:")}
	}
	return location{end: lineNumberEnd(s, skipPadding(s, end)), begun: true}
}

// sourceEnd returns the end of the source file at s[i:], or 0. Most are a bare name, such as hip_memory.cpp.
func sourceEnd(s string, i int) int {
	dot := lex.Name(s, i)
	if lex.At(s, dot+2, "pp") && s[dot] == '.' {
		return dot + len(".cpp")
	}
	return pathEnd(s, i)
}

// pathEnd returns the end of the source path at s[i:], which may have a drive colon, or 0.
func pathEnd(s string, i int) int {
	if lex.At(s, i+1, `:\`) || lex.At(s, i+1, ":/") {
		i += len("C:")
	}
	path := lex.TrimEnd(lex.Before(s[i:min(len(s), i+maxPath)], ':'))
	switch path[strings.LastIndexByte(path, '.')+1:] {
	case "cpp", "hpp", "h", "cc", "c":
		return i + len(path)
	}
	return 0
}

// skipPadding is lex.Spaces for the long run after a file's name. It takes eight bytes at a time.
func skipPadding(s string, i int) int {
	const eightSpaces = 0x2020202020202020
	for ; i+8 <= len(s); i += 8 {
		if others := intern.Word(s, i) ^ eightSpaces; others != 0 {
			i += bits.TrailingZeros64(others) / 8
			break
		}
	}
	return lex.Spaces(s, i)
}

// lineNumberEnd returns the index after the ":566 : " at s[i:], or 0.
func lineNumberEnd(s string, i int) int {
	if !lex.At(s, i, ":") {
		return 0
	}
	number := lex.Spaces(s, i+1)
	end := lex.NumberEnd(s, number)
	colon := lex.Spaces(s, end)
	isLineNumber := end > number && end-number <= maxLineDigits
	if !isLineNumber || !lex.At(s, colon, ":") {
		return 0
	}
	return lex.Spaces(s, colon+1)
}

// readStamp reads the time at s[i:] and returns the index after it, or 0:
//
//	43557951969 us:
//	7270505876d us:
//	(0000001234) us
//	23647702191:
func readStamp(s string, i int, m *format.Match) int {
	// ROCm 3.5 counts ticks of 100 ns, with no unit. Ten seconds after boot they have nine digits.
	const tick, leastTickDigits = 100, 9
	bracketed := lex.At(s, i, "(")
	if bracketed {
		i++
	}
	value, end := lex.Number(s, i)
	digits := end - i
	if digits == 0 || value > lex.MaxNumber/microsecond {
		return 0
	}
	if lex.At(s, end, "d") {
		end++
	}
	switch {
	case lex.At(s, end, " us:"), bracketed && lex.At(s, end, ") us"):
		m.Time = model.Time(value * microsecond)
		return end + len(" us:")
	case digits >= leastTickDigits && lex.At(s, end, ": "):
		m.Time = model.Time(value * tick)
		return end + len(":")
	}
	return 0
}

// microsecond is the unit of the log's times, in nanoseconds.
const microsecond = 1000

// readThread reads the pid and the thread at s[i:], and returns the index after them.
// That is i if the message starts there, and 0 if they are cut or spoiled.
func readThread(s string, i int, m *format.Match) int {
	switch {
	case i == len(s):
		return 0
	case lex.At(s, i, "[pid:"):
		return readLabelledPID(s, i, m)
	case lex.IsDigit(s[i]):
		return readBarePID(s, i, m)
	case s[i] != '[' || lex.At(s, i, "[hip") || lex.At(s, i, "[32m"):
		return i
	}
	return readLoneThread(s, i, i+1, m)
}

// readLabelledPID is readThread for "[pid:263009 tid:0x7fb0637eb0c0]".
func readLabelledPID(s string, i int, m *format.Match) int {
	pid, end := lex.Number(s, lex.Spaces(s, i+len("[pid:")))
	end = lex.Spaces(s, end)
	if pid == 0 || !lex.At(s, end, "tid:") {
		return 0
	}
	return readThreadOf(pid, s, end, m)
}

// readBarePID is readThread for "4277 : [tid:0x7f2accbfe6c0]".
func readBarePID(s string, i int, m *format.Match) int {
	pid, end := lex.Number(s, i)
	end = lex.Spaces(s, end)
	thread := end + len(": [")
	switch {
	case thread > len(s):
		return 0
	case !lex.At(s, end, ": ["):
		return i // the message starts with a number
	case pid == 0:
		return readLoneThread(s, i, thread, m)
	}
	return readThreadOf(pid, s, thread, m)
}

// readThreadOf reads the thread at s[i:] that follows a pid, and returns the index after it, or 0.
func readThreadOf(pid int64, s string, i int, m *format.Match) int {
	tid, digits, end := threadID(s, i)
	if digits == 0 {
		return 0
	}
	m.PID, m.TID = pid, tid
	return end
}

// readLoneThread is readThread for "[7f634262e880]", which is all that a worker
// thread of ROCm 4 prints. The id would be at s[thread:].
func readLoneThread(s string, i, thread int, m *format.Match) int {
	const leastDigits = 4 // fewer are an index that the message starts with
	tid, digits, end := threadID(s, thread)
	if digits >= leastDigits {
		m.TID = tid
		return end
	}
	if !lex.At(s, i, "[p") && strings.IndexByte(s[i:], ']') > 0 {
		return i // the bracket is the message's own
	}
	return 0
}

// threadID reads "tid:0x7fb0637eb0c0]" at s[i:], with or without its "tid:" and "0x". If there is none, digits is 0.
func threadID(s string, i int) (tid uint64, digits, end int) {
	const mostDigits = 16 // of a 64-bit number
	if lex.At(s, i, "tid:") {
		i = lex.Spaces(s, i+len("tid:"))
	}
	if lex.At(s, i, "0x") {
		i = lex.Spaces(s, i+len("0x"))
	}
	tid, end = lex.Hex(s, i)
	if end-i > mostDigits || !lex.At(s, end, "]") {
		return 0, 0, 0
	}
	return tid, end - i, end + 1
}

// isBefore57 reports whether a prefix has the bare pid that ROCm printed up to 5.6:
//
//	:3:hip_memory.cpp :620 : 9616777836 us: 4277 : [tid:0x7f2accbfe6c0]
func isBefore57(prefix string) bool {
	ids := lex.After(prefix, " us: ")
	return ids != "" && lex.IsDigit(ids[0])
}

// mayBe35 reports whether a prefix may be that of ROCm 3.5, whose stamps have no unit.
func mayBe35(prefix string) bool { return !strings.Contains(prefix, " us") }
