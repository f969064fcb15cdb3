package loggen

import "fmt"

// A Shape is a kind of log that makes simple algorithms slow or greedy.
type Shape string

// The shapes.
const (
	ManyThreads    Shape = "a thousand threads"
	ManyNames      Shape = "distinct names"
	NeverReturns   Shape = "calls that never return"
	Overlapping    Shape = "overlapping kernels"
	DeepNesting    Shape = "nested calls"
	MuchOutput     Shape = "every other line program output"
	ManyPIDs       Shape = "a pid for each call"
	ManyRanks      Shape = "a rank for each call"
	ManyReruns     Shape = "a rerun for each call"
	ManyContainers Shape = "containers that are all pid 1"
	ManyFaults     Shape = "processes that each fault"
	ManyStreams    Shape = "a stream for each launch"
)

// Shapes lists them all.
var Shapes = []Shape{
	ManyThreads, ManyNames, NeverReturns, Overlapping, DeepNesting, MuchOutput,
	ManyPIDs, ManyRanks, ManyReruns, ManyContainers, ManyFaults, ManyStreams,
}

// Awkward returns a log of n events in the given shape.
func Awkward(shape Shape, n int) (text []byte) {
	const start = 43_557_940_000
	hip := func(stamp, thread int, message string) {
		text = fmt.Appendf(text, ":3:hip_memory.cpp           :566 : %d us: [pid:4711  tid: %#x] %s\n", start+stamp, 0x7f0000000000+thread<<12, message)
	}
	for i := range n {
		at := int64(start)*1000 + int64(i)*1000
		switch shape {
		case ManyThreads:
			hip(2*i, i%1000, fmt.Sprintf(" hipSetDevice ( %d ) ", i%8))
			hip(2*i+1, (i+500)%1000, "hipSetDevice: Returned hipSuccess : ")
		case ManyNames:
			text = fmt.Appendf(text, "%d:%d 0:0 kernel_%d_%x(float*, int):%d:4711\n", at, at+900, i, i*2654435761%(1<<32), i+1)
		case NeverReturns:
			hip(i, i%100, fmt.Sprintf(" hipStreamSynchronize ( stream:%#x ) ", 0x550000001000+i%64*16))
		case Overlapping:
			text = fmt.Appendf(text, "%d:%d 0:0 KernelExecution:%d:4711\n", at, at+int64(n)*1000, i+1)
		case MuchOutput:
			if i%2 == 0 {
				hip(i, 0, fmt.Sprintf("Allocate hsa host memory %#x, size 0x0", 0x7e0000000000+i<<12))
			} else {
				text = fmt.Appendf(text, "[INFO] step %d: loss=%.4f, %d samples a second\n", i, 1/float64(i), i*7919%100000)
			}
		case DeepNesting:
			text = fmt.Appendf(text, "%d 4711:4711 1:0:\"level %d\"\n", at, i%1000)
		default:
			text = appendCrowd(text, shape, i)
		}
	}
	return text
}
