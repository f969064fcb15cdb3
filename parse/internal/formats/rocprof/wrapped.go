package rocprof

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// joinHeader puts together a header that was broken over several lines:
//
//	"Kind","Agent_Id","Kernel_Name","Start_Timestamp","End_Time
//	stamp","Grid_Size_X"
//
// A row always holds a number, so a line of nothing but names continues the header.
func joinHeader(line func(int) string) (count int, isRow func(string) bool) {
	text := line(0)
	if !isNames(text) || !strings.ContainsAny(text, separators) {
		return 0, nil
	}
	var joined *table
	for n := 1; isNames(line(n)) && continuesHeader(text, line(n)); n++ {
		text += line(n)
		t := readHeader(text)
		if t != nil && quotesAreClosed(text) && !t.repeatsName() {
			count, joined = n+1, t
		}
	}
	if joined == nil {
		return 0, nil
	}
	return count, joined.isWholeRow
}

// isWholeRow reports whether row has the table's fields, and no output behind its last number.
func (t *table) isWholeRow(row string) bool {
	ok, _ := t.split(make([]field, len(t.columns)), row)
	endsInName := t.free == len(t.columns)-1
	return ok && (endsInName || !lex.IsLetter(row[len(row)-1]))
}

// isNames reports whether s could be a stretch of a header.
func isNames(s string) bool {
	digits, letters := false, true // the first name may have lost its start
	for i := range len(s) {
		switch c := s[i]; {
		case isSeparator(c):
			if digits && !letters {
				return false
			}
			digits, letters = false, false
		case lex.IsLetter(c):
			letters = true
		case lex.IsDigit(c):
			digits = true
		case strings.IndexByte(`"_-[]`, c) < 0:
			return false
		}
	}
	return s != "" && (letters || !digits)
}

// continuesHeader tells the rest of a header from another header, and from a word that the program printed after it.
func continuesHeader(start, rest string) bool {
	if strings.HasPrefix(rest, start[:strings.IndexAny(start, separators)+1]) {
		return false
	}
	if strings.ContainsAny(rest, separators+`"`) {
		return true
	}
	last := start[strings.LastIndexAny(start, separators)+1:]
	isWhole := last != "" && columnNamed(last) != colCounter || strings.Count(last, `"`) == 2
	return !isWhole || columnNamed(last+rest) != colCounter
}

// repeatsName reports whether two columns have one name, as when two headers are taken for one.
func (t *table) repeatsName() bool {
	names := slices.Sorted(slices.Values(t.names))
	return len(slices.Compact(names)) < len(t.names)
}
