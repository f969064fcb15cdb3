package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// discover looks for a new chain of wrappers in front of a record in s.
// One line proves little: it may be output that lacked a newline, or the piece
// of a torn line. So the next lines must agree, and more of them in a log that has plain records.
func (j *judge) discover(l *Line, s string, plain bool) chain {
	c, needed := j.knownChain(s, plain, maxWrappers), 0
	if c == nil {
		at := j.find(s, true)
		if at <= 0 || at > maxPrefix || !j.scan(l, s[at:], plain) || strings.ContainsRune(s[:at], 0) || j.isFragment(s[:at]) {
			return nil
		}
		c, needed = j.chainAround(s[:at]), 1
	} else if slices.ContainsFunc(c, func(w *wrapper) bool { return w.isPlain }) {
		needed = 1
	}
	if j.hasPlain {
		needed = 1 + 4*needed
	}
	for next := range strings.Lines(j.ahead(16 * maxPrefix)) {
		if next = strings.TrimRight(next, "\r\n"); needed == 0 {
			break
		}
		if text := lex.Trim(next); text == "" || text == "|" {
			continue
		}
		if !j.startsWith(c, next) {
			return nil
		}
		needed--
	}
	if needed > 0 {
		return nil
	}
	return j.withoutLineNumbers(c, s)
}

// startsWith reports whether a line that is no plain record has the wrappers of c.
func (j *judge) startsWith(c chain, line string) bool {
	if e, ok := openEnvelope(line); ok {
		line = e.text
	}
	var probe Line
	j.trial(&probe, line)
	line = realEscapes(line)
	return probe.Verdict == None && !slices.ContainsFunc(c, func(w *wrapper) (misfit bool) {
		rest, ok := w.peel(line, &tag{})
		line = rest
		return !ok
	})
}

// knownChain returns the known wrappers that lead from the start of s to a record.
func (j *judge) knownChain(s string, plain bool, depth int) chain {
	for _, w := range wrappers {
		if !w.mayWrap(s) {
			continue
		}
		rest, ok := w.peel(s, &tag{})
		if !ok || rest == "" {
			continue
		}
		if j.scan(&j.probe, rest, plain) {
			return chain{w}
		}
		if depth > 1 {
			if inner := j.knownChain(rest, plain, depth-1); inner != nil {
				return append(chain{w}, inner...)
			}
		}
		break
	}
	return nil
}

// peelKnown takes known wrappers off the start of s for as long as one fits.
func (j *judge) peelKnown(s string, t *tag) (c chain, rest string) {
	for s != "" && len(c) < maxWrappers {
		i := slices.IndexFunc(wrappers, func(w *wrapper) (ok bool) {
			if w.isPlain { // among unknown text, it is more likely a logger's name
				return false
			}
			s, ok = w.peel(s, t)
			return ok
		})
		if i < 0 {
			break
		}
		c = append(c, wrappers[i])
	}
	return c, s
}

// chainAround describes a prefix as known wrappers, unknown text, and known wrappers again.
func (j *judge) chainAround(prefix string) chain {
	c, rest := j.peelKnown(prefix, &tag{})
	for i := 1; i < len(rest); i++ {
		if rest[i-1] != ' ' && rest[i] != '[' {
			continue
		}
		var t tag
		if inner, left := j.peelKnown(rest[i:], &t); lex.Trim(left) == "" && t != (tag{}) {
			return append(append(c, wrapperLike(rest[:i])), inner...)
		}
	}
	if lex.Trim(rest) == "" && c != nil {
		return c
	}
	return append(c, wrapperLike(rest))
}

// withoutLineNumbers keeps "12: ", "13: ", "14: " from being taken for a new rank each.
func (j *judge) withoutLineNumbers(c chain, s string) chain {
	const enough = 8
	var t tag
	if _, ok := c[0].peel(s, &t); !ok || t.rank == "" || t.name != "" || c[0].tagsBuffers {
		return c
	}
	last, count := lex.Int(t.rank), 0
	for line := range strings.Lines(j.ahead(lookAhead)) {
		t = tag{}
		if _, ok := c[0].peel(lex.TrimEnd(strings.TrimRight(line, "\r\n")), &t); !ok || lex.Int(t.rank) != last+1 {
			return c
		}
		last, count = last+1, count+1
	}
	if count < enough {
		return c
	}
	return append(chain{{pattern: strings.ReplaceAll(c[0].pattern, "%r", "%d")}}, c[1:]...)
}
