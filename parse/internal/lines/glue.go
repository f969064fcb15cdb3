package lines

import (
	"slices"
	"sort"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// slack is how far before its first unfamiliar token a line may have been cut:
// foreign text can pass for a few more tokens of a known line.
const slack = 28

// maxCuts bounds the places at which one head may have been cut, since each costs a reading of it.
const maxCuts = 16 * slack

// A match is the best way to join a head and a tail when either may have been cut
// at one of several places.
type match struct {
	text       string
	fit        fit
	cut        int   // the earliest best cut of the head
	lastCut    int   // the latest
	from, to   int   // the earliest and latest best start of the tail
	sure       bool  // all the best ways give the same text
	sameRecord bool  // they agree on form, time and thread, at least
	closes     bool  // one of them ends as only a whole record does
	form       uint8 // of the first of them
}

// onlyAsOtherRecord reports whether the join needs a head of the given form to become a record of another.
// A message takes any text as its rest, so that shows nothing.
func (found *match) onlyAsOtherRecord(form uint8) bool {
	keepsForm := found.sameRecord && (form == 0 || found.form == form)
	return found.fit == fitGrammar && !found.closes && !keepsForm
}

// match tries tail after every cut of h. It may return no match where the best would fit less than least.
func (m *mender) match(h *head, tail string, least fit) (best match) {
	several := h.from < len(h.text)
	if several {
		if best = m.matchKnown(h, tail, 0, 0, max(least, fitLoose)); best.fit > fitNone || least > fitGrammar {
			return best
		}
	}
	for cut := len(h.text); cut >= h.from; cut-- {
		m.consider(&best, h, cut, tail, 0, several)
	}
	return best
}

// completes reports whether some cut of h and tail make a line of at least the given fit.
func (m *mender) completes(h *head, tail string, least fit) bool {
	if least > fitGrammar {
		return m.match(h, tail, least).fit >= least
	}
	for cut := len(h.text); cut >= h.from; cut-- {
		if m.isValid(h, cut, tail) {
			return true
		}
	}
	return false
}

// matchKnown tries every cut of h with every tail that starts from text[from] to text[to].
// It looks only for known shapes of at least the given fit, which is much faster.
func (m *mender) matchKnown(h *head, text string, from, to int, least fit) (best match) {
	m.study()
	seams := m.shapes.seams(h.text, h.from, text, from, to)
	for want := fitExact; want >= least; want-- {
		best = match{}
		for _, s := range seams {
			if s.most >= want {
				m.consider(&best, h, s.cut, text, s.start, true)
			}
		}
		if best.fit >= want {
			return best
		}
	}
	return match{}
}

// consider updates best by the join of h.text[:cut] and text[start:], which may be one of several.
func (m *mender) consider(best *match, h *head, cut int, text string, start int, several bool) {
	f := m.try(h, cut, text[start:])
	switch got, first := m.tried, &m.firstBest; {
	case f > best.fit:
		*best = match{m.judged.Arena.Keep(got.Raw), f, cut, cut, start, start, true, true, got.Is == format.Whole, got.Form}
		if first.Match = got.Match; several {
			first.Text = m.judged.Arena.Keep(got.Text)
		}
	case f == best.fit && f > fitNone:
		best.cut, best.from, best.to = cut, min(best.from, start), max(best.to, start)
		best.closes = best.closes || got.Is == format.Whole
		best.sure = best.sure && first.Text == got.Text
		best.sameRecord = best.sameRecord && got.Time == first.Time && got.Process() == first.Process() && got.TID == first.TID && got.Form == first.Form
	}
}

// cutRange returns where l may have been cut, going by how far it looks familiar.
func (m *mender) cutRange(l *Line) (from, to int) {
	m.study()
	from, to = m.shapes.familiar(l.Raw)
	if l.Learned {
		return max(min(from, len(l.Raw)-8*slack), 0), to
	}
	return max(from-slack, 0), to
}

// matchAnywhere looks at the end of l for a tail that gives h a known shape.
func (m *mender) matchAnywhere(h *head, l *Line) match {
	from, to := m.cutRange(l)
	if h.from == len(h.text) {
		from, to = 0, min(len(l.Raw), to+slack)
	}
	if (to-from+1)*(len(h.text)-h.from+1) > 4096 {
		return match{}
	}
	return m.matchKnown(h, l.Raw, from, to, fitLoose)
}

// splitUneven mends a line that is one writer's head and the next one's tail,
// where blocks have no fixed size. It needs pids to see that the writer changes.
func (m *mender) splitUneven(l *Line) bool {
	st := m.stream(l.Writer)
	next := m.next(m.at)
	if !st.uneven || next == nil || next.Kind != scan.Record || next.Process() == 0 || next.Process() == st.pid {
		return false
	}
	var h *head
	for _, waiting := range st.heads {
		if waiting.pid == next.Process() {
			h = waiting
		}
	}
	if h == nil && m.fit(l) >= fitLoose {
		return false
	}
	var to int
	own := m.newHead(l)
	own.pid = st.pid
	own.from, to = m.cutRange(l)
	own.text = own.text[:min(to+slack, own.from+maxCuts, len(own.text))]
	if h != nil {
		found := m.matchAnywhere(h, l)
		if found.fit >= fitLoose {
			own.text, own.from = strings.Clone(l.Raw[:found.to]), found.from
		}
		if found.fit == fitExact && (found.sure || found.sameRecord) {
			st.release(h)
			joined := m.lineOf(h, found.text)
			if joined.Note = scan.NoteTorn; !found.sure {
				broken(joined, 0)
			}
			m.hold(own)
			m.emitJoined(joined, l.Offset+int64(found.to))
			return true
		}
	}
	m.giveUp(st, func(old *head) bool { return old == h })
	own.count = 0
	m.hold(own)
	lost := &Line{Kind: scan.Damaged, Writer: l.Writer, Count: l.Count, Note: scan.NoteFragment, Offset: l.Offset}
	lost.Number, lost.Text = l.Number, l.Text
	if h == nil {
		lost.Lost = 1
	}
	m.emit(lost)
	st.pid = next.Process()
	return true
}

// joinGlued mends a record that program output was written into:
//
//	:3:hip_memory.cpp :566 : 43557951969 us: [pid:7 tid:0x7f]  hipMalloc ( 0x7ffcEpoch 3
//	04ebdd60, 4000000 )
func (m *mender) joinGlued(l *Line) bool {
	if m.nextStray-m.at > nearby && l.Is != format.Partial || m.stream(l.Writer).trust > 1 || m.stream(l.Writer).pieceMode && l.Sound() {
		return false
	}
	if l.Is == format.None && !m.fragmentNearby() {
		return false
	}
	var h *head
	var best match
	var tail *Line
	tries, alone := 8, true // alone: no other torn line could own the tail
	for k, later := range m.following(m.at, nearby) {
		if later.Usable() && (l.Form != 0 && later.Process() == l.Process() && later.TID == l.TID && l.Process() != 0 || tail != nil) {
			break
		}
		if later.Kind == scan.Record || later.Junk || later.Glued > 0 {
			alone = alone && later.Sound()
			continue
		}
		restOfName := l.Is == format.Open && endsSymbol(l.Raw, later.Raw) && later == m.next(m.at)
		sure := restOfName || m.isFragment(later)
		if !sure && (l.Is == format.None || l.Is == format.Whole) {
			continue
		}
		if l.Is == format.Whole && slices.ContainsFunc(m.stream(l.Writer).heads, func(waiting *head) bool { return m.completes(waiting, later.Raw, fitGrammar) }) {
			continue // it is the tail of a line that is known to be cut
		}
		if h == nil {
			if h = m.gluedHead(l); h == nil {
				return false
			}
		}
		var found match
		if sure || l.Is == format.Partial {
			found = m.match(h, later.Raw, fitGrammar)
		} else if found = m.matchKnown(h, later.Raw, 0, 0, fitLoose); found.fit == fitNone && m.completes(h, later.Raw, fitGrammar) {
			found.fit = fitGrammar // which is too little to go by, wherever the cut lies
		}
		if restOfName && found.fit == fitGrammar {
			m.emit(broken(l, 0))
			return true
		}
		if !sure && l.Is == format.Partial && found.onlyAsOtherRecord(l.Form) {
			continue
		}
		l.Suspect = l.Suspect || found.fit > fitNone && later.Kind != scan.Blank
		if found.fit == fitGrammar && (!alone || l.Is >= format.Open && (later != m.next(m.at) || !found.sameRecord) || !sure && l.Is != format.Partial) || later.Kind == scan.Blank && (found.fit < fitLoose || found.lastCut == len(l.Raw)) {
			continue
		}
		if found.fit > best.fit && !(l.Sound() && m.isOddRecord(k-1)) {
			best, tail = found, later
		}
		if tries--; tries == 0 {
			break
		}
	}
	if best.fit == fitNone {
		return false
	}
	m.emitGlued(l, h, best, tail)
	return true
}

// isOddRecord reports whether a later line is a record of no known shape. Text right after it is its own sooner than an earlier line's.
func (m *mender) isOddRecord(k int) bool {
	l := &m.lines[k]
	return k > m.at && l.Kind == scan.Record && m.fit(l) < fitLoose
}

// fragmentNearby reports whether one of the next lines is surely part of a record.
func (m *mender) fragmentNearby() bool {
	end := min(m.at+1+nearby, len(m.lines))
	for m.nextFragment = max(m.nextFragment, m.at+1); m.nextFragment < end; m.nextFragment++ {
		if l := &m.lines[m.nextFragment]; l.Kind != scan.Record && m.isFragment(l) {
			return true
		}
	}
	return false
}

// endsSymbol reports whether s is nothing but a mangled name, or looks like the rest of one that line ends in.
func endsSymbol(line, s string) bool {
	if s == "" || lex.Name(s, 0) < len(s) {
		return false
	}
	inName := strings.HasPrefix(line[strings.LastIndexByte(line, ' ')+1:], "_Z")
	return strings.HasPrefix(s, "_Z") || inName && strings.ContainsAny(s, "0123456789") && lex.NumberEnd(s, 0) < len(s)
}

// gluedHead returns l as a head with an unknown cut, or nil if l seems sound.
func (m *mender) gluedHead(l *Line) *head {
	if m.fit(l) >= fitLoose {
		return nil
	}
	from, to := m.cutRange(l)
	h := m.newHead(l)
	h.source, h.pid = l, 0 // the glued text may have reached into the pid
	// Where its kind of line is new, only the grammar can show how far it goes.
	if h.from = max(from, len(l.Raw)-maxCuts, int(l.Body)-4, 1); to > len(l.Raw)-maxCuts && m.shapes.isRich() {
		h.text = h.text[:min(to+slack, len(l.Raw))]
	}
	if l.Is == format.Partial && l.Form != 0 { // its name was read, so the cut lies after that
		h.from = min(max(h.from, int(l.Mid)), len(h.text))
	}
	// What follows the cut is the program's output, so it is no part of a record.
	h.from += sort.Search(max(len(h.text)-h.from, 0), func(i int) bool { return !m.judged.IsFragmentText(l.Raw[h.from+i:]) })
	return h
}

func (m *mender) emitGlued(l *Line, h *head, found match, tail *Line) {
	// Digits cannot run on into a word, so a word's start is the place of the cut.
	rest := l.Raw[found.lastCut:]
	atWord := found.fit >= fitLoose && (rest == "" || (lex.IsLetter(rest[0]) || strings.IndexByte("[#=*<>", rest[0]) >= 0) && !lex.IsLetter(l.Raw[found.lastCut-1]))
	record := m.lineOf(h, found.text)
	record.Offset, record.Note, tail.Taken = l.Offset, scan.NoteTorn, true
	record.Count, tail.Count = record.Count+tail.Count, 0
	switch {
	case found.sure || atWord:
	case found.sameRecord:
		record.Text = strings.Clone(record.Text)
		broken(record, 0)
		rest = l.Raw[found.cut:]
	default:
		record.Text, record.Form = l.Text+"\n"+tail.Text, 0
		m.emit(broken(record, 1))
		return
	}
	m.emit(record)
	if output := m.part(l, len(l.Raw)-len(rest), len(l.Raw)); output.Kind != scan.Blank {
		output.Kind, output.Match, output.Count = scan.Output, format.Match{}, 0
		m.out = append(m.out, output)
	}
}
