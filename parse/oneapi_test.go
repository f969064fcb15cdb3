package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
)

// oneAPITracer makes unitrace's log of calls that succeed, each given as "name: arguments" or
// "name: arguments => outputs". The nth call lasts from 2n-1 to 2n µs. One that ends in "..." never returns.
func oneAPITracer(calls ...string) (log []byte) {
	for i, call := range calls {
		call, hangs := strings.CutSuffix(call, "...")
		enter, outputs, _ := strings.Cut(call, " =>")
		name, _, _ := strings.Cut(call, ":")
		log = fmt.Appendf(log, ">>>> [%d] %s\n", 2000*i+1000, enter)
		if !hangs {
			log = fmt.Appendf(log, "<<<< [%d] %s [900 ns]%s -> ZE_RESULT_SUCCESS(0x0)\n", 2000*i+2000, name, outputs)
		}
	}
	return log
}

// oneAPIImmediate makes the immediate list 0x5000.
func oneAPIImmediate(flags string) string {
	return "zeCommandListCreateImmediate: hContext = 0x10 hDevice = 0x20 altdesc = 0x7ffd20 {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC(0xe) 0 0 0 " +
		flags + " 2 0} phCommandList = 0x7ffd30 (hCommandList = 0x0) => hCommandList = 0x5000"
}

// oneAPIList makes a regular list, in a slot that held the list 0x6000 before.
func oneAPIList(list, flags string) string {
	return "zeCommandListCreate: hContext = 0x10 hDevice = 0x20 desc = 0x7ffd20 {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC(0xf) 0 0 " +
		flags + "} phCommandList = 0x7ffd30 (hCommandList = 0x6000) => hCommandList = " + list
}

func oneAPILaunch(list, kernel, event string) string {
	return "zeCommandListAppendLaunchKernel: hCommandList = " + list + " hKernel = 0x71 (" + kernel +
		") pLaunchFuncArgs = 0x7ffd10 {4, 1, 1} hSignalEvent = " + event + " numWaitEvents = 0 phWaitEvents = 0x0"
}

// oneAPIExecute runs count lists on the queue 0x4000. The first is 0x6000.
func oneAPIExecute(count string) string {
	return "zeCommandQueueExecuteCommandLists: hCommandQueue = 0x4000 numCommandLists = " + count +
		" phCommandLists = 0x7ffd40 (hCommandLists = 0x6000) hFence = 0xf00"
}

const (
	oneAPIWaitEvent = "zeEventHostSynchronize: hEvent = 0x900 timeout = 18446744073709551615"
	oneAPIWaitQueue = "zeCommandQueueSynchronize: hCommandQueue = 0x4000 timeout = 18446744073709551615"
	oneAPIWaitList  = "zeCommandListHostSynchronize: hCommandList = 0x5000 timeout = 18446744073709551615"
)

func TestLevelZeroListsInOrder(t *testing.T) {
	immediate := func(flags string) []byte {
		return oneAPITracer(oneAPIImmediate(flags), oneAPILaunch("0x5000", "a", "0x0"), oneAPILaunch("0x5000", "b", "0x900"), oneAPIWaitEvent)
	}
	regular := func(flags string) []byte {
		return oneAPITracer(oneAPIList("0x6000", flags), oneAPILaunch("0x6000", "a", "0x0"), oneAPILaunch("0x6000", "b", "0x900"), oneAPIExecute("1"), oneAPIWaitEvent)
	}
	deviceCheck(t, map[string]deviceCase{
		"immediate, in order":  {immediate("2"), "a b"},
		"immediate, two flags": {immediate("3"), "a b"},
		"immediate, any order": {immediate("1"), "a? b"},
		"regular, in order":    {regular("8"), "a b"},
		"regular, any order":   {regular("2"), "a? b"},
	})
}

