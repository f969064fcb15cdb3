package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
)

// deviceHIP makes a HIP log of one thread, with lines 10 µs apart. Each step is one or more
// messages, a line for each. One that starts with "!" is printed bare, as a fault is.
func deviceHIP(steps ...string) []byte { return deviceHIPAs("[pid:42 tid: 0x1a2b3]", steps...) }

func deviceHIPAs(identity string, steps ...string) (log []byte) {
	for i, message := range strings.Split(strings.Join(steps, "\n"), "\n") {
		if bare, ok := strings.CutPrefix(message, "!"); ok {
			log = append(log, bare+"\n"...)
			continue
		}
		log = fmt.Appendf(log, ":3:hip_api.cpp              :100 : %d us: %s %s\n", 8120400010+10*i, identity, message)
	}
	return log
}

// deviceCall is the two lines of a call that succeeds.
func deviceCall(name, args, outputs string) string {
	return fmt.Sprintf(" %s ( %s ) \n%s: Returned hipSuccess : %s", name, args, name, outputs)
}

const deviceLaunchArgs = "0x401200, {4,1,1}, {256,1,1}, 0x7ffd5e10a110, 0, stream:"

// deviceLaunch is a launch, with any further lines between its kernel's name and its return.
func deviceLaunch(kernel, stream string, more ...string) string {
	return strings.Join(slices.Concat(
		[]string{" hipLaunchKernel ( " + deviceLaunchArgs + stream + " ) ", "ShaderName : " + kernel},
		more,
		[]string{"hipLaunchKernel: Returned hipSuccess : "},
	), "\n")
}

func deviceSync(stream string) string {
	return deviceCall("hipStreamSynchronize", "stream:"+stream, "")
}

func deviceSelect(gpu string) string { return deviceCall("hipSetDevice", gpu, "") }

func deviceBlocking(stream string) string {
	return deviceCall("hipStreamCreate", "0x7ffd5e10a0c8", "stream:"+stream)
}

func deviceNonBlocking(stream string) string {
	return deviceCall("hipStreamCreateWithFlags", "0x7ffd5e10a0c8, 1", "stream:"+stream)
}

func deviceRecord(event, stream string) string {
	return deviceCall("hipEventRecord", "event:"+event+", stream:"+stream, "")
}

func deviceAwait(stream, event string) string {
	return deviceCall("hipStreamWaitEvent", "stream:"+stream+", event:"+event+", 0", "")
}

const (
	deviceStart = "Initalizing runtime stack, Enumerated GPU agents = 2"
	deviceFault = "!Memory access fault by GPU node-2 (Agent handle: 0x55d2e800) on address 0x7f4e00c01000. Reason: Unknown."
)

// deviceSpans returns the spans of one category, in the order of their lines.
func deviceSpans(trace *model.Trace, category model.Category) (spans []model.Span) {
	for i := range trace.Len() {
		if s := trace.At(i); s.Category == category {
			spans = append(spans, s)
		}
	}
	slices.SortFunc(spans, func(a, b model.Span) int {
		if a.Line != b.Line {
			return int(a.Line - b.Line)
		}
		return int(a.ID) - int(b.ID)
	})
	return spans
}

// deviceKernels lists the kernels of a log, with "?" after each that is not proved finished.
func deviceKernels(t *testing.T, log []byte) string {
	t.Helper()
	var names []string
	for _, s := range deviceSpans(read(t, log), model.CategoryKernel) {
		if s.Status == model.StatusUnfinished {
			s.Name += "?"
		}
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

type deviceCase struct {
	log  []byte
	want string // as deviceKernels lists them
}

func deviceCheck(t *testing.T, cases map[string]deviceCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if got := deviceKernels(t, c.log); got != c.want {
				t.Errorf("the kernels are %q, want %q, in\n%s", got, c.want, c.log)
			}
		})
	}
}

