package rocprof

import (
	"slices"
	"strings"
	"testing"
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
