package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// ungroup rewrites the numbers of the row in hand that a spreadsheet
// or a data frame has formatted.
func (d *decoder) ungroup() {
	for i, c := range d.table.columns {
		f := &d.fields[i]
		switch {
		case !isWorded(f) || c == colCounter || c == colCounterValue || i == d.table.free:
		case c == colStart || c == colEnd || c == colTime:
			d.rewrite(f, wholeStamp(d.textOf(f)))
		default:
			d.rewrite(f, wholeNumber(d.textOf(f)))
		}
	}
}

// groupMarks are what locales put between thousands.
const groupMarks = ",.' \u00a0\u202f"

// wholeNumber returns "1024" for "1,024", "1.024", "1 024", "1024.0" or "1024.000", and any other text as it is.
func wholeNumber(s string) string {
	if digits, ok := withoutGroups(s); ok {
		return digits
	}
	if digits, fraction, ok := cutFraction(s); ok && strings.Trim(fraction, "0") == "" {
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
