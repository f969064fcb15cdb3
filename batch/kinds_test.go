package batch

import (
	"fmt"
	"strings"
	"testing"
)

const sevenZip = "7z\xbc\xaf\x27\x1c"

func describeKinds(result *Result) string {
	var b strings.Builder
	for _, kind := range result.Kinds() {
		fmt.Fprintln(&b, len(kind.Rows), kind.Text)
	}
	return b.String()
}

// faultIn returns the log of a process that launches one kernel and faults.
func faultIn(kernel string, pid int) string {
	log := hipLog(" hipLaunchKernel ( 0x10, {1,1,1}, {1,1,1}, 0x20, 0, stream:<null> ) ", "ShaderName : "+kernel, "hipLaunchKernel: Returned hipSuccess : ")
	return strings.ReplaceAll(log, "pid:700", fmt.Sprint("pid:", pid)) +
		fmt.Sprintf("Memory access fault by GPU node-2 (Agent handle: 0x5500d000) on address 0x7f0000%d000. Reason: Unknown.\n", pid)
}

func TestKinds(t *testing.T) {
	files := map[string]string{
		"in/v": damagedLog, "in/w": "PK\x03\x04", "in/x": openLog, "in/y": failedLog, "in/z": faultIn("scale<4>", 700),
		"in/notes": "text\n", "in/picture": "\x89PNG", "in/more.7z": sevenZip, "in/empty.json": `{"traceEvents":[`,
	}
	for i := range 5 {
		files[fmt.Sprint("in/a", i)], files[fmt.Sprint("in/b", i)] = fineLog, faultIn("scale<2>", 100+i)
	}
	enter(t, files)
	for range 2 { // the second time from the index
		equal(t, "kinds", describeKinds(run(t, config("out", "in"))), `1 faulted: Memory access fault; in flight, perhaps among earlier work: scale<4>; reason: Unknown
5 faulted: Memory access fault; in flight, perhaps among earlier work: scale<2>; reason: Unknown
1 ends after a failed call: hipMalloc returned hipErrorOutOfMemory
1 ends inside a call: hipDeviceSynchronize
1 the data ends early or is corrupt: zip: not a valid zip file
1 it is a trace with no whole event
1 it is a 7z archive, which has to be unpacked first
1 nothing wrong seen, but the log is damaged
5 nothing wrong seen
`)
	}
}

// A job's sentence names its culprit and not the kernel, which tells the kinds apart.
func TestKindOfJobIsItsCause(t *testing.T) {
	job := func(kernel string, culprit int) (log string) {
		for rank := range 3 {
			own := strings.ReplaceAll(fineLog, "pid:700", fmt.Sprint("pid:", 100+rank))
			if rank == culprit {
				own = faultIn(kernel, 100+rank)
			}
			for line := range strings.Lines(own) {
				log += fmt.Sprintf("[1,%d]<stderr>:%s", rank, line)
			}
		}
		return log
	}
	enter(t, map[string]string{"in/a": job("fill", 0), "in/b": job("fill", 2), "in/c": job("scale", 2), "in/d": faultIn("fill", 700)})
	equal(t, "kinds", describeKinds(run(t, config("out", "in"))),
		"1 faulted: Memory access fault; in flight, perhaps among earlier work: scale; reason: Unknown\n3 faulted: Memory access fault; in flight, perhaps among earlier work: fill; reason: Unknown\n")
}

// The sentences of each row are one kind, and no two rows are.
func TestGeneralize(t *testing.T) {
	const failed, hang = "ends with an error: ", "faulted: GPU hang; reason: "
	rowOf := map[string]int{}
	for i, alike := range [][]string{
		{"ends inside a call: hipMemcpy, behind k<1>; open for at least 7.1ms when the log ends", "ends inside a call: hipMemcpy, behind k<1>"},
		{"ends inside a call: hipMemcpy, behind k<2>"},
		{"ends inside a call: hipMemcpy2D"},
		{"ends inside a call: hipMemcpy2D; then: 4711 Segmentation fault", "ends inside a call: hipMemcpy2D; then: 98 Segmentation fault"},
		{"faulted: Queue abort; reason: Unknown (0x1016)"},
		{"faulted: Queue abort; reason: Unknown (0x100f)"},
		{"faulted: Queue abort with 3 kernels or copies in flight; reason: Unknown", "faulted: Queue abort with 12 kernels or copies in flight; reason: Unknown"},
		{"faulted: Queue abort in gemm_64; reason: page fault at 0x7f0000000000 (SDMA0 read)", "faulted: Queue abort in gemm_64; reason: page fault at 0x7f2a5318b000 (SDMA1 read)"},
		{"faulted: Queue abort in gemm_32; reason: page fault at 0x7f0000000000 (SDMA0 read)"},
		{hang + "Xid (PCI:0000:9b:00): 119, pid=2024380", hang + "Xid (PCI:0000:c1:00): 119, pid=77"},
		{hang + "Xid (PCI:0000:9b:00): 120, pid=2024380"},
		{hang + "ring comp_1.2.0 timeout, signaled seq=24613", hang + "ring comp_1.0.1 timeout, signaled seq=9"},
		{hang + "device 0000:c1:00.0 lost at ffff8881a2b3c000", hang + "device 0000:03:00.0 lost at 00007f0000001000"},
		{failed + "CUDA out of memory. Tried to allocate 2.63 GiB. GPU 2 has", failed + "CUDA out of memory. Tried to allocate 20.00 MiB (GPU 0; 15 GiB"},
		{failed + "cannot allocate 512 bytes", failed + "cannot allocate 1.5 GiB"},
		{failed + "JOB 19 ON node1 CANCELLED AT 2021-05-27T21:52:36", failed + "JOB 2044 ON gpu-a3f CANCELLED AT 2024-01-02T03:04:05"},
		{failed + "No such file: '/data/run-a/x.pt'", failed + "No such file: '/scratch/b/y.pt'"},
		{failed + "Exited with exit code 1"},
		{failed + "Exited with exit code 137"},
		{failed + "Native API returns: -5"},
		{failed + "Native API returns: -6"},
		{"rank 2 never joined all-reduce 3; 3 ranks wait for it", "ranks 0, 2 and 4-7 never joined all-reduce 78; 1 rank waits for them", "pid 45 on node1 never joined all-reduce 9"},
		{"rank 2 never joined broadcast 3; 3 ranks wait for it"},
	} {
		kind := generalize(alike[0])
		if other, taken := rowOf[kind]; taken {
			t.Errorf("rows %d and %d are both %q", other, i, kind)
		}
		rowOf[kind] = i
		for _, text := range alike[1:] {
			equal(t, "the kind of "+text, generalize(text), kind)
		}
	}
}