func TestNullStreamAndBlockingStreamsWaitForEachOther(t *testing.T) {
	onNull, onStream := deviceLaunch("on_null", "<null>"), deviceLaunch("on_stream", "0xa0")
	deviceCheck(t, map[string]deviceCase{
		"the null stream joins only blocking streams": {deviceHIP(
			deviceBlocking("0xa0"), deviceNonBlocking("0xb0"),
			deviceLaunch("blocking", "0xa0"), deviceLaunch("apart", "0xb0"), deviceLaunch("unknown", "0xc0"), deviceSync("<null>"),
		), "blocking apart? unknown?"},
		"the null stream joins only its own GPU": {deviceHIP(
			deviceSelect("1"), deviceBlocking("0xa0"), onStream, deviceSelect("0"), onNull, deviceSync("<null>"),
		), "on_stream? on_null"},
		"a blocking stream follows": {deviceHIP(deviceBlocking("0xa0"), onNull, onStream, deviceSync("0xa0")), "on_null on_stream"},
		"a thread's stream follows": {deviceHIP(onNull, deviceLaunch("own", "0x2"), deviceSync("0x2")), "on_null own"},
		"a non-blocking one does not": {deviceHIP(
			deviceNonBlocking("0xa0"), onNull, onStream, deviceSync("0xa0"),
		), "on_null? on_stream"},
		"later null work is not waited for": {deviceHIP(
			deviceBlocking("0xa0"), onStream, onNull, deviceSync("0xa0"),
		), "on_stream on_null?"},
		"another GPU's null stream is not": {deviceHIP(
			deviceSelect("0"), onNull, deviceSelect("1"), deviceBlocking("0xa0"), onStream, deviceSync("0xa0"),
		), "on_null? on_stream"},
		"blocking streams do not wait for each other": {deviceHIP(
			deviceBlocking("0xa0"), deviceBlocking("0xb0"),
			deviceLaunch("before", "0xb0"), onNull, deviceLaunch("after", "0xb0"), onStream, deviceSync("0xa0"),
		), "before on_null after? on_stream"},
		"an event follows": {deviceHIP(
			deviceBlocking("0xa0"), onNull, deviceRecord("0xe0", "0xa0"), deviceCall("hipEventSynchronize", "event:0xe0", ""),
		), "on_null"},
		"a wait's marker does not": {deviceHIP(
			deviceBlocking("0xa0"), onNull, " hipStreamSynchronize ( stream:0xa0 ) ",
			"Command (Marker) enqueued: 0xc100 to queue: 0xa0", "Command 0xc100 complete", "hipStreamSynchronize: Returned hipSuccess : ",
		), "on_null?"},
	})
}

func TestFreeWaitsForTheDeviceOfItsMemory(t *testing.T) {
	const block = "0x7f4e00c00000"
	malloc, free := deviceCall("hipMalloc", "0x7ffd5e10a0d0, 4096", block), deviceCall("hipFree", block, "")
	work := deviceNonBlocking("0xa0") + "\n" + deviceLaunch("a", "0xa0")
	deviceCheck(t, map[string]deviceCase{
		"hipMalloc":     {deviceHIP(malloc, work, free, deviceLaunch("b", "0xa0")), "a b?"},
		"hipHostMalloc": {deviceHIP(deviceCall("hipHostMalloc", "0x7ffd, 4096, 0", block), work, deviceCall("hipHostFree", block, "")), "a"},
		"with the runtime's own lines": {deviceHIP(
			" hipMalloc ( 0x7ffd5e10a0d0, 4096 ) ", "Allocate hsa device memory "+block+", size 0x1000", "hipMalloc: Returned hipSuccess : "+block,
			work, " hipFree ( "+block+" ) ", "Free hsa memory "+block, "hipFree: Returned hipSuccess : ",
		), "a"},
		"null":           {deviceHIP(malloc, work, deviceCall("hipFree", "char array:<null>", "")), "a?"},
		"unknown memory": {deviceHIP(work, free), "a?"},
		"pool memory":    {deviceHIP(deviceCall("hipMallocAsync", "0x7ffd, 4096, stream:0xa0", block), work, free), "a?"},
		"hipFreeAsync":   {deviceHIP(malloc, work, deviceCall("hipFreeAsync", block+", stream:0xb0", "")), "a?"},
		"after a fault":  {deviceHIP(malloc, work, deviceFault, free), "a?"},
		"the memory's GPU, not the thread's": {deviceHIP(
			deviceSelect("1"), malloc, deviceLaunch("on1", "<null>"), deviceSelect("0"), deviceLaunch("on0", "<null>"), free,
		), "on1 on0?"},
		"the address is allocated again meanwhile": {hipLog(
			"1 0  hipLaunchKernel ( "+deviceLaunchArgs+"0xa0 ) ", "2 0 ShaderName : a", "3 0 hipLaunchKernel: Returned hipSuccess : ",
			"4 0  hipFree ( "+block+" ) ", "5 1  hipMalloc ( 0x7ffd, 4096 ) ", "6 1 hipMalloc: Returned hipSuccess : "+block,
			"7 0 hipFree: Returned hipSuccess : ",
		), "a?"},
		"ROCm 5.4": {deviceHIPAs("4277 : [tid:0x7f2accbfe6c0]", malloc, work, deviceLaunch("on_null", "<null>"), free), "a? on_null"},
	})
}

