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
					got = append(got, line[f.From:f.To])
				}
				if !ok || !slices.Equal(got, want) {
					t.Errorf("%q gives %q, %v", line, got, ok)
				}
			}
		}
	}
}

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

// Rows change a cell at a time, so that most look as the last did.
func TestSplitReadsEachRowAsItStands(t *testing.T) {
	const header = "Kind,Process_Id,Function,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp"
	cell := rapid.OneOf(rapid.StringMatching(`[0-9]{1,18}`), rapid.StringMatching(`[01]{8,9}`), rapid.StringMatching(`[0-9]{0,9}[a:/.][0-9]{0,7}`), rapid.Just(""))
	rapid.Check(t, func(t *rapid.T) {
		table, cells := readHeader(header), slices.Repeat([]string{"12345678901"}, 7)
		fields := make([]field, len(cells))
		for range 40 {
			i := rapid.IntRange(0, len(cells)-1).Draw(t, "column")
			if at := rapid.IntRange(-8, 17).Draw(t, "place"); at >= 0 && at < len(cells[i]) {
				cells[i] = cells[i][:at] + rapid.SampledFrom([]string{"0", "9", "/", ":", "e"}).Draw(t, "byte") + cells[i][at+1:]
			} else {
				cells[i] = cell.Draw(t, "cell")
			}
			line := strings.Join(cells, ",")
			if ok, _ := table.split(fields, line); !ok {
				t.Fatalf("%q is refused", line)
			}
			for i, want := range cells {
				digits := want[:len(want)-len(strings.TrimLeft(want, "0123456789"))]
				number, _ := strconv.ParseInt(digits, 10, 64)
				if f := &fields[i]; line[f.From:f.To] != want || numberOf(f) != number || isWorded(f) != (digits != want) {
					t.Fatalf("field %d of %q is %+v", i, line, *f)
				}
			}
		}
	})
}
