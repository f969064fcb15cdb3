package rocprof

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// A field is one cell of a row, without its quotes. Its Value is the number
// that it starts with, or 0. If it holds more than that, all its bits are flipped.
type field = lines.Cell

func isEmpty(f *field) bool   { return f.From == f.To }
func isWorded(f *field) bool  { return f.Value < 0 }
func numberOf(f *field) int64 { return max(f.Value, ^f.Value) }

// fieldAt returns s[from:to] as a field, without the blanks around it.
func fieldAt(s string, from, to int) field {
	if s = s[:to]; from < to && (s[from] <= ' ' || s[to-1] <= ' ') {
		from = lex.Spaces(s, from)
		to = from + len(lex.TrimEnd(s[from:]))
	}
	f, end := field{From: int32(from), To: int32(to)}, from
	if from < to && lex.IsDigit(s[from]) {
		f.Value, end = lex.Number(s, from)
	}
	if end < to {
		f.Value = ^f.Value
	}
	return f
}

// Split gives a row a field for each column of its writer's table, or none if it has another number of them.
// It sets the line's Mid if the name holds quotes.
func (g *grammar) Split(l *lines.Line, cells []field) []field {
	if l.Writer != g.writer {
		g.writer, g.current = l.Writer, g.tables[l.Writer]
	}
	if l.Form == formHeader {
		g.current = readHeader(l.Text)
		g.tables[l.Writer] = g.current
	}
	t := g.current
	if t == nil || l.Form != formRow || l.Verdict == lines.Partial {
		return cells
	}
	more := slices.Grow(cells, len(t.columns))[:len(cells)+len(t.columns)]
	ok, quotes := t.split(more[len(cells):], l.Text)
	if quotes {
		l.Mid = 1
	}
	if !ok {
		return cells
	}
	return more
}

// split fills fields, which has one for each column. It reports whether the row has just as many, and whether its name holds quotes.
//
// rocprof quotes names but does not escape the quotes in them. So a name ends at the
// first quote after which the right number of fields is left.
func (t *table) split(fields []field, s string) (ok, quotes bool) {
	start, name := t.read(fields[:t.free], 0, s, 0), &fields[t.free]
	if start > len(s) {
		return false, false
	}
	if start = t.padding(s, start); !lex.At(s, start, `"`) {
		return t.read(fields[t.free:], t.free, s, start) == len(s)+1 && !strings.HasSuffix(s[name.From:name.To], `"`), false
	}
	for end := start + 1; ; quotes = true {
		quote := strings.IndexByte(s[end:], '"')
		if quote < 0 {
			return false, false
		}
		quote += end
		if end = t.padding(s, quote+1); end < len(s) && s[end] != t.separator {
			continue
		}
		if t.read(fields[t.free+1:], t.free+1, s, end+1) == len(s)+1 {
			*name = fieldAt(s, start+1, quote)
			return true, quotes
		}
		if t.has(colKernel) && lex.At(s, end+1, `"`) { // only a marker's text can hold anything
			return false, false
		}
	}
}

// read fills fields, which start at the given column, from s[at:]. It returns where the next would start.
// That is len(s)+1 if they end with the row, and more if it has too few or s[at:] is inside a field.
func (t *table) read(fields []field, from int, s string, at int) int {
	last := t.last[from:]
	for i := 0; i < len(fields); i++ {
		if last[i].width > 0 {
			var n int
			n, at = readAsBefore(fields[i:], last[i:], s, at, t.separator)
			if i += n; i == len(fields) {
				break
			}
		}
		f, start := &fields[i], at
		if at = t.readField(f, s, at) + 1; isWorded(f) || int(f.To-f.From) != at-start-1 {
			last[i].width = 0
		} else {
			last[i].expect(at - start - 1)
		}
	}
	return at
}

// readField fills a field of any kind from s[at:] and returns its end, which is past that of s if there is no field.
func (t *table) readField(f *field, s string, at int) (end int) {
	if at > len(s) {
		return at
	}
	if at < len(s) && lex.IsDigit(s[at]) {
		if f.Value, end = lex.Number(s, at); end == len(s) || s[end] == t.separator {
			f.From, f.To = int32(at), int32(end)
			return end
		}
	}
	at = t.padding(s, at)
	end = at
	isQuoted := lex.At(s, at, `"`)
	if isQuoted {
		end += max(strings.IndexByte(s[at+1:], '"'), 0) + 1
		if end > at+1 && end+1 < len(s) && s[end+1] == t.separator { // as rocprof writes it
			*f = fieldAt(s, at+1, end)
			return end + 1
		}
		if lex.Name(s, end+1) > end+1 && strings.IndexByte(s[at:end], t.separator) >= 0 {
			return len(s) + 1 // the second quote opens a later field
		}
	}
	for end < len(s) && s[end] != t.separator {
		end++
	}
	if last := at + len(lex.TrimEnd(s[at:end])) - 1; isQuoted && last > at && s[last] == '"' {
		*f = fieldAt(s, at+1, last)
	} else {
		*f = fieldAt(s, at, end)
	}
	return end
}

// padding returns the index after the blanks at s[i:] that are not the separator.
func (t *table) padding(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\t' && t.separator != '\t') {
		i++
	}
	return i
}