func TestLevelZeroListsRunWhenExecuted(t *testing.T) {
	const appendLists = "zeCommandListImmediateAppendCommandListsExp: hCommandListImmediate = 0x5000 numCommandLists = 1 " +
		"phCommandLists = 0x7ffd40 (hCommandLists = 0x6000) hSignalEvent = 0x900 numWaitEvents = 0 phWaitEvents = 0x0"
	list, a, execute := oneAPIList("0x6000", "0"), oneAPILaunch("0x6000", "a", "0x0"), oneAPIExecute("1")
	second, b := oneAPIList("0x7000", "0"), oneAPILaunch("0x7000", "b", "0x0")
	long := []string{list}
	for range 300 {
		long = append(long, a)
	}
	deviceCheck(t, map[string]deviceCase{
		"never run": {oneAPITracer(list, a), ""},
		"on an immediate list": {oneAPITracer(
			oneAPIImmediate("2"), list, a, appendLists, oneAPIWaitList, appendLists, oneAPIWaitEvent, appendLists,
		), "a a a?"},
		"on a queue": {oneAPITracer(list, a, execute, oneAPIWaitQueue, execute), "a a?"},
		"a fence":    {oneAPITracer(list, a, execute, "zeFenceHostSynchronize: hFence = 0xf00 timeout = 1"), "a"},
		"reset": {oneAPITracer(
			list, a, execute, "zeCommandListReset: hCommandList = 0x6000", oneAPILaunch("0x6000", "b", "0x0"), execute, oneAPIWaitQueue,
		), "a b"},
		"a clone": {oneAPITracer(
			second, b, "zeCommandListCreateCloneExp: hCommandList = 0x7000 phClonedCommandList = 0x7ffd (hClonedCommandList = 0x0) => hClonedCommandList = 0x6000",
			execute, oneAPIWaitQueue,
		), "b"},
		"made before the log": {oneAPITracer(a, execute, oneAPIWaitQueue), "a"},
		"a second list":       {oneAPITracer(list, a, second, b, oneAPIExecute("2"), oneAPIWaitQueue), "a b"},
		"one of two others": {oneAPITracer(
			list, a, second, b, oneAPIList("0x8000", "0"), oneAPILaunch("0x8000", "c", "0x0"), oneAPIExecute("2"), oneAPIWaitQueue,
		), "a b? c?"},
		"a long list": {oneAPITracer(append(long, execute, execute, oneAPIWaitQueue)...), strings.Repeat("a ", 300) + "Graph"},
	})

	behind := model.Summarize(read(t, oneAPITracer(list, a, execute+"..."))).Processes[0].OpenCalls[0].Behind
	if len(behind) != 1 || behind[0].Name != "a" {
		t.Errorf("a call that hangs while it runs a list is behind %+v", behind)
	}

	// The first line says when the kernel was appended, and the second when its list was executed again.
	timed := append(oneAPITracer(list, a, execute, execute, oneAPIWaitQueue),
		"Thread 7 Device 32 : \"a\" [ns] 3500 (append) 5500 (submit) 6000 (start) 6100 (end)\n"+
			"Thread 7 Device 32 : \"a\" [ns] 7500 (append) 7500 (submit) 8000 (start) 8200 (end)\n"...)
	var runs []string
	for _, s := range deviceSpans(read(t, timed), model.CategoryKernel) {
		runs = append(runs, fmt.Sprintf("line %d: %v, %v", s.Line, s.Duration(), s.Timing))
	}
	if diff := cmp.Diff([]string{"line 5: 100ns, measured", "line 7: 200ns, measured"}, runs); diff != "" {
		t.Error(diff)
	}
}

// oneAPIRuntime makes a UR log of calls, each given as "name(arguments)" and an optional " -> RESULT".
func oneAPIRuntime(calls ...string) (log []byte) {
	for _, call := range calls {
		name, _, _ := strings.Cut(call, "(")
		if strings.HasSuffix(call, ")") {
			call += " -> UR_RESULT_SUCCESS"
		}
		log = fmt.Appendf(log, "   ---> %s\n   <--- %s;\n", name, call)
	}
	return log
}

func TestOneAPIDeviceWait(t *testing.T) {
	queue := func(device, handle string) string {
		return "urQueueCreate(.hContext = 0x10, .hDevice = " + device + ", .pProperties = nullptr, .phQueue = 0x7ffe20 (" + handle + "))"
	}
	launch := func(queue string) string {
		return "urEnqueueKernelLaunch(.hQueue = " + queue + ", .hKernel = 0x4000, .workDim = 1, .phEvent = nullptr)"
	}
	const kernel = "urKernelCreate(.hProgram = 0x40, .pKernelName = 0x50 (_ZTS3foo), .phKernel = 0x7ffe30 (0x4000))"
	const wait = "urDeviceWaitExp(.hDevice = 0x20)"
	deviceCheck(t, map[string]deviceCase{
		"earlier work":        {oneAPIRuntime(queue("0x20", "0x3000"), kernel, launch("0x3000"), wait, launch("0x3000")), "foo foo?"},
		"a queue made before": {oneAPIRuntime(kernel, launch("0x3000"), wait), "foo"},
		"two devices": {oneAPIRuntime(
			queue("0x20", "0x3000"), queue("0x28", "0x3100"), kernel, launch("0x3000"), launch("0x3100"), launch("0x3200"), wait,
		), "foo foo? foo?"},
		"Level Zero": {oneAPITracer(oneAPIImmediate("0"), oneAPILaunch("0x5000", "a", "0x0"), "zeDeviceSynchronize: hDevice = 0x20"), "a"},
	})
}

