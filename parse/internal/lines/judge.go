package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A judge takes the wrappers off each line and asks the grammars what it is.
//
// A prefix counts as a wrapper only once it has been seen in front of a record,
// so "0: loss 1.2" in a plain log stays the program's own text.
type judge struct {
	scanner
	splitters []Splitter // by grammar, or nil
	number    int64      // of the line being judged
	next      int        // where the one after it starts in the chunk's text
	probe     Line

	chains     []chain // latest first
	wrapped    bool    // the last record had a wrapper
	hasPlain   bool    // some record had none
	lastPlain  int64   // the line of the latest such record
	writers    map[string]*Writer
	recent     *[64]recentWriter // by a hash of the tag
	plain      *Writer
	key        []byte
	rankWord   string
	enveloped  bool
	unfinished []continuation
	furniture  int64 // lines with no text of their own
}

// A chain is the wrappers of one line, outermost first.
type chain []*wrapper

const (
	maxChains   = 16
	maxWrappers = 8       // on one line
	maxPrefix   = 1024    // bytes of unknown text that can be a wrapper
	maxWriters  = 1 << 17 // beyond this many, labels are not told apart
)

func (j *judge) init(grammars []Grammar) {
	j.grammars, j.plain, j.rankWord = grammars, &Writer{}, "rank "
	for g, grammar := range grammars {
		splitter, _ := grammar.(Splitter)
		j.all, j.splitters = append(j.all, uint8(g)), append(j.splitters, splitter)
		if _, rare := grammar.(Rare); rare {
			j.rare = append(j.rare, uint8(g))
		}
	}
}

// ahead returns up to n bytes of the text after the line being judged.
func (j *judge) ahead(n int) string {
	text := j.chunk.text
	return text[min(j.next, len(text)):min(j.next+n, len(text))]
}

func (j *judge) newLine(count int32) *Line {
	c := j.chunk
	c.lines = slices.Grow(c.lines, 1)[:len(c.lines)+1] // all beyond the end is zero
	l := &c.lines[len(c.lines)-1]
	l.Writer, l.Number, l.Count = j.plain, j.number, count
	return l
}

// add judges one line of the input. plain says that it is all printable ASCII.
func (j *judge) add(s string, plain bool, count int32) {
	if !plain { // a progress bar redraws its line after a bare CR
		for part, rest, ok := strings.Cut(s, "\r"); ok; part, rest, ok = strings.Cut(s, "\r") {
			if s = rest; part != "" {
				j.add(part, false, 0)
			}
		}
	}
	if len(s) <= 4 && lex.Trim(s) == "|" { // an empty cell of a page's line-number table
		j.furniture += int64(count)
		return
	}
	l := j.newLine(count)
	if l.physical = s; s == "" {
		return
	}
	j.unwrap(l, s, plain, "")
}

// unwrap fills l from s. outer is the writer that its outer wrappers have named, if any.
func (j *judge) unwrap(l *Line, s string, plain bool, outer string) {
	if !j.wrapped && !j.enveloped {
		if j.scan(l, s, plain) {
			j.hasPlain, j.lastPlain = true, l.Number
		}
		// Right after a record of a torn log, other text is a piece. If it does begin a
		// wrapped log, the lines after it will show that, and it is revisited.
		if l.Kind == Record || j.torn && len(j.chains) == 0 && l.Number-j.lastPlain <= 4 {
			j.findGlued(l)
			return
		}
		if len(j.chains) == 0 && j.holdsNoRecord(l, plain) {
			j.noteOutput(s)
			return
		}
	}
	j.peel(l, s, plain, tag{outer: outer})
}

// peel fills l from s, which may have wrappers inside those that have said t.
func (j *judge) peel(l *Line, s string, plain bool, t tag) {
	if !j.enveloped && j.wrapped && j.tryChain(l, j.chains[0], s, plain, t) {
		return
	}
	if strings.Contains(s, spelledEscape) {
		s, plain = realEscapes(s), false
	}
	if e, ok := openEnvelope(s); ok {
		j.enveloped = true
		j.peelKnown(e.outer, &t)
		t.add(&e.writer)
		l.Writer = j.writer(&t)
		if s, ok = j.continued(l.Writer, e.stream, e.text, e.more); !ok {
			l.taken = true
			return
		}
		l.Number, plain = j.number, plainPrefix(s) == len(s)
		if !plain { // what a progress bar drew before it has been overwritten
			s = j.afterCR(l, s)
			l = &j.chunk.lines[len(j.chunk.lines)-1]
		}
	}
	for _, c := range j.chains {
		if j.tryChain(l, c, s, plain, t) {
			return
		}
	}
	if j.scan(l, s, plain) {
		j.wrapped, j.hasPlain = false, true
		j.findGlued(l)
		return
	}
	if j.holdsNoRecord(l, plain) {
		if j.strayLine(l, s, plain, t); l.stray() && l.glued == 0 {
			j.noteUsual(l)
		}
	} else if c := j.discover(l, s, plain); c == nil || !j.tryChain(l, c, s, plain, t) {
		j.strayLine(l, s, plain, t)
	}
}

