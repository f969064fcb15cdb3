package rocprof

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// rounding notices stamps that a spreadsheet kept in full form but cut to 15
// significant digits. One row cannot show that, so the first few are held.
type rounding struct {
	decided, rounded bool
	held             []heldRow
	varied           bool // the fifteenth digit is not always 0, so the clock is no coarse one
}

type heldRow struct {
	line         int64
	text, source string
	fields       []field
}

const (
	significant = 15
	rowsToJudge = 6
)

// holdRow reports whether the row in hand was held, or passed on with those that were.
func (d *decoder) holdRow(l *lines.Line) bool {
	suspect := true
	for _, stamp := range [...]string{d.text(colStart), d.text(colEnd)} {
		suspect = suspect && len(stamp) > significant && strings.Trim(stamp[significant:], "0") == ""
		d.varied = d.varied || suspect && stamp[significant-1] != '0'
	}
	if !suspect && len(d.held) == 0 {
		d.decided = true
		return false
	}
	d.held = append(d.held, heldRow{l.Number, strings.Clone(l.Text), strings.Clone(d.source), slices.Clone(d.fields)})
	if d.varied = d.varied && suspect; !suspect || len(d.held) == rowsToJudge {
		d.Flush(true)
	}
	return true
}

func (d *decoder) Flush(end bool) {
	if !end || len(d.held) == 0 {
		return
	}
	if d.decided, d.rounded = true, d.varied && len(d.held) > 1; d.rounded {
		d.t.Damage(model.DamageTime, d.held[0].line, "all stamps of this table are rounded to 15 digits, as a spreadsheet does: "+d.held[0].text)
	}
	for _, row := range d.held {
		d.source = row.source
		copy(d.fields, row.fields)
		d.pass(row.line, row.text)
	}
	d.held = nil
}
