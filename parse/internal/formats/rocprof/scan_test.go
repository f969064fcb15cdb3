package rocprof

import "testing"

func TestOnlyAPlainRowIsLeftUnsearched(t *testing.T) {
	const row = `"HIP_RUNTIME_API","hipMalloc",700,700,1,5000,9000`
	table := readHeader(`"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"`)
	for line, want := range map[string]int{
		row:                          len(row),
		row + "Aborted":              0,
		row + ":3:hip_memory.cpp:61": 0,
		`"HIP_RUNTIME_API","hipMaMemory access fault by GPU node-2,700,700,1,5000,9000`: 0,
	} {
		if got := int(table.scan(line).Prefix); got != want {
			t.Errorf("%d bytes of %q are not searched, want %d", got, line, want)
		}
	}
}
