package rocprof

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracemend/tracemend/internal/tracetest"
)

func TestSplitFindsEachField(t *testing.T) {
	header := []string{"Domain", "Function", "Process_Id", "Start_Timestamp", "End_Timestamp"}
	names := []string{"", "a", "a,b", `a"b`, `a", b`, `a","b`, `a",`, `a";`, `a",,`, `{"k":"v","n":1}`}
	for _, separator := range []string{",", ";", "\t"} {
		table := readHeader(strings.Join(header, separator))
		grouped := "1" + strings.Trim(separator, "\t") + "000"
		for _, name := range names {
			for _, padding := range []string{"", " ", strings.Trim(" \t", separator)} {
				want := []string{"MARKER" + separator + "API", name, "7", grouped, "2000"}
				line := `"` + strings.Join(want, `"`+padding+separator+padding+`"`) + `"`
				fields := make([]field, len(want))
				ok, _ := table.split(fields, line)
				var got []string
				for _, f := range fields {
					got = append(got, f.in(line))
				}
				if !ok || !slices.Equal(got, want) {
					t.Errorf("%q gives %q, %v", line, got, ok)
				}
			}
		}
	}
}

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

func TestSplitReadsEachRowAsItStands(t *testing.T) {
	const header = "Kind,Process_Id,Function,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp"
	cell := rapid.OneOf(rapid.StringMatching(`[0-9]{1,18}`), rapid.StringMatching(`[01]{8,9}`), rapid.StringMatching(`[0-9]{0,9}[a:/.][0-9]{0,7}`), rapid.Just(""))
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(cell, 7, 7).Draw(t, "cells")
		line := strings.Join(cells, ",")
		fields := make([]field, len(cells))
		ok, _ := readHeader(header).split(fields, line)
		if !ok {
			t.Fatalf("%q is refused", line)
		}
		for i, want := range cells {
			digits := want[:len(want)-len(strings.TrimLeft(want, "0123456789"))]
			number, _ := strconv.ParseInt(digits, 10, 64)
			f := fields[i]
			if f.in(line) != want || f.number() != number || f.isWorded() != (digits != want) {
				t.Fatalf("field %d of %q is %+v", i, line, f)
			}
		}
	})
}
