package rocprof

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// rounding notices a table whose stamps a spreadsheet kept in full form, but cut to 15
// significant digits. One row cannot show that, so the first few are held.
//
//	"HIP_RUNTIME_API","hipMalloc",700,700,1,1712345678901230000,1712345678901570000
type rounding struct {
	decided, rounded bool
	held             []*format.Record
}

const (
	// significant is how many digits of a number a spreadsheet keeps.
	significant = 15
	// rowsToJudge have twelve stamps, which end in 0 by chance in one table of a trillion.
	rowsToJudge = 6
)

// formOfStamps says whether a row's stamps may have been rounded.
func formOfStamps(start, end string) uint8 {
	switch {
	case !endsInZeros(start) || !endsInZeros(end):
		return formRow
	case start[significant-1] == '0' && end[significant-1] == '0':
		return formCoarse
	}
	return formRounded
}

func endsInZeros(stamp string) bool {
	return len(stamp) > significant && strings.TrimRight(stamp[significant:], "0") == ""
}

// take passes on a row's record, or holds it until the table is judged.
func (g *rounding) take(r *format.Record, out *format.Records) {
	switch {
	case g.decided:
		g.pass(r, out)
	case r.Form == formRow: // one exact row clears the table
		g.decide(false, out)
		g.pass(r, out)
	default:
		g.held = append(g.held, clone(r))
		if len(g.held) == rowsToJudge {
			g.release(out)
		}
	}
}

// release judges the table by the rows that are held, if any.
func (g *rounding) release(out *format.Records) {
	if len(g.held) == 0 {
		return
	}
	usesAllDigits := func(r *format.Record) bool { return r.Form == formRounded }
	g.decide(len(g.held) > 1 && slices.ContainsFunc(g.held, usesAllDigits), out)
}

func (g *rounding) decide(rounded bool, out *format.Records) {
	g.decided, g.rounded = true, rounded
	if rounded {
		first := g.held[0]
		damage := out.New(format.Damage)
		damage.File, damage.Line, damage.Session = first.File, first.Line, first.Session
		damage.Name = string(model.DamageTime)
		damage.Text = "all stamps of this table are rounded to 15 digits, as a spreadsheet does: " + first.Text
	}
	for _, r := range g.held {
		g.pass(r, out)
	}
	g.held = nil
}

func (g *rounding) pass(r *format.Record, out *format.Records) {
	if r.Form != formRow {
		r.Text = "" // the whole row, kept as evidence
	}
	if g.rounded && r.Clock != format.NoClock {
		r.Flags |= format.Rounded
	}
	out.Pass(r)
}
