package hip

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Find looks for the dot of a source file's name, which is rare in messages.
func (g *grammar) Find(s string) int {
	mark := "."
	if g.noFiles {
		mark = ":0   :"
	}
	for at := min(4, len(s)); ; at++ {
		i := strings.Index(s[at:], mark)
		if i < 0 {
			break
		}
		at += i
		if at < 28 && s[0] == ':' && strings.IndexByte(s[3:at], ':') < 0 {
			continue // its own
		}
		if start := g.startBefore(s, at); start > 0 {
			return start
		}
	}
	return -1
}

// startBefore returns the start of the record whose source file includes s[at], or 0.
func (g *grammar) startBefore(s string, at int) int {
	if !g.noFiles && !lex.At(s, at, ".c") && !lex.At(s, at, ".h") {
		return 0
	}
	for end, colons := at, 0; colons < 2; colons++ { // the second is for a drive letter
		window := max(end-300, 0)
		i := strings.LastIndexByte(s[window:end], ':')
		if end = window + i; i < 0 || end < 2 {
			break
		}
		if next, ok := g.location(s[end-2:]); ok && s[end-2] == ':' {
			if last := lex.NumberEnd(s, end-2+next); last-(end-2+next) >= 5 || last == len(s) {
				return end - 2
			}
		}
	}
	return 0
}

func (*grammar) IsFragment(s string) bool {
	return lex.HasAny(s, " us: [", " us:  ", ": Returned hip", ": duration: ", " obj:[0", "stream:<null>", "char array:<null>", "tid:0x", "tid: 0x") ||
		strings.Contains(s, "completion_signal=0") && !isPacketDump(lex.Trim(s)) ||
		strings.HasSuffix(s, " )") && lex.HasAny(s, "0x", "hipMemcpy", "},") && !strings.Contains(s, "( size")
}

// isPacketDump recognises the lines about a packet that the runtime prints with no prefix when a queue stops:
//
//	completion_signal=0x0, correlation_id=0
//	SWq=0x7f51b0100000, HWq=0x7f51a0000000, id=1, ..., completion_signal=0x0, rptr=1, wptr=3
func isPacketDump(s string) bool {
	hasIndexes := strings.Contains(s, ", wptr=")
	return strings.HasPrefix(s, "completion_signal=") && !hasIndexes || strings.HasPrefix(s, "SWq=") && hasIndexes
}
