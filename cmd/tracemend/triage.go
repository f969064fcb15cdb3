package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/batch"
	"github.com/tracemend/tracemend/internal/display"
)

const (
	// maxKinds is how many kinds of finding the table has rows for. That fills a screen, and the index has them all.
	maxKinds = 50
	// maxListed is how many inputs are named that were not converted for one reason.
	maxListed = 20
	// maxColumn is the longest example that the others are padded to.
	maxColumn = 60
	// minOutcome is the room that an outcome gets even on a narrow terminal: a verdict, a kernel and a reason.
	minOutcome = 120
)

// A triageLine is a line of batch's table.
type triageLine struct{ count, example, outcome string }

// writeTriage writes a row for each kind of outcome, and the totals.
func writeTriage(w io.Writer, result *batch.Result, width int) error {
	kinds := result.Kinds()
	lines, hidden := triageLines(kinds)
	counts, examples := 0, 0
	for _, line := range lines {
		counts = max(counts, len(line.count))
		if n := utf8.RuneCountInString(line.example); n <= maxColumn {
			examples = max(examples, n)
		}
	}
	room, seen := max(width-counts-examples-4, minOutcome), map[string]int{}
	for _, line := range lines {
		seen[shortOutcome(line.outcome, room)]++
	}
	var b strings.Builder
	for _, line := range lines {
		outcome := shortOutcome(line.outcome, room)
		if seen[outcome] > 1 { // what tells the kinds apart has been cut
			outcome = display.Safe(line.outcome)
		}
		text := fmt.Sprintf("%*s  %-*s  %s", counts, line.count, examples, display.Safe(line.example), outcome)
		b.WriteString(strings.TrimRight(text, " ") + "\n")
	}
	if hidden > 0 {
		fmt.Fprintf(&b, "and %s in the index\n", display.Count(int64(hidden), "more kind"))
	}
	b.WriteString(triageTotals(result, kinds))
	_, err := io.WriteString(w, b.String())
	return err
}

// shortOutcome fits an outcome into about so many characters. A long kernel does not push out the reason.
func shortOutcome(outcome string, room int) string {
	const mark = "; reason: "
	names, reason, hasReason := strings.Cut(outcome, mark)
	if !hasReason {
		return display.Name(outcome, room)
	}
	reason = mark + display.Name(reason, max(room/2, room-len(names)))
	return display.Name(names, max(room/2, room-len(reason))) + reason
}

// triageLines returns the lines of the table, and how many kinds it has no room for.
func triageLines(kinds []batch.Kind) (lines []triageLine, hidden int) {
	findings := 0
	for _, kind := range kinds {
		if kind.Urgency > 0 {
			findings++
		}
		if kind.Urgency > 0 && findings > maxKinds {
			hidden++
			continue
		}
		lines = append(lines, triageLine{strconv.Itoa(len(kind.Rows)), placeOf(kind.Rows[0]), outcomeOf(kind)})
		if kind.Status != batch.Converted {
			lines = append(lines, listed(kind.Rows[1:])...)
		}
	}
	return lines, hidden
}

// listed names further inputs of the row above.
func listed(rows []*batch.Row) (lines []triageLine) {
	for i, row := range rows {
		if i+1 == maxListed {
			return append(lines, triageLine{example: fmt.Sprintf("and %d more", len(rows)-i)})
		}
		lines = append(lines, triageLine{example: row.Input})
	}
	return lines
}

func placeOf(row *batch.Row) string {
	if f := row.Finding; f != nil && f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return row.Input
}

func outcomeOf(kind batch.Kind) string {
	switch {
	case kind.Status == batch.Failed:
		return "FAILED to convert: " + kind.Text
	case kind.Status == batch.Skipped:
		return "NOT READ: " + kind.Text
	case len(kind.Rows) == 1 && kind.Urgency > 0: // one log's own ranks and numbers say more
		return sentenceOf(kind.Rows[0].Finding)
	}
	return kind.Text
}

// sentenceOf returns a finding's text. A job's names only the fault of a rank, so its kernel and reason are put in.
//
//	rank 5 faulted: Memory access fault; 7 ranks wait for it
func sentenceOf(f *batch.Finding) string {
	who, fault, isFault := strings.Cut(f.Text, "faulted: ")
	if !isFault || f.Cause == "" {
		return f.Text
	}
	_, others, hasOthers := strings.Cut(fault, "; ")
	if hasOthers && !strings.Contains(f.Cause, others) {
		return who + f.Cause + "; " + others
	}
	return who + f.Cause
}

func triageTotals(result *batch.Result, kinds []batch.Kind) string {
	unread, remark := 0, ""
	for _, kind := range kinds {
		if kind.Status == batch.Skipped {
			unread += len(kind.Rows)
		}
	}
	if unread > 0 {
		remark = fmt.Sprintf(", %d recognised but not read", unread)
	}
	return fmt.Sprintf("%d converted, %d skipped as not logs%s, %d failed; %d unchanged since an earlier run. Index: %s\n",
		result.Count(batch.Converted), result.Count(batch.Skipped)-unread, remark, result.Count(batch.Failed), result.Reused, display.Safe(result.Index))
}
