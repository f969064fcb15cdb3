package parse_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

func TestHardwareCountersStayExact(t *testing.T) {
	const head = `"Correlation_Id","Dispatch_Id","Agent_Id","Queue_Id","Process_Id","Thread_Id","Grid_Size","Kernel_Name","Workgroup_Size","Counter_Name","Counter_Value"` + "\n"
	const row = `1,1,1,1,5619,5619,1024,"scale",16,`
	for name, log := range map[string]string{
		"rocprofv3": head + row + "\"A\",9007199254740993.000000\n" + row + "\"B\",18446744073709551615\n" + row + "\"C\",0.375\n",
		"rocprof": "dispatch[0], gpu-id(0), queue-id(0), queue-index(0), pid(7), tid(7), grd(1024), wgr(16), kernel-name(\"scale\"), time(1000,2000,3000,4000)\n" +
			"  A (9007199254740993)\n  B (18446744073709551615)\n  C (0.3750000000)\n",
	} {
		trace, err := parse.Read(t.Context(), strings.NewReader(log))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for s := range trace.Spans() {
			for _, a := range s.Extra {
				if s.Category == model.CategoryKernel && len(a.Name) == 1 {
					got = append(got, a.Name+"="+a.Value())
				}
			}
		}
		if diff := cmp.Diff([]string{"A=9007199254740993", "B=18446744073709551615", "C=0.375"}, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
