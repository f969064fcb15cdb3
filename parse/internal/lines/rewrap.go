package lines

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A rewrapper joins the rows of a log that was copied from a terminal, or
// otherwise cut at a fixed width.
type rewrapper struct {
	width   int  // 0 until wrapping is seen
	outside bool // the wrappers count toward the width
	trimmed bool // rows have lost their trailing spaces
	chunks  int  // without wrapping
}

const (
	minWidth = 40
	maxWidth = 1024 // Slurm cuts there
	hopeless = 128  // full records that show no sign of wrapping
)

func (w *rewrapper) row(l *Line) string {
	if w.outside {
		return l.physical
	}
	return l.raw
}

func (w *rewrapper) full(row string) bool {
	return row != "" && (len(row)%w.width == 0 || len(row) > w.width && utf8.RuneCountInString(row)%w.width == 0)
}

// rewrap joins wrapped rows among the chunk's lines from index from on.
func (w *rewrapper) rewrap(j *judge, from int) {
	lines := j.chunk.lines
	if from == 0 {
		joinTables(j, lines)
	}
	for from > 0 && lines[from].taken {
		from--
	}
	if lines = lines[from:]; w.width == 0 && (j.torn || !w.due() || !w.detect(j, lines)) {
		return
	}
	for i := 0; i < len(lines); {
		l := &lines[i]
		text, n := w.gather(j, lines[i:])
		if n > 1 {
			for k := i + 1; k < i+n; k++ {
				l.Count += lines[k].Count
				l.unended = lines[k].unended
				lines[k] = Line{Writer: l.Writer, taken: true}
			}
			w.judge(j, l, text)
			if l.Kind == Record {
				l.note = noteTorn
			}
		}
		i += n
	}
}

func (w *rewrapper) judge(j *judge, l *Line, text string) {
	if !w.outside {
		j.describe(l, text, false)
		return
	}
	l.physical, j.number = text, l.Number
	for _, c := range j.chains {
		if j.tryChain(l, c, text, false, tag{}) {
			return
		}
	}
	if c := j.knownChain(text, false, maxWrappers); c == nil || !j.tryChain(l, c, text, false, tag{}) {
		j.strayLine(l, text, false, tag{})
	}
}

// gather returns the text of the line that starts at lines[0], and its number of rows.
func (w *rewrapper) gather(j *judge, lines []Line) (text string, n int) {
	first := &lines[0]
	text, last := w.row(first), w.row(first)
	// Output of one width is a long run of full rows, which must not be judged or copied again for each.
	var all []byte
	isOutput := false // no record starts in the first rows, so none will
	verdict := func(s string) Verdict {
		var l Line
		if !isOutput {
			j.trial(&l, s[len(w.row(first))-len(first.raw):])
			isOutput = l.Verdict == None && len(s) > 2*maxWidth
		}
		return l.Verdict
	}
	for n = 1; n < len(lines) && !first.taken && len(text) < MaxLine/16; n++ {
		next := &lines[n]
		row := w.row(next)
		if next.taken || row == "" || next.Kind == Record && next.Verdict >= Partial && (next.Form != 0 || next.Grammar == first.Grammar) ||
			!w.outside && next.Writer != first.Writer || w.outside && next.Writer != j.plain {
			break
		}
		pad := ""
		if !w.full(last) {
			short := w.width - len(last)
			if !w.trimmed || short < 0 || short > 1 && (short > 32 || verdict(text) != Partial) {
				break
			}
			pad = strings.Repeat(" ", short)
		} else if strings.HasSuffix(last, "    ") && verdict(text) >= Open {
			break // padded to the edge
		}
		if n == 1 {
			all = append(make([]byte, 0, len(text)+len(pad)+len(row)), text...)
		}
		all = append(append(all, pad...), row...)
		longer := lex.View(all)
		if !w.full(row) && verdict(text) == Whole && verdict(longer) != Whole {
			break // it just happened to fill the row
		}
		text, last = longer, row
	}
	return text, n
}

// due reports whether to look for wrapping in this chunk. That is costly, and pasted logs are short.
func (w *rewrapper) due() bool {
	const always, every = 16, 8
	w.chunks++
	return w.chunks <= always || w.chunks%every == 0
}

// detect looks for a width that no line exceeds and at which records break.
func (w *rewrapper) detect(j *judge, lines []Line) bool {
	if len(lines) == 0 || lines[0].Number > 1 && !hasRecord(lines) { // at the start, wrappers may still hide the records
		return false
	}
	for _, outside := range [...]bool{false, true} {
		try := rewrapper{outside: outside}
		var widths map[int]int
		for i := 1; i < len(lines); i++ {
			if !lines[i].stray() {
				continue
			}
			if n := len(try.row(&lines[i-1])); minWidth <= n && n <= maxWidth {
				if widths == nil {
					widths = map[int]int{}
				}
				widths[n]++
			}
		}
		if widths == nil {
			continue
		}
		common := slices.SortedFunc(maps.Keys(widths), func(a, b int) int { return (widths[b]-widths[a])*2*maxWidth + a - b })
		for _, try.width = range common[:min(len(common), 3)] {
			if try.fits(j, lines) {
				*w = try
				return true
			}
		}
	}
	return false
}

func hasRecord(lines []Line) bool {
	for i := range lines {
		if lines[i].Kind == Record {
			return true
		}
	}
	return false
}

func (w *rewrapper) fits(j *judge, lines []Line) bool {
	full, mended := 0, 0
	w.trimmed = true
	for i := range lines {
		row := w.row(&lines[i])
		if len(row) != len(lines[i].raw) && !strings.HasSuffix(row, lines[i].raw) {
			return false // an envelope, whose text is not the end of its line
		}
		if !w.full(row) {
			if len(row) > w.width && utf8.RuneCountInString(row) > w.width {
				return false
			}
			continue
		}
		full++
		w.trimmed = w.trimmed && lex.TrimEnd(row) == row
	}
	for i, tries := 0, 0; i < len(lines) && mended*16 < full && (mended > 0 || tries < hopeless); i++ {
		if l := &lines[i]; l.Verdict < Whole && w.full(w.row(l)) {
			if l.Kind == Record {
				tries++
			}
			text, n := w.gather(j, lines[i:])
			var joined Line
			if j.trial(&joined, text[len(w.row(l))-len(l.raw):]); joined.Verdict > max(l.Verdict, Partial) || w.outside && j.knownChain(text, false, maxWrappers) != nil && n > 1 {
				mended++
			}
			i += n - 1
		}
	}
	return full >= 2 && mended*16 >= full || w.breaksManyKinds(lines)
}

// breaksManyKinds is the evidence for formats whose cut records look whole: unlike
// records share the greatest length, and text that is no record follows nearly all of them.
func (w *rewrapper) breaksManyKinds(lines []Line) bool {
	const enough = 4
	var sh shapes
	kinds, alone := map[uint64]bool{}, 0
	for i, tries := 0, 0; i < len(lines)-1 && (len(kinds) > 1 || tries < hopeless); i++ {
		switch l := &lines[i]; {
		case l.Kind != Record || !w.full(w.row(l)):
		case lines[i+1].stray():
			_, loose := sh.hash(l.raw)
			kinds[loose] = true
			tries++
		default:
			alone++
		}
	}
	return len(kinds) >= enough && alone <= len(kinds)
}
