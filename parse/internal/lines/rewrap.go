package lines

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/unwrap"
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
		return l.Physical
	}
	return l.Raw
}

func (w *rewrapper) full(row string) bool {
	return row != "" && (len(row)%w.width == 0 || len(row) > w.width && utf8.RuneCountInString(row)%w.width == 0)
}

// rewrap joins wrapped rows among the chunk's lines from index from on.
func (w *rewrapper) Join(j *unwrap.Unwrapper, formats []*format.Format, carried int) {
	lines, from := j.Lines, max(carried-1, 0)
	if from == 0 {
		joinTables(j, formats, lines)
	}
	for from > 0 && lines[from].Taken {
		from--
	}
	if lines = lines[from:]; w.width == 0 && (j.Scanner.Torn || !w.due() || !w.detect(j, lines)) {
		return
	}
	for i := 0; i < len(lines); {
		l := &lines[i]
		text, n := w.gather(j, lines[i:])
		if n > 1 {
			for k := i + 1; k < i+n; k++ {
				l.Count += lines[k].Count
				l.Unended = lines[k].Unended
				lines[k] = Line{Writer: l.Writer, Taken: true}
			}
			w.judge(j, l, text)
			if l.Kind == scan.Record {
				l.Note = scan.NoteTorn
			}
		}
		i += n
	}
}

func (w *rewrapper) judge(j *unwrap.Unwrapper, l *Line, text string) {
	if !w.outside {
		j.Scanner.Describe(l, text, false)
		return
	}
	j.Refill(l, text)
}

// gather returns the text of the line that starts at lines[0], and its number of rows.
func (w *rewrapper) gather(j *unwrap.Unwrapper, lines []Line) (text string, n int) {
	first := &lines[0]
	text, last := w.row(first), w.row(first)
	// Output of one width is a long run of full rows, which must not be judged or copied again for each.
	var all []byte
	isOutput := false // no record starts in the first rows, so none will
	verdict := func(s string) format.Wholeness {
		var l Line
		if !isOutput {
			j.Scanner.Try(&l, s[len(w.row(first))-len(first.Raw):])
			isOutput = l.Is == format.None && len(s) > 2*maxWidth
		}
		return l.Is
	}
	for n = 1; n < len(lines) && !first.Taken && len(text) < chunk.MaxLine/16; n++ {
		next := &lines[n]
		row := w.row(next)
		if next.Taken || row == "" || next.Kind == scan.Record && next.Is >= format.Partial && (next.Usable() || next.Format == first.Format) ||
			!w.outside && next.Writer != first.Writer || w.outside && next.Writer.Index != 0 {
			break
		}
		pad := ""
		if !w.full(last) {
			short := w.width - len(last)
			if !w.trimmed || short < 0 || short > 1 && (short > 32 || verdict(text) != format.Partial) {
				break
			}
			pad = strings.Repeat(" ", short)
		} else if strings.HasSuffix(last, "    ") && verdict(text) >= format.Open {
			break // padded to the edge
		}
		if n == 1 {
			all = append(make([]byte, 0, len(text)+len(pad)+len(row)), text...)
		}
		all = append(append(all, pad...), row...)
		longer := lex.View(all)
		if !w.full(row) && verdict(text) == format.Whole && verdict(longer) != format.Whole {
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
func (w *rewrapper) detect(j *unwrap.Unwrapper, lines []Line) bool {
	if len(lines) == 0 || lines[0].Number > 1 && !hasRecord(lines) { // at the start, wrappers may still hide the records
		return false
	}
	for _, outside := range [...]bool{false, true} {
		try := rewrapper{outside: outside}
		var widths map[int]int
		for i := 1; i < len(lines); i++ {
			if !lines[i].Stray() {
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
		if lines[i].Kind == scan.Record {
			return true
		}
	}
	return false
}

func (w *rewrapper) fits(j *unwrap.Unwrapper, lines []Line) bool {
	full, mended := 0, 0
	w.trimmed = true
	for i := range lines {
		row := w.row(&lines[i])
		if len(row) != len(lines[i].Raw) && !strings.HasSuffix(row, lines[i].Raw) {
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
		if l := &lines[i]; l.Is < format.Whole && w.full(w.row(l)) {
			if l.Kind == scan.Record {
				tries++
			}
			text, n := w.gather(j, lines[i:])
			var joined Line
			if j.Scanner.Try(&joined, text[len(w.row(l))-len(l.Raw):]); joined.Is > max(l.Is, format.Partial) || w.outside && j.WrapsRecord(text) && n > 1 {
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
		case l.Kind != scan.Record || !w.full(w.row(l)):
		case lines[i+1].Stray():
			_, loose := sh.hash(l.Raw)
			kinds[loose] = true
			tries++
		default:
			alone++
		}
	}
	return len(kinds) >= enough && alone <= len(kinds)
}
