package unwrap

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// notHosts are words that loggers put before a colon. One process prints several of them.
var notHosts = []string{
	"trace", "debug", "verbose", "info", "notice", "note", "warn", "warning", "error", "critical", "fatal",
	"stdout", "stderr", "out", "err", "output", "log",
}

// hostEnd returns the end of the host name or IPv4 address that stands before a colon at s[i:], or -1.
func hostEnd(s string, i int) int {
	end := lex.Name(s, i)
	if end == i {
		return -1
	}
	for (lex.At(s, end, ".") || lex.At(s, end, "-")) && lex.Name(s, end+1) > end+1 {
		end = lex.Name(s, end+1)
	}
	if !lex.At(s, end, ":") {
		return -1
	}
	host := s[i:end]
	isAddress := strings.Count(host, ".") == 3 && strings.Trim(host, "0123456789.") == ""
	isLevel := func(word string) bool { return strings.EqualFold(word, host) }
	if isAddress || lex.IsLetter(host[0]) && !slices.ContainsFunc(notHosts, isLevel) {
		return end
	}
	return -1
}
