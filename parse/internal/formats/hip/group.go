package hip

import (
	"path"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// group joins a log to the console output beside it. With AMD_LOG_LEVEL_FILE, the log
// goes to a file that is named for its process, while faults still go to stderr.
func group(name string, head []byte) format.Member {
	dir, base := path.Split(name)
	text := lex.View(head)
	pid := pidInName(base)
	namedForConsole := strings.Contains(base, "stderr") || path.Ext(base) == ".err"
	mayBeConsole := namedForConsole || strings.Contains(text, " (Agent handle: ")
	isLog := holdsRecord(text)
	switch run := dir + "AMD_LOG_LEVEL_FILE"; {
	case isLog && pid != 0:
		return format.Member{Run: run, Role: format.Lead, PID: pid}
	case !isLog && mayBeConsole:
		return format.Member{Run: run, Role: format.Companion}
	}
	return format.Member{PID: pid}
}

// pidInName returns the pid in a file's name, or 0. AMD_LOG_LEVEL_FILE=x writes x_1234 or x_pid1234.
func pidInName(base string) int64 {
	underscore := strings.LastIndexByte(base, '_')
	if underscore < 0 {
		return 0
	}
	pid, err := strconv.ParseInt(strings.TrimPrefix(base[underscore+1:], "pid"), 10, 32)
	if err != nil {
		return 0
	}
	return pid
}

// holdsRecord reports whether a line of text starts as those of the log do:
//
//	:3:hip_memory.cpp           :566 :
func holdsRecord(text string) bool {
	for line := range strings.Lines(text) {
		hasLevel := lex.At(line, 0, ":") && lex.At(line, 2, ":") && lex.IsDigit(line[1])
		if !hasLevel {
			continue
		}
		number, _, closed := strings.Cut(lex.After(line[3:], ":"), ":")
		number = lex.Trim(number)
		if closed && number != "" && lex.NumberEnd(number, 0) == len(number) {
			return true
		}
	}
	return false
}
