package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

// These logs teach the parser something only after it has made up its mind about them.

func TestTornHeaderLateInALogStartsItsTable(t *testing.T) {
	const (
		message = ":3:hip_api.cpp              :100 : 43557950841 us: [pid:700 tid:0x7f0000001000] some message\n"
		kernels = `"Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Kernel_Id","Kernel_Name","Start_Timestamp","End_Timestamp"` + "\n"
		rows    = 20_000
	)
	kernel := `"KERNEL_DISPATCH",1,1,1,1,1,"` + strings.Repeat("k", 200) + `",43557950841000,43557950842000` + "\n"
	text := []byte(message + kernels + strings.Repeat(kernel, 36_000) +
		`"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Time` + message + `stamp","End_Timestamp"` + "\n")
	for i := range rows {
		text = fmt.Appendf(text, "\"HIP_RUNTIME_API\",\"hipInit\",7,7,%d,%d,%d\n", i+1, 43557950841000+10*i, 43557950841005+10*i)
	}
	calls := 0
	for s := range read(t, text).Spans() {
		if s.Name == "hipInit" {
			calls++
		}
	}
	if calls < rows*3/4 { // those that are read with the header are judged before it is mended
		t.Errorf("%d of %d calls", calls, rows)
	}
}

func TestFragmentBeforeTheFirstRecordOfItsFormatIsDamage(t *testing.T) {
	trace := read(t, []byte("[rank1]:5000000322000:5000000330000 0:0 hcCommandKernel:12\n"+
		"[rank1]:Events id(15)\tcorrelation_id(0) on-enter>\n"+
		"[rank1]:<hsaKmtWaitOnMultipleEvents id(17)\tcorrelation_id(0) on-exit>\n"))
	if got, want := trace.Inputs()[0].Lines, (model.Lines{Total: 3, Records: 2, Damaged: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
