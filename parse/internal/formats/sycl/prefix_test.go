package sycl

import (
	"testing"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Each sample is cut at every byte, and each other is glued on there.
func TestPrefixHidesNoGluedRecord(t *testing.T) {
	samples := map[*format.Format][]string{
		&PI: {
			"---> piKernelCreate(",
			"\t<unknown> : 0x39d6450",
			"       <unknown> : 12",
			"\t<nullptr>",
			"\tpi_queue : 0x3a0c6e0",
			") ---> \tpi_result : PI_SUCCESS",
			"\t[out]<unknown> ** : 0x7ffcb1302858[ 0x3a19080 ... ]",
		},
		&UR: {
			"   ---> urQueueFinish",
			"   <--- urQueueFinish(.hQueue = 0xb0) -> UR_RESULT_SUCCESS;",
		},
		&CallLog: {
			">>>> [564362] <PID:23047> <TID:23049> zeEventHostReset: hEvent = 0x563e7cd9fd90",
			"<<<< [568037] <PID:23047> <TID:23049> zeEventHostReset [1171 ns] -> ZE_RESULT_SUCCESS(0x0)",
		},
	}
	for f, lines := range samples {
		for _, line := range lines {
			line = lex.Trim(line)
			if f.Scan(line).Prefix == 0 {
				t.Errorf("all of %q is searched", line)
			}
			for cut := 1; cut <= len(line); cut++ {
				for _, other := range lines {
					checkPrefix(t, f, line[:cut]+other)
				}
			}
		}
	}
}

func checkPrefix(t *testing.T, f *format.Format, s string) {
	t.Helper()
	skipped := max(int(f.Scan(s).Prefix)-1, 0)
	got, want := f.Find(s[skipped:]), f.Find(s)
	if got > 0 {
		got += skipped
	}
	if got != want {
		t.Errorf("in %q a record is found at %d, and without the prefix at %d", s, got, want)
	}
}
