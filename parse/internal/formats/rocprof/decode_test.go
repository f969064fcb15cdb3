package rocprof

import (
	"testing"

	"github.com/tracemend/tracemend/parse/format"
)

func TestRowIsReadWithoutAllocating(t *testing.T) {
	for header, row := range map[string]string{
		`"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"`: `"HIP_RUNTIME_API","hipMalloc",700,700,1,5000,9000`,
		`"Kind","Agent_Id","Queue_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp"`:   `"KERNEL_DISPATCH","Agent 2",1,"_Z4fillPi.kd",7,5000,9000`,
	} {
		table, folder := Format.Scan(header).Next, Format.Fold()
		line := &format.Line{Text: row}
		var decoded, folded format.Records
		allocations := testing.AllocsPerRun(100, func() {
			decoded.Reset()
			folded.Reset()
			line.Match = table.Scan(row)
			table.Decode(line, &decoded)
			folder.Fold(decoded.All()[0], &folded)
		})
		span := folded.All()[0]
		if allocations > 0 || span.Kind != format.Span || span.End != 9000 {
			t.Errorf("%s gives %+v, with %v allocations", row, span, allocations)
		}
	}
}
