package parse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/internal/deletion"
	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

func lostUR(names ...string) (log string) {
	for _, name := range names {
		name, isLost := strings.CutSuffix(name, "!")
		log += "   ---> " + name + "\n"
		if !isLost {
			log += "   <--- " + name + "(.hQueue = 0x31) -> UR_RESULT_SUCCESS;\n"
		}
	}
	return log
}

func TestALostReturnIsNoHangButAHangIs(t *testing.T) {
	const (
		blockingCopy = " hipMemcpy ( 0x7e0000, 0x7f0000, 64, hipMemcpyDeviceToHost ) "
		copied       = blockingCopy + "\nhipMemcpy: Returned hipSuccess : "
		launch       = " hipLaunchKernel ( 0x401000, {1,1,1}, {64,1,1}, 0x7ffc0000, 0, stream:<null> ) "
	)
	setDevice, poll := whoseCall("hipSetDevice", "0", ""), whoseCall("hipEventQuery", "event:0x50", "")
	times := func(n int, text string) string { return strings.Join(slices.Repeat([]string{text}, n), "\n") }
	noIDs := func(texts ...string) string { return whoseLines("", 0, texts...) }
	onThread := func(tid uint64, at int64, texts ...string) string { return whoseLines(whoseIDs(7, tid), at, texts...) }
	steps := times(20, copied+"\n"+setDevice)
	urSteps := lostUR(slices.Repeat([]string{"urEnqueueUSMMemcpy", "urQueueFinish"}, 10)...)
	tests := map[string]struct{ log, want string }{
		"a call that cannot block":     {noIDs(" hipSetDevice ( 0 ) ", setDevice), "fine"},
		"the same in UR":               {lostUR("urEventRelease!", "urEventRetain", "urEventRelease"), "fine"},
		"the last of a thread":         {onThread(1, 0, " hipSetDevice ( 0 ) ") + onThread(2, 5, setDevice), "fine"},
		"a launch, then a wait":        {noIDs(launch, whoseWait, whoseWaited), "fine"},
		"a copy, then more":            {noIDs(steps, blockingCopy, copied), "fine"},
		"a copy, then the usual":       {noIDs(steps, blockingCopy, setDevice), "fine"},
		"a build, then a good end":     {lostUR("urProgramBuild!", "urAdapterRelease"), "fine"},
		"a wait":                       {noIDs(steps, whoseWait, steps, whoseWait, whoseWaited), "in hipDeviceSynchronize"},
		"the last call":                {noIDs(steps, " hipSetDevice ( 0 ) "), "in hipSetDevice"},
		"a copy beside a watchdog":     {noIDs(steps, copied, poll, blockingCopy, times(30, poll)), "in hipMemcpy"},
		"a launch beside a watchdog":   {noIDs(steps, launch, times(30, poll)), "in hipLaunchKernel"},
		"a copy beside another thread": {onThread(1, 0, steps, blockingCopy) + onThread(2, 500, steps), "in hipMemcpy"},
		"a copy beside another rank":   {noIDs(whoseStart, whoseStart, steps, blockingCopy, steps), "in hipMemcpy"},
		"a copy, then a rerun":         {urSteps + lostUR("urEnqueueUSMMemcpy!", "urAdapterGet") + urSteps + lostUR("urAdapterRelease"), "in urEnqueueUSMMemcpy"},
	}
	for name, test := range tests {
		trace := read(t, []byte(test.log))
		if got := whoseEnds(trace)[0]; !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCallsAfterALostReturnKeepTheirLengths(t *testing.T) {
	log := whoseLines("", 0, " hipSetDevice ( 0 ) ")
	for i := range int64(10) {
		log += whoseLines("", 10+i*5000, whoseCall("hipSetDevice", "0", ""))
	}
	summary := model.Summarize(read(t, []byte(log)))
	if got := summary.Statistics[0]; got.Count != 11 || got.Measured != 9 || got.Total != 9000 {
		t.Errorf("got %+v, want 9 of 11 measured, at 1 us each", got)
	}
	if len(summary.Damage) != 1 || summary.Damage[0].Kind != model.DamageLostExit || summary.Damage[0].Count != 1 {
		t.Errorf("got %+v, want one lost return", summary.Damage)
	}
}

func TestALastLineCutAnywhereIsNoFailure(t *testing.T) {
	for _, log := range []string{
		">>>> clReleaseMemObject: [ ref count = 1 ] mem = 0x25cb2a88\n<<<< clReleaseMemObject: [ ref count = 0 ] -> CL_SUCCESS",
		">>>> clGetDeviceIDs: platform = 0x25cb2a88\n<<<< clGetDeviceIDs -> CL_DEVICE_NOT_FOUND",
		">>>> [918955] zeEventQueryStatus: hEvent = 0x7f31\n<<<< [923001] zeEventQueryStatus [2444 ns] -> ZE_RESULT_NOT_READY(0x1)",
		lostUR("urQueueFinish"),
		"---> piQueueFinish(\n\t<unknown> : 0x148609d8\n) ---> \tpi_result : PI_SUCCESS",
		whoseLines("", 0, " hipEventQuery ( event:0x50 ) ", "hipEventQuery: Returned hipErrorNotReady : "),
	} {
		log = strings.TrimSpace(log)
		for end := strings.LastIndexByte(log, '\n') + 1; end <= len(log); end++ {
			if failure := model.Summarize(read(t, []byte(log[:end]))).Processes[0].LastFailure; failure != nil {
				t.Errorf("%q fails with %q", log[:end], failure.Result)
			}
		}
	}
}

func TestNoKernelIsNamedAfterOutput(t *testing.T) {
	kernelOf := func(name string) string {
		return tracetest.Select(read(t, []byte(whoseLines("", 0, whoseLaunch(name)))), model.CategoryKernel, "")[0].Name
	}
	for _, name := range []string{"triton_poi_fused_add_0", "Cijk_Ailk.1", "ns::fill", "k(float*)", "void (anonymous namespace)::k<4, a::b<c> >(int, char*)"} {
		if got := kernelOf(name); got != name {
			t.Errorf("%q is read as %q", name, got)
		}
		for _, output := range []string{"Epoch 1 done", "loss=0.25", "step 3 (of 10)", "[INFO] saved"} {
			if got := kernelOf(name + output); strings.Contains(got, output[:4]) {
				t.Errorf("%q is taken for a kernel", got)
			}
		}
	}
}

// A fault of each of two processes, written in pieces of 128 bytes that take turns.
func TestATornAlarmIsStillAnAlarm(t *testing.T) {
	abort := func(pid, padding int) string {
		return fmt.Sprintf(":0:rocdevice.cpp%*s:3020: 78415304260 us: %s Callback: Queue 0x7b5b57d00000 aborting with error : "+
			"HSA_STATUS_ERROR_INVALID_ISA: The instruction set architecture is invalid. code: 0x100f\n", padding, "", whoseIDs(pid, 0x7b5b6d6006c0))
	}
	for padding := range 24 {
		a, b := abort(110651, padding), abort(111051, padding)
		log := whoseLines(whoseIDs(110651, 0x7f00), 70_415*whoseSecond, whoseLaunch("k")) + a[:128] + b[:128] + b[128:] + a[128:]
		if got := model.Summarize(read(t, []byte(log))).MostUrgent(); got.Verdict != model.VerdictFaulted {
			t.Errorf("with %d spaces: %s", padding, got.Text)
		}
	}
}

func lostCheck(t *testing.T, log []byte, trials int) {
	t.Helper()
	const mostPercent = 2
	score, err := deletion.Measure(t.Context(), log, 7, trials)
	if err != nil {
		t.Fatal(err)
	}
	if score.Percent() >= mostPercent || score.Hangs && len(score.Wrong) > 0 {
		t.Errorf("%.1f%% of the trials are wrong: %q", score.Percent(), score.Wrong)
	}
}

func TestDeletedLinesMakeNoHang(t *testing.T) {
	lostCheck(t, loggen.Generate(loggen.Config{Format: loggen.UR, Seed: 4, Calls: 200}).Text, 100)
}

func TestRealDeletedLinesMakeNoHangAndHideNone(t *testing.T) {
	for _, name := range deletion.Logs {
		t.Run(filepath.Base(name), func(t *testing.T) {
			log, err := os.ReadFile(tracetest.RealLogs(t, name)[0])
			if err != nil {
				t.Fatal(err)
			}
			lostCheck(t, log, 200)
		})
	}
}
