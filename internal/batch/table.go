package batch

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/internal/display"
)

// maxTableRows is how many inputs the table names. The index has them all.
const maxTableRows = 50

// maxColumn is the longest name that the others are padded to.
const maxColumn = 60

// rank puts alarms first, then inputs that failed to convert, then lesser findings.
func (r *Row) rank() int {
	switch {
	case r.Status == Failed:
		return 3
	case r.Finding == nil:
		return -1
	case r.Finding.Urgency == 0 && len(r.Damage) > 0:
		return 1
	}
	return 2 * r.Finding.Urgency
}

// Count returns how many rows have a status.
func (r *Result) Count(status string) (n int) {
	for _, row := range r.Rows {
		if row.Status == status {
			n++
		}
	}
	return n
}

// WriteTable writes the logs, most urgent first, and the totals.
func (r *Result) WriteTable(w io.Writer, width int) error {
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row *Row) bool { return row.Status == Skipped })
	slices.SortStableFunc(rows, func(a, b *Row) int { return b.rank() - a.rank() })
	shown := min(len(rows), maxTableRows)
	if fine := slices.IndexFunc(rows, func(row *Row) bool { return row.rank() <= 0 }); fine >= 0 {
		shown = min(shown, max(fine, 10))
	}
	var b strings.Builder
	column := 0
	for _, row := range rows[:shown] {
		if n := utf8.RuneCountInString(row.place()); n <= maxColumn {
			column = max(column, n)
		}
	}
	for _, row := range rows[:shown] {
		fmt.Fprintf(&b, "%-*s  %s\n", column, display.Safe(row.place()), display.Name(row.outcome(), max(width-column-2, 72)))
	}
	if rest := rows[shown:]; len(rest) > 0 && rest[0].rank() <= 0 {
		fmt.Fprintf(&b, "and %d more with nothing wrong seen\n", len(rest))
	} else if len(rest) > 0 {
		fmt.Fprintf(&b, "and %d more in the index\n", len(rest))
	}
	fmt.Fprintf(&b, "%d converted, %d skipped as not logs, %d failed; %d unchanged since an earlier run. Index: %s\n",
		r.Count(Converted), r.Count(Skipped), r.Count(Failed), r.Reused, display.Safe(r.Index))
	_, err := io.WriteString(w, b.String())
	return err
}

func (r *Row) place() string {
	if f := r.Finding; f != nil && f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return r.Input
}

func (r *Row) outcome() string {
	switch {
	case r.Finding == nil:
		return "FAILED to convert: " + r.Error
	case r.rank() == 1:
		return r.Finding.Text + ", but the log is damaged"
	}
	return r.Finding.Text
}