func TestOneAPIQueueJoinsACapture(t *testing.T) {
	log := oneAPIRuntime(
		"urQueueBeginGraphCaptureExp(.hQueue = 0x3000)",
		"urEnqueueKernelLaunch(.hQueue = 0x3000, .hKernel = 0x4000, .phEventWaitList = nullptr, .phEvent = 0x7ffe40 (0x900))",
		"urEnqueueKernelLaunch(.hQueue = 0x3100, .hKernel = 0x4000, .phEventWaitList = 0x7ffe48 {0x900}, .phEvent = nullptr)",
		"urQueueEndGraphCaptureExp(.hQueue = 0x3000, .phGraph = 0x7ffe50 (0x8000))",
		"urEnqueueKernelLaunch(.hQueue = 0x3100, .hKernel = 0x4000, .phEventWaitList = nullptr, .phEvent = nullptr)",
	)
	if got := deviceKernels(t, log); got != "KernelExecution?" {
		t.Errorf("the kernels are %q, want only the last launch's", got)
	}
}

func TestQueryThatPassesOnABreakdownFails(t *testing.T) {
	for result, want := range map[string]model.Verdict{
		"DEVICE_LOST":             model.VerdictFailed,
		"DEVICE_REQUIRES_RESET":   model.VerdictFailed,
		"OUT_OF_RESOURCES":        model.VerdictFailed,
		"UNSUPPORTED_ENUMERATION": model.VerdictFine,
		"INVALID_VALUE":           model.VerdictFine,
	} {
		log := oneAPIRuntime("urQueueGetInfo(.hQueue = 0x3000, .propName = UR_QUEUE_INFO_EMPTY) -> UR_RESULT_ERROR_" + result)
		if got := model.Summarize(read(t, log)).Processes[0].Verdict; got != want {
			t.Errorf("%s: %s, want %s", result, got, want)
		}
	}
}

func TestTracersNameACopyWithItsDirectionAndSize(t *testing.T) {
	const memoryCopy = "zeCommandListAppendMemoryCopy"
	const times = " [ns] 1500 (append) 1500 (submit) 3000 (start) 4000 (end)\n"
	describe := func(log []byte) (all []string) {
		for _, s := range deviceSpans(read(t, log), model.CategoryCopy) {
			all = append(all, fmt.Sprintf("%s: %d, %v", s.Name, s.Bytes, s.Direction))
		}
		return all
	}
	for name, want := range map[string]string{
		memoryCopy + "(M2D)[1048576]":              memoryCopy + "(M2D): 1048576, host to device",
		memoryCopy + "(D2H)[4096 bytes]<3>":        memoryCopy + "(D2H): 4096, device to host",
		memoryCopy + "Region(D2D)":                 memoryCopy + "Region(D2D): 0, device to device",
		memoryCopy + "(H2M)[8]":                    memoryCopy + "(H2M): 8, host to host",
		memoryCopy + "(S2D)[8]":                    memoryCopy + "(S2D): 8, unknown",
		"zeCommandListAppendMemoryFill(D)[64]":     "zeCommandListAppendMemoryFill(D): 64, fill",
		"clEnqueueWriteBuffer( 16 bytes )":         "clEnqueueWriteBuffer: 16, host to device",
		"clEnqueueReadBuffer[512 bytes]":           "clEnqueueReadBuffer: 512, device to host",
		"clEnqueueMemcpyINTEL( HtoD; 4096 bytes )": "clEnqueueMemcpyINTEL( HtoD ): 4096, host to device",
	} {
		if diff := cmp.Diff([]string{want}, describe([]byte(`Thread 7 Device 32 : "`+name+`"`+times))); diff != "" {
			t.Error(name, diff)
		}
	}

	// The call does not say where its pointers lie, and the device's line does.
	log := oneAPITracer(memoryCopy + ": hCommandList = 0x5000 dstptr = 0xff0000 srcptr = 0x6000 size = 0x40 hSignalEvent = 0x0")
	log = append(log, `Thread 7 Device 32 : "`+memoryCopy+`(M2D)[64]"`+times...)
	if diff := cmp.Diff([]string{"CopyHostToDevice: 64, host to device"}, describe(log)); diff != "" {
		t.Error(diff)
	}
}