func TestDeviceWaitCoversOneGPU(t *testing.T) {
	wait, launch := deviceCall("hipDeviceSynchronize", "", ""), deviceLaunch("k", "0xa0")
	deviceCheck(t, map[string]deviceCase{
		"another GPU":       {deviceHIP(deviceSelect("1"), launch, deviceSelect("0"), wait), "k?"},
		"its own GPU":       {deviceHIP(deviceSelect("0"), deviceSelect("1"), launch, wait), "k"},
		"no GPU is named":   {deviceHIP(launch, wait), "k"},
		"one GPU is named":  {deviceHIP(launch, deviceCall("hipGetDevice", "0x7ffd", "3"), wait), "k"},
		"a change of GPU":   {deviceHIP(launch, deviceSelect("1"), wait), "k?"},
		"made on another":   {deviceHIP(deviceSelect("1"), deviceNonBlocking("0xa0"), deviceSelect("0"), launch, wait), "k?"},
		"a thread's stream": {deviceHIP(deviceSelect("1"), deviceLaunch("k", "0x2"), deviceSelect("0"), wait), "k?"},
		"a copy moves no stream": {deviceHIP(
			deviceSelect("1"), launch, deviceSelect("0"),
			deviceCall("hipMemcpyAsync", "0x9000, 0x1000, 64, hipMemcpyDeviceToDevice, stream:0xa0", ""), wait,
		), "k?"},
	})
}

func TestOpenWaitIsBehindTheWorkOfItsGPU(t *testing.T) {
	for _, wait := range []string{" hipDeviceSynchronize (  ) ", " hipStreamSynchronize ( stream:<null> ) "} {
		log := deviceHIP(deviceSelect("0"), deviceLaunch("on0", "<null>"), deviceSelect("1"), deviceLaunch("on1", "<null>"), wait)
		behind := model.Summarize(read(t, log)).Processes[0].OpenCalls[0].Behind
		if len(behind) != 1 || behind[0].Name != "on1" {
			t.Errorf("%s is behind %+v", wait, behind)
		}
	}
}

func TestCapturedLaunchesMakeNoKernel(t *testing.T) {
	silent := func(stream string) string { return deviceCall("hipLaunchKernel", deviceLaunchArgs+stream, "") }
	begin, end := deviceCall("hipStreamBeginCapture", "stream:0xa0, 0", ""), deviceCall("hipStreamEndCapture", "stream:0xa0, 0x7ffd", "")
	fork := deviceRecord("0xe0", "0xa0") + "\n" + deviceAwait("0xb0", "0xe0")
	deviceCheck(t, map[string]deviceCase{
		"a fork": {deviceHIP(begin, fork, silent("0xa0"), silent("0xb0"), end, deviceLaunch("real", "0xb0")), "real?"},
		"a fork of a fork": {deviceHIP(
			begin, fork, deviceRecord("0xe1", "0xb0"), deviceAwait("0xc0", "0xe1"), silent("0xc0"), end, deviceLaunch("real", "0xc0"),
		), "real?"},
		"a stream that stays out": {deviceHIP(begin, fork, deviceLaunch("real", "0xc0"), end), "real?"},
		"an event recorded anew": {deviceHIP(
			begin, fork, deviceRecord("0xe0", "0xc0"), deviceAwait("0xd0", "0xe0"), deviceLaunch("real", "0xd0"), end,
		), "real?"},
		"an event of an earlier capture": {deviceHIP(
			begin, fork, end, begin, deviceAwait("0xb0", "0xe0"), deviceLaunch("real", "0xb0"), end,
		), "real?"},
		"an end that fails": {deviceHIP(
			begin, fork, " hipStreamEndCapture ( stream:0xa0, 0x7ffd ) ", "hipStreamEndCapture: Returned hipErrorStreamCaptureUnjoined : ",
			deviceLaunch("real", "0xb0"),
		), "real?"},
	})
}

