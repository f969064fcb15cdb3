package parse_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

// Each of these steps proves that the kernel has finished, unless a fault comes first.
func TestCompletionAfterAFaultProvesNothing(t *testing.T) {
	launch := strings.Join([]string{
		" hipLaunchKernel ( " + deviceLaunchArgs + "0xa0 ) ",
		"Command (KernelExecution) enqueued: 0xc100 to queue: 0xa0",
		"ShaderName : k",
		devicePacket(1, 0, 0),
		"hipLaunchKernel: Returned hipSuccess : ",
	}, "\n")
	const barrier = "SWq=0x7f10, HWq=0x7f20, id=1, BarrierAND Header = 0x1503 (type=3, barrier=1, acquire=2, release=2), " +
		"dep_signal=[0x0, 0x0, 0x0, 0x0, 0x0], completion_signal=0x0, "
	for name, proof := range map[string]string{
		"stream wait":     deviceSync("0xa0"),
		"device wait":     deviceCall("hipDeviceSynchronize", "", ""),
		"blocking copy":   deviceCall("hipMemcpyWithStream", "0x9000, 0x1000, 64, hipMemcpyDeviceToHost, stream:0xa0", ""),
		"completion line": "Command 0xc100 complete (Wall: 204005, CPU: 0, GPU: 360 us)",
		"host wait":       "Waiting for event 0xc100 to complete, current status 2\nEvent 0xc100 wait completed",
		"end of a wait":   "Event 0xc100 wait completed",
		"device times":    deviceTimes(0),
		"read pointer":    barrier + "rptr=1, wptr=1\n" + barrier + "rptr=2, wptr=2",
	} {
		t.Run(name, func(t *testing.T) {
			if got := deviceKernels(t, deviceHIP(launch, proof)); got != "k" {
				t.Fatalf("with no fault, the kernels are %q", got)
			}
			trace := read(t, deviceHIP(launch, deviceFault, proof))
			kernel := deviceSpans(trace, model.CategoryKernel)[0]
			if kernel.Status != model.StatusUnfinished || kernel.Measured() {
				t.Errorf("after a fault, the kernel is %+v", kernel)
			}
			for flow := range trace.Flows() {
				if flow.From == kernel.ID {
					t.Error("the kernel released a wait")
				}
			}
			completed := func(s model.Span) bool { return s.Name == "wait completed" }
			if name != "end of a wait" && slices.ContainsFunc(deviceSpans(trace, model.CategoryLog), completed) {
				t.Error("a wait is shown as completed")
			}
		})
	}
}

func TestWhatAFaultLeavesAsItWas(t *testing.T) {
	launch := deviceLaunch("k", "0xa0")
	deviceCheck(t, map[string]deviceCase{
		"a launch that the fault fails keeps its kernel": {deviceHIP(
			" hipLaunchKernel ( "+deviceLaunchArgs+"0xa0 ) ", "ShaderName : k", deviceFault, "hipLaunchKernel: Returned hipErrorIllegalAddress : ",
		), "k?"},
		"the next run proves its own work only": {deviceHIP(
			launch, deviceFault, deviceStart, deviceLaunch("again", "0xa0"), deviceSync("0xa0"),
		), "k? again"},
	})

	const piece = "!Kernel: Returned hipSuccess : "
	// A kernel is the cause only if no work from before the log can have been running at the first fault.
	for name, test := range map[string]struct {
		log  []byte
		want bool
	}{
		"the log has the start": {deviceHIP(deviceStart, launch, deviceFault), true},
		"it begins mid-run":     {deviceHIP(launch, deviceFault), false},
		"a wait follows":        {deviceHIP(launch, deviceFault, deviceCall("hipDeviceSynchronize", "", ""), deviceFault), false},
		"a launch may be lost":  {deviceHIP(deviceStart, piece, launch, deviceFault), false},
		"a later line is lost":  {deviceHIP(deviceStart, launch, deviceFault, piece, deviceSelect("0"), deviceFault), true},
	} {
		cause := model.Summarize(read(t, test.log)).Processes[0].Faults[0].Cause
		if (cause != nil) != test.want {
			t.Errorf("%s: the cause is %+v", name, cause)
		}
	}
}

// The three streams share a ring. When the third kernel is submitted, the GPU has read the second's packet.
func TestReadPointerProvesOnlyPastABarrierBit(t *testing.T) {
	ring := func(barrier, read int) []byte {
		return deviceHIP(
			deviceLaunch("first", "0xa0", devicePacket(1, 0, 0)),
			deviceLaunch("second", "0xb0", devicePacket(barrier, 0, 1)),
			deviceLaunch("third", "0xc0", devicePacket(1, read, 2)),
		)
	}
	deviceCheck(t, map[string]deviceCase{
		"with the bit":    {ring(1, 2), "first second? third?"},
		"without the bit": {ring(0, 2), "first? second? third?"},
		"not read yet":    {ring(1, 1), "first? second? third?"},
	})
}

// These calls carry no ids, so a kernel's id is its call's place. Two threads that
// launch within a microsecond may have taken their ids in either order.
func TestLaunchesThatMayHaveSwappedIDsGetNoArrow(t *testing.T) {
	for name, test := range map[string]struct {
		second string
		arrows int
	}{
		"at once":       {"5000000000500:5000000003000 700:701", 0},
		"apart":         {"5000000002000:5000000003000 700:701", 2},
		"on one thread": {"5000000000500:5000000003000 700:700", 2},
	} {
		trace := read(t, []byte("5000000000000:5000000000400 700:700 hipModuleLaunchKernel(kernel(left(int)) stream((nil)))\n"+
			test.second+" hipModuleLaunchKernel(kernel(right(int)) stream((nil)))\n"+
			"5000000010000:5000000020000 0:0 hcCommandKernel:1\n"+
			"5000000021000:5000000030000 0:0 hcCommandKernel:2\n"))
		if got := len(slices.Collect(trace.Flows())); got != test.arrows {
			t.Errorf("%s: %d arrows, want %d", name, got, test.arrows)
		}
	}
}
