package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A field is one cell of a row, without its quotes.
type field struct {
	text    string
	number  int64 // that it starts with, or 0
	numeric bool  // it holds nothing else
}

func (f *field) set(text string) {
	if f.text, f.number, f.numeric = text, 0, text == ""; !f.numeric && lex.IsDigit(text[0]) {
		v, end := lex.Number(text, 0)
		f.number, f.numeric = v, end == len(text)
	}
}

// split fills fields, which has one for each column, and reports whether the row has just as many.
//
// rocprof quotes names but does not escape the quotes in them. So a name ends at the
// first quote after which the right number of fields is left.
func (t *table) split(fields []field, s string) bool {
	start := t.read(fields[:t.free], s, 0)
	if start > len(s) {
		return false
	}
	if start = t.padding(s, start); !lex.At(s, start, `"`) {
		name := &fields[t.free]
		return t.read(fields[t.free:], s, start) == len(s)+1 && !strings.HasSuffix(name.text, `"`)
	}
	for end, inner := start+1, false; ; inner = true {
		quote := strings.IndexByte(s[end:], '"')
		if quote < 0 {
			return false
		}
		quote += end
		if end = t.padding(s, quote+1); end < len(s) && s[end] != t.separator {
			continue
		}
		if t.read(fields[t.free+1:], s, end+1) == len(s)+1 {
			name := lex.Trim(s[start+1 : quote])
			if inner {
				name = strings.ReplaceAll(name, `""`, `"`) // as a spreadsheet saves it
			}
			fields[t.free].set(name)
			return true
		}
		if t.has(colKernel) && lex.At(s, end+1, `"`) { // only a marker's text can hold anything
			return false
		}
	}
}

// read fills fields from s[at:], and returns where the next would start. That is
// len(s)+1 if they end with the row, and more if it has too few or s[at:] is inside a field.
func (t *table) read(fields []field, s string, at int) int {
	for i := range fields {
		if at > len(s) {
			return len(s) + 2
		}
		f, end := &fields[i], at
		if at == len(s) || s[at] != '"' {
			if f.number, end = lex.Number(s, at); end == len(s) || s[end] == t.separator {
				f.text, f.numeric, at = s[at:end], true, end+1
				continue
			}
			end = t.padding(s, at)
		}
		if lex.At(s, end, `"`) {
			quoted := s[end+1:][:max(strings.IndexByte(s[end+1:], '"'), 0)]
			if end += len(quoted) + 1; lex.Name(s, end+1) > end+1 && strings.IndexByte(quoted, t.separator) >= 0 {
				return len(s) + 2 // the second quote opens a later field
			}
		}
		for end < len(s) && s[end] != t.separator {
			end++
		}
		f.set(unquote(s[at:end]))
		at = end + 1
	}
	return at
}

// padding returns the index after the blanks at s[i:] that are not the separator.
func (t *table) padding(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') && s[i] != t.separator {
		i++
	}
	return i
}

func unquote(s string) string {
	if n := len(s); n > 2 && s[0] == '"' && s[n-1] == '"' && s[1] > ' ' && s[n-2] > ' ' { // as rocprof writes it
		return s[1 : n-1]
	}
	s = lex.Trim(s)
	if n := len(s); n >= 2 && s[0] == '"' && s[n-1] == '"' {
		return lex.Trim(s[1 : n-1])
	}
	return s
}
