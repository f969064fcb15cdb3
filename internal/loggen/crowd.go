package loggen

import "fmt"

// appendCrowd appends the lines of the ith process or stream of a shape that has very many.
func appendCrowd(text []byte, shape Shape, i int) []byte {
	const second = 1_000_000
	label, pid, thread, stamp := "", 4711, 0x7f0000001000, 43_557_940_000+10*i
	line := func(message string) {
		stamp++
		text = fmt.Appendf(text, "%s:3:hip_memory.cpp           :566 : %d us: [pid:%d tid: %#x] %s\n", label, stamp, pid, thread, message)
	}
	stream := "<null>"
	switch shape {
	case ManyRanks:
		label = fmt.Sprintf("[1,%d]<stderr>:", i)
	case ManyReruns:
		stamp += 60 * second * i
	case ManyContainers:
		pid, thread = 1, thread+i<<20
	case ManyStreams:
		stream = fmt.Sprintf("%#x", 0x550000+16*i)
	default:
		pid = 10_000 + i
	}
	if shape != ManyStreams {
		line("Initializing HSA stack.")
	}
	line(" hipLaunchKernel ( 0x401000, {1,1,1}, {64,1,1}, 0x7ffc0000, 0, stream:" + stream + " ) ")
	line("ShaderName : k")
	line("hipLaunchKernel: Returned hipSuccess : ")
	line(" hipMemcpy ( 0x7e0000, 0x7f0000, 64, hipMemcpyDeviceToHost ) ")
	if shape == ManyFaults {
		return fmt.Appendf(text, "Memory access fault by GPU node-2 (Agent handle: 0x55d2e800) on address %#x. Reason: Unknown.\n", 0x7f4e00000000+i<<12)
	}
	line("hipMemcpy: Returned hipSuccess : ")
	return text
}