func TestFailedLaunchWithoutItsEnterMakesNoKernel(t *testing.T) {
	const named, failed = "ShaderName : _Z5tracePf", "hipLaunchKernel: Returned hipErrorIllegalState : "
	const kept = "trace(float*)?"
	for _, identity := range []string{"", "[pid:42 tid: 0x1a2b3]"} {
		deviceCheck(t, map[string]deviceCase{
			"failed":            {deviceHIPAs(identity, named, "AQL dispatch failed!", failed), ""},
			"another call":      {deviceHIPAs(identity, named, "hipMalloc: Returned hipErrorOutOfMemory : "), kept},
			"a later launch":    {deviceHIPAs(identity, named, "hipLaunchKernel: Returned hipSuccess : ", failed), kept},
			"a call in between": {deviceHIPAs(identity, named, deviceSelect("0"), failed), kept},
			"dispatched":        {deviceHIPAs(identity, named, devicePacket(1, 0, 0), failed), kept},
		})
	}
	calls := deviceSpans(read(t, deviceHIP(named, failed)), model.CategoryAPI)
	if len(calls) != 1 || calls[0].Kernel != "trace(float*)" {
		t.Errorf("the call should name its kernel: %+v", calls)
	}
}

// devicePacket is the dispatch packet at the index write of a ring that the GPU has read up to read.
func devicePacket(barrier, read, write int) string {
	return fmt.Sprintf("SWq=0x7f10, HWq=0x7f20, id=1, Dispatch Header = 0xb02 (type=2, barrier=%d, acquire=1, release=1), setup=3, "+
		"grid=[%d, 1, 1], workgroup=[256, 1, 1], private_seg_size=0, group_seg_size=0, kernel_obj=0x7f30, kernarg_address=0x7f40, "+
		"completion_signal=0x%x, correlation_id=0, rptr=%d, wptr=%d", barrier, 1024*(write+1), 0x5100+write, read, write)
}

func TestRuntimeKernelsThatCopyNothing(t *testing.T) {
	const helper = "ShaderName : __amd_rocclr_initHeap"
	trace := read(t, deviceHIP(
		deviceLaunch("hello", "<null>", helper, devicePacket(1, 0, 0), devicePacket(1, 0, 1)),
		" hipStreamWriteValue32 ( stream:0xa0, 0x9000, 1, 0 ) ", "ShaderName : __amd_rocclr_streamOpsWrite", "hipStreamWriteValue32: Returned hipSuccess : ",
	))
	var got []string
	for _, s := range deviceSpans(trace, model.CategoryKernel) {
		got = append(got, fmt.Sprintf("%s on %s [%s]", s.Name, s.Stream, s.Grid))
	}
	// The helper is dispatched first, so the first packet is its own.
	want := []string{"hello on default [2048, 1, 1]", "__amd_rocclr_initHeap on default [1024, 1, 1]", "__amd_rocclr_streamOpsWrite on 0xa0 []"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if copies := model.Summarize(trace).Copies; len(copies) > 0 {
		t.Errorf("copies: %+v", copies)
	}
	if kernel := deviceSpans(trace, model.CategoryAPI)[0].Kernel; kernel != "hello" {
		t.Errorf("the launch names %q", kernel)
	}
	dispatched := deviceLaunch("hello", "<null>", helper, devicePacket(1, 0, 0), devicePacket(1, 0, 1))
	deviceCheck(t, map[string]deviceCase{
		"the helper ends first": {deviceHIP(dispatched, deviceTimes(0)), "hello? __amd_rocclr_initHeap"},
		"the kernel ends last":  {deviceHIP(dispatched, deviceTimes(1)), "hello __amd_rocclr_initHeap"},
	})
}

// deviceTimes is the line that measures the packet at an index.
func deviceTimes(write int) string {
	return fmt.Sprintf("Signal = (0x%x), Translated start/end = 8120400040000 / 8120400045000, Elapsed = 5000 ns", 0x5100+write)
}

func TestKernelNamesWithTheHashOfTheirUnit(t *testing.T) {
	const smooth = "_ZN4grid6smoothILi128EEEvPdi"
	for suffix, want := range map[string]string{
		".intern.3fa90c11d2e47b05":    "void grid::smooth<128>(double*, int) [clone .intern.3fa90c11d2e47b05]",
		".intern.afa90c11d2e47b05.kd": "void grid::smooth<128>(double*, int) [clone .intern.afa90c11d2e47b05]",
		".static.9b":                  "void grid::smooth<128>(double*, int) [clone .static.9b]",
		".intern.3fa9Epoch":           smooth + ".intern.3fa9Epoch",
	} {
		if got := deviceKernels(t, deviceHIP(deviceLaunch(smooth+suffix, "<null>"))); got != want+"?" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
