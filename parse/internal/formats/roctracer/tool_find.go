package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// findTool returns where one of the tool's lines starts inside s, or -1.
func findTool(s string) int {
	timed := findTimed(s)
	if timed > 0 {
		return timed
	}
	header := headerWord.Index(s)
	if header > 0 && (lex.At(s, header, "ROCTracer (pid=") || lex.At(s, header, "ROCtracer (")) {
		return header
	}
	dispatch := strings.IndexByte(s, '[') - len("dispatch")
	if dispatch > 0 && lex.At(s, dispatch, "dispatch[") {
		return dispatch
	}
	return -1
}

// findTimed finds a line that starts with a time, by trying each colon between two digits.
func findTimed(s string) int {
	from := 0
	ownTime := lex.NumberEnd(s, 0)
	if ownTime >= minStamp {
		from = min(ownTime+1, len(s))
	}
	for colon := indexFrom(s, from, ':'); colon >= 0; colon = indexFrom(s, colon+1, ':') {
		if colon < minStamp || !isBetweenDigits(s, colon) {
			continue
		}
		start := timeStart(s, colon)
		if start > from && startsTimedLine(s[start:]) {
			return start
		}
	}
	return -1
}

// indexFrom returns the index of the first c at or after s[from], or -1.
func indexFrom(s string, from int, c byte) int {
	i := strings.IndexByte(s[from:], c)
	if i < 0 {
		return -1
	}
	return from + i
}

func isBetweenDigits(s string, i int) bool {
	return i+1 < len(s) && lex.IsDigit(s[i+1]) && lex.IsDigit(s[i-1])
}

// timeStart returns where a line would start whose first colon is s[colon], or -1.
func timeStart(s string, colon int) int {
	start := lex.Back(s, colon, lex.IsDigit)
	end := lex.NumberEnd(s, colon+1)
	width := end - colon - 1
	switch {
	// 6503612345678:6503612349999. Both are as wide, so more digits belong to the line that was cut.
	case width >= minStamp && colon-start >= width:
		return colon - width
	// 6503612345678 1983:1983 0:"mark"
	case start > minStamp && lex.At(s, end+len(" 0"), ":"):
		return lex.Back(s, start-1, lex.IsDigit)
	}
	return -1
}

func startsTimedLine(s string) bool {
	var m format.Match
	digits := lex.NumberEnd(s, 0)
	if digits >= minStamp && digits < len(s) {
		scanTimed(s, digits, &m)
	}
	return m.Form != 0
}

// isToolPiece reports whether s is the rest of a line that has lost its start.
func isToolPiece(s string) bool {
	return startsInNumbers(s) ||
		lex.HasAny(s, "sizeBytes=", ") kernel=", "sharedMemBytes=", "KernelExecution:", "ToDevice:", "ToHost:", "MARK(name", ", stream=0", "kernel-name(")
}

// startsInNumbers knows a line that was cut in the numbers before its name:
//
//	678:6503612349999 1983:1983 hsa_init() = 0
//	83 hipFree(ptr=0x7f6c121ff010)
func startsInNumbers(s string) bool {
	digits := lex.NumberEnd(s, 0)
	isCutNumber := lex.At(s, digits, ":") || digits > 0 && lex.At(s, digits, " ")
	if !isCutNumber {
		return false
	}
	end := lex.NumberEnd(s, digits+1)
	if end-digits > minStamp && lex.At(s, end, " ") {
		return true
	}
	const numbersRoom = 64 // for two times, a pid and a thread
	return strings.Contains(s[:min(len(s), numbersRoom)], " hip") && strings.Contains(s, "(")
}

var headerWord = lex.NewWord("ROC")