// holdsNoRecord reports whether no record starts inside l, which is none itself, or behind any known wrapper.
func (j *judge) holdsNoRecord(l *Line, plain bool) bool {
	s := l.raw
	if l.usual {
		return true
	}
	if _, enveloped := openEnvelope(s); enveloped || l.odd || strings.Contains(s, spelledEscape) || j.find(s, true) >= 0 || j.knownChain(s, plain, maxWrappers) != nil {
		return false
	}
	j.noteUsual(l)
	return true
}

// noteUsual takes a line that holds no record.
func (j *judge) noteUsual(l *Line) {
	if !l.usual && !l.odd && l.Kind == Output && !j.isFragment(l.Text) {
		j.usual.add(l.Text)
		l.usual = true
	}
}

// noteOutput looks in the program's own text for what the labels of its lines will mean.
func (j *judge) noteOutput(s string) {
	if len(j.seen) == 0 && strings.Contains(s, ": Test command: ") {
		j.rankWord = "test " // ctest's labels look like srun's
	}
}

// afterCR passes on the text before the last CR in s as output, and returns the rest.
func (j *judge) afterCR(l *Line, s string) string {
	i := strings.LastIndexByte(s, '\r')
	if i < 0 {
		return s
	}
	w, count := l.Writer, l.Count
	l.Count = 0
	j.describe(l, strings.ReplaceAll(s[:i], "\r", " "), false)
	j.newLine(count).Writer = w
	return s[i+1:]
}

// strayLine fills l from s, at which no record starts behind any wrapper.
func (j *judge) strayLine(l *Line, s string, plain bool, t tag) {
	j.noteOutput(s)
	rest, best := s, t
	var last *wrapper
	for _, c := range j.chains {
		text, got, used := s, t, (*wrapper)(nil)
		for _, w := range c {
			inner, ok := w.peel(text, &got)
			if !ok {
				break
			}
			text, used = inner, w
		}
		if len(text) < len(rest) {
			rest, best, last = text, got, used
		}
	}
	if last != nil && lex.Trim(rest) == "|" {
		l.taken = true
		return
	}
	l.Writer = j.writer(&best)
	j.finish(l, last, rest, plain)
}

// tryChain fills l if s is a record behind the wrappers of c.
func (j *judge) tryChain(l *Line, c chain, s string, plain bool, t tag) bool {
	for _, w := range c {
		var ok bool
		if s, ok = w.peel(s, &t); !ok {
			return false
		}
	}
	if !j.scan(l, s, plain) {
		return false
	}
	if len(j.chains) == 0 || &j.chains[0][0] != &c[0] {
		rest := slices.DeleteFunc(slices.Clone(j.chains), func(old chain) bool { return slices.Equal(old, c) })
		if len(rest) == len(j.chains) {
			j.news = len(j.chunk.lines)
		}
		j.chains = append([]chain{c}, rest[:min(len(rest), maxChains-1)]...)
	}
	j.wrapped, l.Writer = true, j.writer(&t)
	if w := c[len(c)-1]; w.tagsBuffers && (len(j.unfinished) > 0 || j.splitAtTag(w, l) >= 0) {
		j.finish(l, w, s, plain)
	} else {
		j.findGlued(l)
	}
	return true
}

// finish fills l from s, which stood behind the wrapper w, if any.
func (j *judge) finish(l *Line, w *wrapper, s string, plain bool) {
	if w == nil || !w.tagsBuffers {
		j.describe(l, s, plain)
		return
	}
	for more := true; more; {
		l.raw = s
		at := j.splitAtTag(w, l)
		if more = at >= 0; !more {
			at = len(s)
		}
		if whole, ok := j.continued(l.Writer, "", s[:at], more); ok {
			if j.describe(l, whole, plain && len(whole) == at); len(whole) > at && l.Kind == Record {
				l.Number, l.note = j.number, noteTorn
			}
		}
		if more {
			var t tag
			s, _ = w.peel(s[at:], &t)
			l.Writer = j.writer(&t)
		}
	}
}

// revisit judges again the lines that came before a format or wrapper was known.
func (j *judge) revisit() {
	lines := j.chunk.lines
	for i := range lines[:min(j.news, len(lines))] { // mending may have set it for the chunk before
		l := &lines[i]
		if l.usual = false; l.stray() && !l.taken && l.Writer == j.plain {
			rest := l.raw
			if !j.enveloped && l.physical != "" {
				rest = realEscapes(l.physical)
			}
			j.number = l.Number
			j.strayLine(l, rest, false, tag{})
		}
	}
	j.news = 0
}
