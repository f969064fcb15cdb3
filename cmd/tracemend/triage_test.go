package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/batch"
)

func triageOf(t *testing.T, rows ...*batch.Row) string {
	t.Helper()
	var table strings.Builder
	err := writeTriage(&table, &batch.Result{Rows: rows}, 80)
	if err != nil {
		t.Fatal(err)
	}
	return table.String()
}

func faultedRow(text, cause string) *batch.Row {
	return &batch.Row{Input: "a.log", Status: batch.Converted, Finding: &batch.Finding{Verdict: "faulted", Urgency: 4, Text: text, Cause: cause}}
}

func TestTriageShowsWhatTellsKindsApart(t *testing.T) {
	long := "faulted: Queue abort in " + strings.Repeat("x", 300)
	table := triageOf(t,
		faultedRow(long+"_first; reason: Unknown", ""), faultedRow(long+"_second; reason: Unknown", ""), faultedRow(long+"; reason: Bad ISA", ""),
		faultedRow("rank 5 faulted: GPU hang; 7 ranks wait for it", "faulted: GPU hang in spin"), faultedRow("faulted: \x1b[2J", ""))
	for _, want := range []string{"_first; reason", "_second; reason", "; reason: Bad ISA\n", "rank 5 faulted: GPU hang in spin; 7 ranks wait for it\n"} {
		if !strings.Contains(table, want) {
			t.Errorf("%q is not in:\n%s", want, table)
		}
	}
	if strings.Contains(table, "\x1b") {
		t.Errorf("a log's control character reaches the terminal: %q", table)
	}
}

func TestTriageCountsWhatItLeavesOut(t *testing.T) {
	var rows []*batch.Row
	for i := range 53 {
		rows = append(rows, faultedRow(fmt.Sprint("faulted: GPU hang in k", i), ""), &batch.Row{Input: fmt.Sprint(i, ".zip"), Status: batch.Failed, Error: "corrupt"})
	}
	table := triageOf(t, rows...)
	for _, want := range []string{"in k49\n53  0.zip", "19.zip\n    and 33 more\nand 3 more kinds in the index\n"} {
		if !strings.Contains(table, want) {
			t.Errorf("%q is not in:\n%s", want, table)
		}
	}
}
