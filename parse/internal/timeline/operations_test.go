package timeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// There are more names than are searched at once, and each dispatch has a row in both tables.
func TestRowsOfADispatchMeetAmongManyNames(t *testing.T) {
	const kernels = 40_000
	var log strings.Builder
	log.WriteString("Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value\n")
	for i := range kernels {
		fmt.Fprintf(&log, "%d,2,\"kernel_%[1]d\",\"SQ_WAVES\",%[1]d\n", i+1)
	}
	log.WriteString("Dispatch_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n")
	for i := kernels; i > 0; i-- {
		fmt.Fprintf(&log, "%d,2,\"kernel_%[1]d\",%d,%d\n", i, 5_000_000_000+100*int64(i), 5_000_000_007+100*int64(i))
	}
	trace, err := parse.Read(t.Context(), strings.NewReader(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	if trace.Len() != kernels {
		t.Fatalf("%d spans, want %d", trace.Len(), kernels)
	}
	for s := range trace.Spans() {
		i := (s.Start - 5_000_000_000) / 100
		if s.Name != fmt.Sprint("kernel_", i) || s.Duration() != 7 || len(s.Extra) != 1 || s.Extra[0] != (model.Arg{Name: "SQ_WAVES", Number: float64(i)}) {
			t.Fatalf("dispatch %d is %+v", i, s)
		}
	}
}
