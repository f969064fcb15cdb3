package timeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

func TestLostExitIsDamageForEveryCallSeenToReturn(t *testing.T) {
	const calls = 100
	var log strings.Builder
	now := int64(5_000_000_000)
	line := func(message string) {
		now += 10
		fmt.Fprintf(&log, ":3:hip_memory.cpp           :568 : %d us: [pid:26 tid:0x7f6ddf36c6c0] %s\n", now, message)
	}
	whole := func(name string) {
		line(name + " (  )")
		line(name + ": Returned hipSuccess : ")
	}
	for i := range calls {
		whole(fmt.Sprintf("hipCall%d", i))
	}
	// The second is never seen to return, and differs from the first in one letter.
	whole("hipGraphASetParametersOfTheNodeInUse")
	line("hipGraphBSetParametersOfTheNodeInUse (  )")
	whole("hipGetLastError")
	for i := range calls {
		line(fmt.Sprintf("hipCall%d (  )", i))
		whole("hipGetLastError")
	}
	trace, err := parse.Read(t.Context(), strings.NewReader(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	lost := 0
	for d := range trace.Damage() {
		if d.Kind != model.DamageLostExit || !strings.HasPrefix(d.Text, "hipCall") {
			t.Errorf("unexpected damage: %+v", d)
			continue
		}
		lost++
	}
	if lost != calls {
		t.Errorf("%d exits are reported lost, want %d", lost, calls)
	}
}
