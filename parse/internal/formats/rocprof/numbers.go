package rocprof

import (
	"cmp"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// tidy undoes what a spreadsheet or a data frame has done to a row: it has doubled the quotes
// in the name, or formatted the numbers. It returns the text that the fields point into
// afterwards, which is the row followed by the fields that were rewritten.
func (t *table) tidy(fields []field, row string, nameHasQuotes bool) string {
	formatted := t.hasWordedStamp(fields)
	if !formatted && !nameHasQuotes {
		return row
	}
	var source strings.Builder
	for i, c := range t.columns {
		text := fields[i].in(row)
		plain := text
		switch {
		case i == t.free && nameHasQuotes:
			plain = strings.ReplaceAll(text, `""`, `"`)
		case i != t.free && formatted && fields[i].isWorded():
			plain = unformatted(c, text)
		}
		if plain == text {
			continue
		}
		if source.Len() == 0 {
			source.WriteString(row)
		}
		source.WriteString(plain)
		fields[i] = fieldAt(source.String(), source.Len()-len(plain), source.Len())
	}
	return cmp.Or(source.String(), row)
}

// hasWordedStamp reports whether a stamp is more than digits. Stamps are long, so any format shows in them.
func (t *table) hasWordedStamp(fields []field) bool {
	isWorded := func(c column) bool { return t.has(c) && fields[t.at[c]].isWorded() }
	return isWorded(colStart) || isWorded(colEnd) || isWorded(colTime)
}

// unformatted returns the bare digits of a whole number in the given column, and any other text as it is.
func unformatted(c column, text string) string {
	switch {
	case c == colCounter || c == colCounterValue: // these have true fractions
		return text
	case c.isStamp():
		return wholeStamp(text)
	}
	return wholeNumber(text)
}

// groupMarks are what locales put between thousands.
const groupMarks = ",.' \u00a0\u202f"

// wholeNumber returns "1024" for "1,024", "1.024", "1 024", "1024.0" or "1024.000", and any other text as it is.
func wholeNumber(s string) string {
	digits, ok := withoutGroups(s)
	if ok {
		return digits
	}
	digits, fraction, ok := cutFraction(s)
	if ok && strings.Trim(fraction, "0") == "" {
		return digits
	}
	return s
}

// minStampDigits is the length of a stamp taken a tenth of a second after boot.
// A shorter number with a fraction is more likely in another unit than nanoseconds.
const minStampDigits = 9

// wholeStamp is wholeNumber for a time, which has a fraction of a nanosecond
// where a tool has averaged several runs: 52110400300100.234. The fraction is dropped.
func wholeStamp(s string) string {
	digits, fraction, ok := cutFraction(s)
	switch {
	case !ok:
		return wholeNumber(s)
	case len(digits) >= minStampDigits || fraction == "0":
		return digits
	}
	return s
}

// cutFraction splits "1024.5", "1,024.5" or "1.024,5" into "1024" and "5".
func cutFraction(s string) (digits, fraction string, ok bool) {
	at := strings.LastIndexAny(s, ".,")
	if at < 0 || strings.IndexByte(s[:at], s[at]) >= 0 { // a mark that repeats is between thousands
		return "", "", false
	}
	digits, ok = withoutGroups(s[:at])
	return digits, s[at+1:], ok && isDigits(s[at+1:])
}

// withoutGroups returns the digits of a number that is bare, or in groups of three with one kind of mark.
func withoutGroups(s string) (digits string, ok bool) {
	if isDigits(s) {
		return s, true
	}
	first := lex.NumberEnd(s, 0)
	if first == 0 || first > 3 {
		return "", false
	}
	mark := s[first : len(s)-len(strings.TrimLeft(s[first:], groupMarks))]
	if mark == "" {
		return "", false
	}
	groups := strings.Split(s, mark)
	for _, group := range groups[1:] {
		if len(group) != 3 || !isDigits(group) {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func isDigits(s string) bool { return s != "" && lex.Back(s, len(s), lex.IsDigit) == 0 }
