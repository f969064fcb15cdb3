package loggen

import (
	"fmt"
	"math/rand/v2"
)

// A Kineto is a generated trace of PyTorch's profiler, and what is known of it.
type Kineto struct {
	Text []byte
	// Steps is how many frames, operators, calls and kernels it has of each.
	Steps int
	// KernelTime is the total length of its kernels, in nanoseconds.
	KernelTime int64
}

// KinetoBase is the base of the times of a generated trace. It is written after the events, as it was in 2024.
const KinetoBase = 1711964646000000000

// NewKineto returns a trace of about size bytes, laid out as the profiler does it: all operators,
// then all frames, and then each call with its kernel. So the file is in no order of time.
func NewKineto(seed uint64, size int) Kineto {
	const stepSize, stepTime, start = 1640, 50_000, 4458676522690655 // bytes, and nanoseconds
	random := rand.New(rand.NewPCG(seed, 0))
	k := Kineto{Steps: max(size/stepSize, 1)}
	var operators, frames, device []byte
	for i := range int64(k.Steps) {
		at, kind := start+i*stepTime+random.Int64N(1000), random.IntN(40)
		length := 1000 + random.Int64N(60_000) // some overlap the next
		k.KernelTime += length
		operators = appendSlice(operators, "cpu_op", fmt.Sprintf("aten::op%d", kind), kinetoThread, at+1000, 30_000+random.Int64N(1000),
			fmt.Sprintf(kinetoOperatorArgs, i+1, i/3, 64*kind, 64*kind, i))
		frames = appendSlice(frames, "python_function", fmt.Sprintf("torch/nn/modules/module.py(%d): forward", 100+kind), kinetoThread, at, 40_000,
			fmt.Sprintf(`"Python parent id": %d, "Python id": %d, "Ev Idx": %d`, i, i+1, i))
		launch, begin := at+5000+random.Int64N(1000), at+20_000+random.Int64N(1000)
		device = appendSlice(device, "kernel", fmt.Sprintf(kinetoKernel, kind), kinetoStream, begin, length,
			fmt.Sprintf(kinetoKernelArgs, i+1, i+1, 16+kind, float64(kind)/7, 1+kind*kind))
		device = fmt.Appendf(device, kinetoFlow, "f", i+1, kinetoStream, microseconds(begin), `, "bp": "e"`)
		device = appendSlice(device, "cuda_runtime", "cudaLaunchKernel", kinetoThread, launch, 4000+random.Int64N(4000),
			fmt.Sprintf(`"External id": %d, "cbid": 211, "correlation": %d`, i+1, i+1))
		device = fmt.Appendf(device, kinetoFlow, "s", i+1, kinetoThread, microseconds(launch), "")
	}
	k.Text = fmt.Appendf(nil, kinetoDocument, operators, frames, device, KinetoBase)
	return k
}

const (
	kinetoThread = `"pid": 4100, "tid": 4100`
	kinetoStream = `"pid": 0, "tid": 7`
	kinetoKernel = "void at::native::vectorized_elementwise_kernel<4, at::native::Functor%d<float>, at::detail::Array<char*, 2> >(int, float)"

	kinetoOperatorArgs = `"External id": %d,"Record function id": 0, "Sequence number": %d, "Input type": ["float", "Scalar"], ` +
		`"Input Dims": [[32, %d], []], "Input Strides": [[%d, 1], []], "Ev Idx": %d`
	kinetoKernelArgs = `"External id": %d, "queued": 0, "device": 0, "context": 1,
      "stream": 7, "correlation": %d, "registers per thread": %d, "shared memory": 0,
      "blocks per SM": %f, "grid": [%d, 1, 1], "block": [128, 1, 1], "est. achieved occupancy %%": 75`
	kinetoFlow = `
  {
    "ph": "%s", "id": %d, %s, "ts": %s,
    "cat": "ac2g", "name": "ac2g"%s
  },`
	kinetoDocument = `
{
  "schemaVersion": 1,
  "deviceProperties": [{"id": 0, "name": "Generated GPU"}],
  "distributedInfo": {"backend": "nccl", "rank": 3, "world_size": 4},
  "traceEvents": [%s%s%s
  {
    "name": "thread_name", "ph": "M", "ts": 0, "pid": 4100, "tid": 4100,
    "args": {"name": "thread 4100 (python)"}
  }
  ],
  "traceName": "trace.json",
  "baseTimeNanoseconds": %d
}`
)

func microseconds(ns int64) string { return fmt.Sprintf("%d.%03d", ns/1000, ns%1000) }

func appendSlice(b []byte, category, name, place string, start, length int64, args string) []byte {
	return fmt.Appendf(b, `
  {
    "ph": "X", "cat": "%s", "name": "%s", %s,
    "ts": %s, "dur": %s,
    "args": {
      %s
    }
  },`, category, name, place, microseconds(start), microseconds(length), args)
}
