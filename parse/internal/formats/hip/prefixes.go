package hip

import (
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// prefixes remembers the parts of a line's prefix that have been read. A log has
// few source lines and few threads, and comparing is much faster than reading.
type prefixes struct{ sites, threads memo }

// worthRemembering is how many lines it takes to repay the memory.
const worthRemembering = 512

type memo [256]remembered

type remembered struct {
	pid  int64
	tid  uint64
	size uint8
	text [47]byte
}

// recall returns the entry for the first n bytes of s, and whether s starts with its text.
func (m *memo) recall(s string, n int) (*remembered, bool) {
	r := &m[intern.Hash(s[:n])>>56]
	return r, r.size > 0 && lex.At(s, 0, lex.View(r.text[:r.size]))
}

func (r *remembered) keep(s string, pid int64, tid uint64) {
	if len(s) <= len(r.text) {
		r.pid, r.tid, r.size = pid, tid, uint8(copy(r.text[:], s))
	}
}

// site is location, answered from memory where it can be.
func (g *grammar) site(s string) (end int, ok bool) {
	const usual = len(":3:hip_memory.cpp           :566 : ")
	if g.scanned++; g.scanned == worthRemembering {
		g.known = new(prefixes)
	}
	if len(s) < usual || g.known == nil {
		return g.location(s)
	}
	r, known := g.known.sites.recall(s, usual)
	if known {
		return lex.Spaces(s, int(r.size)), true
	}
	if end, ok = g.location(s); ok {
		r.keep(s[:end], 0, 0)
	}
	return end, ok
}

// thread is identity, answered from memory where it can be.
func (g *grammar) thread(s string, i int, h *lines.Head) int {
	const usual = len("[pid:26309 tid:0x7fb0637eb")
	if len(s)-i < usual || g.known == nil || s[i] != '[' && !lex.IsDigit(s[i]) {
		return identity(s, i, h)
	}
	r, known := g.known.threads.recall(s[i:], usual)
	if known {
		h.PID, h.TID = r.pid, r.tid
		return i + int(r.size)
	}
	end := identity(s, i, h)
	if end > i {
		r.keep(s[i:end], h.PID, h.TID)
	}
	return end
}
