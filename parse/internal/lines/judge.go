package lines

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A judge takes the wrappers off each line and asks the grammars what it is.
//
// A prefix counts as a wrapper only once it has been seen in front of a record,
// so "0: loss 1.2" in a plain log stays the program's own text.
type judge struct {
	grammars []Grammar
	seen     []uint8 // the grammars that have matched, latest first
	chunk    *chunk
	number   int64  // of the line being judged
	ahead    string // the text after it
	scratch  []byte
	mending  bool // pieces are being judged, and they are of formats seen already
	torn     bool // lines without wrappers are known to tear, so stray text is no sign of a new format

	chains     []chain // latest first
	wrapped    bool    // the last record had a wrapper
	hasPlain   bool    // some record had none
	lastPlain  int64   // the line of the latest such record
	news       int     // lines of the chunk before this index were judged with less knowledge
	writers    map[string]*Writer
	recent     *[64]recentWriter // by a hash of the tag
	plain      *Writer
	key        []byte
	rankWord   string
	enveloped  bool
	unfinished []continuation
	furniture  int64 // lines with no text of their own
	noise      int64 // control bytes seen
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
}

func (j *judge) newLine(count int32) *Line {
	c := j.chunk
	c.lines = append(c.lines, Line{})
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
	j.unwrap(l, s, plain, tag{})
}

// unwrap fills l from s, whose outer wrappers have said t.
func (j *judge) unwrap(l *Line, s string, plain bool, t tag) {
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
	}
	if !j.enveloped && j.wrapped && j.tryChain(l, j.chains[0], s, plain, t) {
		return
	}
	if strings.Contains(s, spelledEscape) {
		s, plain = realEscapes(s), false
	}
	if e, ok := openEnvelope(s); ok {
		j.enveloped = true
		j.peelKnown(e.outer, &t)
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
	if c := j.discover(l, s, plain); c != nil && j.tryChain(l, c, s, plain, t) {
		return
	}
	j.strayLine(l, s, plain, t)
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
	if len(j.seen) == 0 && strings.Contains(s, ": Test command: ") {
		j.rankWord = "test " // ctest's labels look like srun's
	}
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
	}
	if j.hasPlain {
		needed = 1 + 4*needed
	}
	for next := range strings.Lines(j.ahead[:min(len(j.ahead), 16*maxPrefix)]) {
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
		rest, ok := w.peel(s, &tag{})
		if !ok || rest == "" {
			continue
		}
		if j.scan(&Line{}, rest, plain) {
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
	for line := range strings.Lines(j.ahead[:min(len(j.ahead), lookAhead)]) {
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

func (j *judge) writer(t *tag) *Writer {
	if *t == (tag{}) {
		return j.plain
	}
	if j.recent == nil {
		j.recent = new([64]recentWriter)
	}
	recent := &j.recent[(intern.Hash(t.rank)+intern.Hash(t.name)+intern.Hash(t.pid))>>58]
	if recent.tag != *t {
		kept := tag{strings.Clone(t.rank), strings.Clone(t.host), strings.Clone(t.name), strings.Clone(t.pid), t.outer}
		*recent = recentWriter{kept, j.lookUp(t)}
	}
	return recent.writer
}

type recentWriter struct {
	tag
	writer *Writer
}

func (j *judge) lookUp(t *tag) *Writer {
	j.key = t.appendName(j.key[:0], j.rankWord)
	n := len(j.key)
	j.key = append(append(j.key, 0), t.pid...)
	w := j.writers[string(j.key)]
	if w == nil {
		if len(j.writers) >= maxWriters {
			return j.plain
		}
		if j.writers == nil {
			j.writers = map[string]*Writer{}
		}
		name := new(oddities).clean(nil, string(j.key[:n]))
		w = &Writer{Name: string(name), PID: lex.Int(t.pid)}
		j.writers[string(j.key)] = w
	}
	return w
}

// revisit judges again the lines that came before a format or wrapper was known.
func (j *judge) revisit() {
	lines := j.chunk.lines
	for i := range lines[:j.news] {
		if l := &lines[i]; l.stray() && !l.taken && l.Writer == j.plain {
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
