package input

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// With AMD_LOG_LEVEL_FILE, the HIP log goes to a file that is named for its process, while
// faults still go to stderr. Such a log and the console output beside it make one run.

// A logPart says which of the two a file is, if any.
type logPart uint8

const (
	processLog logPart = iota + 1
	consoleOutput
)

// hipRecord matches the start of a line of the HIP log. It runs on a file's head, never on its lines.
var hipRecord = lazyRegexp(`(?m)^:\d:[^:]*: *\d+ *:`)

// withLogFile makes a file that stands alone a member of its folder's log file run, if it may be one.
func (m membership) withLogFile(name string, head []byte) membership {
	dir, base := plainName(name)
	namedForConsole := strings.Contains(base, "stderr") || path.Ext(base) == ".err"
	mayBeConsole := namedForConsole || bytes.Contains(head, []byte(" (Agent handle: "))
	switch {
	case m.run != "" || m.pid == 0 && !mayBeConsole:
		return m
	case !hipRecord().Match(head) && mayBeConsole:
		m.part, m.pid = consoleOutput, 0
	case hipRecord().Match(head) && m.pid != 0:
		m.part = processLog
	default:
		return m
	}
	m.run = dir + "AMD_LOG_LEVEL_FILE"
	return m
}

// A candidate is a file that waits to see what else its folder holds.
type candidate struct {
	*Run
	part logPart
}

// joinLogFile returns one run for one log and one console's output. Among more files,
// nothing says whose output is whose, and each stays a run of its own.
func joinLogFile(files []candidate) (runs []*Run) {
	if len(files) != 2 || files[0].part == files[1].part {
		for _, f := range files {
			runs = append(runs, f.Run)
		}
		return runs
	}
	log, console := files[0], files[1]
	if log.part != processLog {
		log, console = console, log
	}
	log.Files = slices.Concat(log.Files, console.Files)
	log.Size, log.Stamp = log.Size+console.Size, log.Stamp+";"+console.Stamp
	return []*Run{log.Run}
}
