package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// ungroup rewrites the whole numbers of the row in hand that a spreadsheet
// or a data frame has formatted.
func (d *decoder) ungroup() {
	for i, c := range d.table.columns {
		if c != colCounter && c != colCounterValue && i != d.table.free {
			d.rewrite(&d.fields[i], wholeNumber(d.textOf(&d.fields[i])))
		}
	}
}

// wholeNumber returns "1024" for "1,024", "1.024", "1 024" or "1024.0", and any other text as it is.
func wholeNumber(s string) string {
	groups := strings.FieldsFunc(strings.TrimSuffix(s, ".0"), func(r rune) bool { return strings.ContainsRune(",.' \u00a0\u202f", r) })
	for i, group := range groups {
		if end := lex.NumberEnd(group, 0); end < len(group) || i > 0 && end != 3 {
			return s
		}
	}
	return strings.Join(groups, "")
}
