package lines

import (
	"slices"
	"sort"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A scanner asks the grammars about text that has no wrapper.
type scanner struct {
	grammars []Grammar
	all      []uint8 // the index of each
	rare     []uint8 // those that are Rare
	seen     []uint8 // the grammars that have matched, latest first
	usual    usual
	chunk    *chunk
	scratch  []byte
	mending  bool  // pieces are being judged, and they are of formats seen already
	torn     bool  // lines without wrappers are known to tear, so stray text is no sign of a new format
	news     int   // lines of the chunk before this index were judged with less knowledge
	noise    int64 // control bytes seen
}

// fork returns a scanner that knows what sc does, and can be used beside it.
func (sc *scanner) fork() *scanner {
	fork := &scanner{grammars: make([]Grammar, len(sc.grammars)), all: sc.all, rare: sc.rare, seen: slices.Clone(sc.seen), chunk: sc.chunk, torn: sc.torn}
	for g, grammar := range sc.grammars {
		fork.grammars[g] = grammar.Fork()
	}
	return fork
}

// adoptNews takes over the grammars that have matched only in a fork.
func (sc *scanner) adoptNews(fork *scanner) {
	for _, g := range fork.seen {
		if !slices.Contains(sc.seen, g) {
			sc.grammars[g] = fork.grammars[g]
			sc.see(g)
		}
	}
}

// scan fills l from raw, which has no wrapper, and reports whether a record starts it.
func (sc *scanner) scan(l *Line, raw string, plain bool) bool {
	if plain {
		sc.classify(l, raw, raw)
	} else {
		c := sc.chunk
		c.reserve(3 * len(raw))
		var controls int
		c.arena, controls = sc.classifyCleaned(l, raw, c.arena)
		sc.noise += int64(controls)
	}
	if l.Kind != Record {
		return false
	}
	if len(sc.seen) == 0 || sc.seen[0] != l.Grammar {
		sc.see(l.Grammar)
	}
	return true
}

// see makes g the latest grammar to have matched.
func (sc *scanner) see(g uint8) {
	i := slices.Index(sc.seen, g)
	if i < 0 {
		i, sc.seen, sc.news = len(sc.seen), append(sc.seen, 0), len(sc.chunk.lines)
		sc.usual.forget()
	}
	copy(sc.seen[1:], sc.seen[:i])
	sc.seen[0] = g
}

// classifyCleaned appends the cleaned text of raw to buf, and also returns how many control bytes it has.
func (sc *scanner) classifyCleaned(l *Line, raw string, buf []byte) ([]byte, int) {
	var odd oddities
	start := len(buf)
	buf = odd.clean(buf, raw)
	sc.classify(l, raw, lex.View(buf[start:]))
	l.odd = odd.last > 0
	l.junk = l.odd && odd.junk(l.Kind == Record)
	return buf, odd.controls
}

func (sc *scanner) classify(l *Line, raw, text string) {
	l.raw, l.Head, l.glued, l.odd, l.junk, l.usual = raw, Head{}, 0, false, false, false
	l.Text, l.Kind = lex.TrimEnd(text), Output
	switch s := l.Text[lex.Spaces(l.Text, 0):]; {
	case s == "":
		l.Kind = Blank
	case sc.ask(l, s):
		l.Text, l.Kind = s, Record
	}
}

// ask tries the grammars on s, the likeliest first.
func (sc *scanner) ask(l *Line, s string) bool {
	for _, g := range sc.seen {
		if sc.grammars[g].Scan(s, &l.Head); l.Verdict != None {
			l.Grammar = g
			return true
		}
		l.Head = Head{}
	}
	if l.usual = !sc.mending && sc.usual.has(s); l.usual {
		return false
	}
	unseen := sc.all
	if sc.mending {
		unseen = sc.rare
	}
	for _, g := range unseen {
		if slices.Contains(sc.seen, g) {
			continue
		}
		if sc.grammars[g].Scan(s, &l.Head); l.Verdict != None {
			l.Grammar = g
			return true
		}
		l.Head = Head{}
	}
	return false
}

// describe is scan, and also notes where another record is glued on.
func (sc *scanner) describe(l *Line, raw string, plain bool) {
	sc.scan(l, raw, plain)
	sc.findGlued(l)
}

// trial is describe for text that may be thrown away. l.Text is valid until the next trial.
func (sc *scanner) trial(l *Line, raw string) { sc.trialWith(l, raw, &sc.scratch) }

// trialWith is trial with the caller's own buffer for l.Text.
func (sc *scanner) trialWith(l *Line, raw string, buf *[]byte) {
	if plainPrefix(raw) == len(raw) {
		sc.classify(l, raw, raw)
	} else {
		*buf, _ = sc.classifyCleaned(l, raw, (*buf)[:0])
	}
}

func (sc *scanner) findGlued(l *Line) {
	if l.Kind == Blank || l.usual {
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
	anyFormat := l.Kind != Record && !sc.mending && !sc.torn
	at := sc.find(l.raw[indent:], anyFormat)
	if at < 0 && !anyFormat && l.Verdict != Whole {
		at = sc.findOf(sc.rare, l.raw[indent:])
	}
	if at > 0 {
		l.glued = int32(indent + at)
	}
}

// find returns the first index above 0 at which a record starts in s, or -1.
// Inside a record it looks only for formats that this input is known to hold.
func (sc *scanner) find(s string, anyFormat bool) int {
	if anyFormat {
		return sc.findOf(sc.all, s)
	}
	return sc.findOf(sc.seen, s)
}

// findOf is find for the given grammars.
func (sc *scanner) findOf(grammars []uint8, s string) int {
	first := -1
	for _, g := range grammars {
		if at := sc.grammars[g].Find(s); at > 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}

// isFragment reports whether text is surely part of a record of a format seen here.
func (sc *scanner) isFragment(text string) bool {
	return slices.ContainsFunc(sc.seen, func(g uint8) bool { return sc.grammars[g].IsFragment(text) })
}
