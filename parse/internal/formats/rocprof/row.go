package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A row gives the fields of one line by their meaning.
type row struct {
	table  *table
	source string             // the text that the fields point into
	cells  [columnCount]field // empty where the table has no such column
}

func (r *row) has(c column) bool     { return r.table.has(c) }
func (r *row) text(c column) string  { return r.cells[c].in(r.source) }
func (r *row) number(c column) int64 { return r.cells[c].number() }

// id reads 4, "Agent 4" or "GPU 0". It returns format.UnknownSite, which is -1, for anything else.
func (r *row) id(c column) int64 {
	f := r.cells[c]
	if f.isEmpty() {
		return format.UnknownSite
	}
	if !f.isWorded() {
		return f.number()
	}
	digits := f.in(r.source)
	digits = digits[strings.IndexByte(digits, ' ')+1:]
	id, end := lex.Number(digits, 0)
	if end == 0 || end < len(digits) {
		return format.UnknownSite
	}
	return id
}

// stamps returns the row's two ends, which are the same for rocprofv2's markers.
func (r *row) stamps() (start, end field) {
	if r.has(colRange) && !r.has(colStart) {
		return r.cells[colTime], r.cells[colTime]
	}
	return r.cells[colStart], r.cells[colEnd]
}

// isSound reports whether the fields hold what their columns should. Those of a torn row have shifted.
func (r *row) isSound() bool {
	numberForName := r.isNumber(colKind) || r.isNumber(colKernel)
	wordForKey := r.isWord(colCorrelation) || r.isWord(colDispatch)
	wordForThread := r.isWord(colPID) || r.isWord(colTID)
	isShifted := numberForName || wordForKey || wordForThread
	return r.hasSoundTimes() && !isShifted && !r.isTotals()
}

// hasSoundTimes reports whether both ends are numbers, or else both are absent. A call always has them.
func (r *row) hasSoundTimes() bool {
	if r.cells[colStart].isEmpty() && r.cells[colEnd].isEmpty() {
		return !r.has(colFunction)
	}
	return r.startsWithDigit(colStart) && r.startsWithDigit(colEnd)
}

// isTotals reports whether the row names nothing, as the totals do that someone has added below a table.
func (r *row) isTotals() bool {
	namesNoKernel := r.isLeftEmpty(colKernel) && r.isLeftEmpty(colAgent)
	namesNoCall := r.isLeftEmpty(colFunction) && r.isLeftEmpty(colCorrelation)
	return namesNoKernel || namesNoCall
}

func (r *row) isLeftEmpty(c column) bool { return r.has(c) && r.cells[c].isEmpty() }

func (r *row) startsWithDigit(c column) bool {
	return !r.cells[c].isEmpty() && lex.IsDigit(r.source[r.cells[c].from])
}

// isNumber looks at all of the field, since a kernel's name may start with a digit.
func (r *row) isNumber(c column) bool {
	return r.startsWithDigit(c) && strings.Trim(r.text(c), "0123456789.,eE+- ") == ""
}

func (r *row) isWord(c column) bool {
	return r.cells[c].isWorded() && lex.IsLetter(r.source[r.cells[c].from])
}
