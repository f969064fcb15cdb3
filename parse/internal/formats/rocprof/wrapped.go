package rocprof

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// JoinHeader puts together a header that was broken over several lines:
//
//	"Kind","Agent_Id","Kernel_Name","Start_Timestamp","End_Time
//	stamp","Grid_Size_X"
//
// A row always holds a number, so a line of nothing but names continues the header.
func (*grammar) JoinHeader(line func(int) string) (count int, isRow func(string) bool) {
	text := line(0)
	if !isNames(text) || !strings.ContainsAny(text, ",;\t") {
		return 0, nil
	}
	var joined *table
	for n := 1; isNames(line(n)) && continuesHeader(text, line(n)); n++ {
		text += line(n)
		if t := readHeader(text); t != nil && strings.Count(text, `"`)%2 == 0 && !t.repeatsName() {
			count, joined = n+1, t
		}
	}
	if joined == nil {
		return 0, nil
	}
	fields := make([]field, len(joined.columns))
	return count, func(row string) bool {
		ok, _ := joined.split(fields, row)
		last := row[len(row)-1]
		return ok && (!lex.IsLetter(last) || joined.free == len(fields)-1)
	}
}

// isNames reports whether s could be a stretch of a header.
func isNames(s string) bool {
	digits, letters := false, true // the first name may have lost its start
	for i := range len(s) {
		switch c := s[i]; {
		case c == ',' || c == ';' || c == '\t':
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
	if strings.HasPrefix(rest, start[:strings.IndexAny(start, ",;\t")+1]) {
		return false
	}
	if strings.ContainsAny(rest, ",;\t\"") {
		return true
	}
	last := start[strings.LastIndexAny(start, ",;\t")+1:]
	isWhole := last != "" && columnNamed(last) != colCounter || strings.Count(last, `"`) == 2
	return !isWhole || columnNamed(last+rest) != colCounter
}

// repeatsName reports whether two columns have one name, as when two headers are taken for one.
func (t *table) repeatsName() bool {
	names := slices.Sorted(slices.Values(t.names))
	return len(slices.Compact(names)) < len(t.names)
}
