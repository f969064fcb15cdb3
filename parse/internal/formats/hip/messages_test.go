package hip_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse"
)

func TestFreeMemoryCountsOnlyWholeValues(t *testing.T) {
	for _, c := range []struct {
		start string
		want  []int64
	}{
		{"700  : [tid:0x7f0000001000] device", []int64{0x3ffc00000, 0x1000}},
		{"[pid:700   tid:0x7f0000001000] device", []int64{0xffc00000, 0x3ffc00000, 0x1000}},
		{" Device", []int64{0xffc00000, 0x3ffc00000, 0x1000}},
	} {
		var log strings.Builder
		for i, free := range []int64{0xffc00000, 0x3ffc00000, 0x1000} {
			fmt.Fprintf(&log, ":3:rocdevice.cpp            :100 : 500000000%d us: %s=0x5500d000, freeMem_ = %#x\n", i, c.start, free)
		}
		trace, err := parse.Read(t.Context(), strings.NewReader(log.String()))
		if err != nil {
			t.Fatal(err)
		}
		var got []int64
		for counter := range trace.Counters() {
			got = append(got, counter.Value)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %#x, want %#x", c.start, got, c.want)
		}
	}
}
