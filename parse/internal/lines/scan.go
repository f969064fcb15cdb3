package lines

import (
	"slices"
	"sort"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// scan fills l from raw, which has no wrapper, and reports whether a record starts it.
func (j *judge) scan(l *Line, raw string, plain bool) bool {
	if plain {
		j.classify(l, raw, raw)
	} else {
		c := j.chunk
		c.reserve(3 * len(raw))
		var controls int
		c.arena, controls = j.classifyCleaned(l, raw, c.arena)
		j.noise += int64(controls)
	}
	if l.Kind != Record {
		return false
	}
	if len(j.seen) == 0 || j.seen[0] != l.Grammar {
		j.see(l.Grammar)
	}
	return true
}

// see makes g the latest grammar to have matched.
func (j *judge) see(g uint8) {
	i := slices.Index(j.seen, g)
	if i < 0 {
		i, j.seen, j.news = len(j.seen), append(j.seen, 0), len(j.chunk.lines)
	}
	copy(j.seen[1:], j.seen[:i])
	j.seen[0] = g
}

// classifyCleaned appends the cleaned text of raw to buf, and also returns how many control bytes it has.
func (j *judge) classifyCleaned(l *Line, raw string, buf []byte) ([]byte, int) {
	var odd oddities
	start := len(buf)
	buf = odd.clean(buf, raw)
	j.classify(l, raw, lex.View(buf[start:]))
	l.odd = odd.last > 0
	l.junk = l.odd && odd.junk(l.Kind == Record)
	return buf, odd.controls
}

func (j *judge) classify(l *Line, raw, text string) {
	l.raw, l.Head, l.glued, l.odd, l.junk = raw, Head{}, 0, false, false
	l.Text, l.Kind = lex.TrimEnd(text), Output
	switch s := l.Text[lex.Spaces(l.Text, 0):]; {
	case s == "":
		l.Kind = Blank
	case j.ask(l, s):
		l.Text, l.Kind = s, Record
	}
}

// ask tries the grammars on s, the likeliest first.
func (j *judge) ask(l *Line, s string) bool {
	for _, g := range j.seen {
		if j.grammars[g].Scan(s, &l.Head); l.Verdict != None {
			l.Grammar = g
			return true
		}
		l.Head = Head{}
	}
	for g, grammar := range j.grammars {
		if j.mending || slices.Contains(j.seen, uint8(g)) {
			continue
		}
		if grammar.Scan(s, &l.Head); l.Verdict != None {
			l.Grammar = uint8(g)
			return true
		}
		l.Head = Head{}
	}
	return false
}

// describe is scan, and also notes where another record is glued on.
func (j *judge) describe(l *Line, raw string, plain bool) {
	j.scan(l, raw, plain)
	j.findGlued(l)
}

// trial is describe for text that may be thrown away. l.Text is valid until the next trial.
func (j *judge) trial(l *Line, raw string) { j.trialWith(l, raw, &j.scratch) }

// trialWith is trial with the caller's own buffer for l.Text.
func (j *judge) trialWith(l *Line, raw string, buf *[]byte) {
	if plainPrefix(raw) == len(raw) {
		j.classify(l, raw, raw)
	} else {
		*buf, _ = j.classifyCleaned(l, raw, (*buf)[:0])
	}
}

func (j *judge) findGlued(l *Line) {
	if l.Kind == Blank {
		return
	}
	indent := lex.Spaces(l.raw, 0)
	if l.Len > 0 && int(l.Len) < len(l.Text) {
		end := indent + int(l.Len)
		if !lex.At(l.raw, indent, l.Text[:l.Len]) { // cleaning has moved the text
			end = sort.Search(len(l.raw), func(n int) bool {
				text := lex.View(new(oddities).clean(nil, l.raw[:n]))
				return len(text)-lex.Spaces(text, 0) >= int(l.Len)
			})
		}
		if end < len(l.raw) {
			l.glued = int32(end)
		}
		return
	}
	for indent < len(l.raw) && l.raw[indent] == escape {
		indent = lex.Spaces(l.raw, codeEnd(l.raw, indent+1))
	}
	if at := j.find(l.raw[indent:], l.Kind != Record && !j.mending && !j.torn); at > 0 {
		l.glued = int32(indent + at)
	}
}

// find returns the first index above 0 at which a record starts in s, or -1.
// Inside a record it looks only for formats that this input is known to hold.
func (j *judge) find(s string, anyFormat bool) int {
	first, grammars := -1, j.seen
	if anyFormat {
		grammars = j.all
	}
	for _, g := range grammars {
		if at := j.grammars[g].Find(s); at > 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}

// isFragment reports whether text is surely part of a record of a format seen here.
func (j *judge) isFragment(text string) bool {
	return slices.ContainsFunc(j.seen, func(g uint8) bool { return j.grammars[g].IsFragment(text) })
}
