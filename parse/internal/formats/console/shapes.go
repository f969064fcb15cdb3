package console

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A role says what a line is to the report of a fault.
type role uint8

const (
	reportsFault role = iota // it is a whole report
	opensFault               // it is a report whose reason is on the next line
	givesReason              // it is that next line, and output anywhere else
	namesKernel              // it names a kernel, and is output unless a packet's dump follows
	dumpsPacket              // it begins the dump of the packet at which a queue stopped
	blamesKernel             // it names the kernel of the report that follows
)

// A shape is one kind of line.
type shape struct {
	// start is how the line begins. "#" stands for a number, in decimal or hexadecimal.
	start string
	role  role
	// read returns what the line says. rest is what follows start.
	read func(line, rest string) report
}

// A report is what a line says of a fault. What it does not say is zero.
type report struct {
	kind, reason string
	format.Fault
}

var shapes = [...]shape{
	// ROCr:
	//
	//	Memory access fault by GPU node-2 (Agent handle: 0x55d2e800) on address 0x7f4e00c01000. Reason: Unknown.
	{"Memory access fault by GPU node-", reportsFault, memoryFault},
	//	Memory critical error by agent node-0 (Agent handle: 0x55aa10c03f00) on address 0x7f0a1de3f000. Reason: Memory in use.
	{"Memory critical error by agent node-#", reportsFault, criticalError},
	//	HW Exception by GPU node-3 (Agent handle: 0x2a001e50) reason :GPU Hang
	{"HW Exception by GPU node-", reportsFault, hardwareException},
	//	Warning: Queue error - HSA_STATUS_ERROR_MEMORY_FAULT
	{"Warning: Queue error - HSA_STATUS_ERROR", reportsFault, queueError},
	{"Warning: Queue error: HSA_STATUS_ERROR", reportsFault, queueError},
	//	Queue at 0x7f51a0000000 inactivated due to async error:
	//		HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION:  The agent attempted to execute an illegal shader instruction.
	{"Queue at # inactivated due to async error:", opensFault, queueError},
	{"HSA_STATUS_ERROR", givesReason, queueError},

	// The HIP runtime, on stdout, before it logs that a queue aborts:
	//
	//	Kernel Name: _Z11lookup_rowsPfPKli
	//	VGPU=0x5581f00a2c10 SWq=0x7f61a02c0000, HWq=0x7f5e90400000, id=1
	{"Kernel Name: ", namesKernel, kernelName},
	{"VGPU=# SWq=#, HWq=", dumpsPacket, dumpedQueue},

	// Intel's compute runtime, in newer and older releases:
	//
	//	Segmentation fault from GPU at 0xff00ffffffa20000, ctx_id: 1 (CCS) type: 0 (NotPresent), level: 1 (PDE), access: 1 (Write), banned: 1, aborting.
	{"Segmentation fault from GPU at ", reportsFault, pageFault},
	//	FATAL: Unexpected page fault from GPU at 0xff00ffffffe00000, ctx_id: 1 (CCS) type: 0 (NotPresent), ...
	{"FATAL: Unexpected page fault from GPU at ", reportsFault, pageFault},

	// LLVM's offload runtime, which numbers the kernels if it has launched more than one:
	//
	//	Kernel 'omp target in main @ 31 (__omp_offloading_2f_1a2b3c_main_l31)'
	//	OFFLOAD ERROR: Memory access fault by GPU 4 (agent 0x6a10c20) at virtual address 0x7f12a0044000. Reasons: Unknown (0)
	{"Kernel 'omp target ", blamesKernel, targetRegion},
	{"OFFLOAD ERROR: Memory access fault by GPU #", reportsFault, memoryFault},
	{"OFFLOAD ERROR: memory access fault by GPU #", reportsFault, memoryFault},
	//	AMDGPU fatal error 1: Memory access fault by GPU 8 (agent 0x8d9f40) at virtual address (nil). Reasons: Page not present or supervisor privilege
	{"AMDGPU fatal error #: Memory access fault by GPU #", reportsFault, memoryFault},
	{"Memory access fault by GPU # (agent ", reportsFault, memoryFault},
	//	AMDGPU fatal error 1: Received error in queue 0x7f51a0000000: HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception.
	{"AMDGPU fatal error #: Received error in queue #", reportsFault, queueError},
}

// shapeOf returns the shape of the lines that have a form.
func shapeOf(form uint8) *shape { return &shapes[form-1] }

// alarms reports whether the line is a fault by itself.
func (sh *shape) alarms() bool { return sh.role == reportsFault || sh.role == opensFault }

// match returns the length of the shape's start in s, or 0 if s starts otherwise.
func (sh *shape) match(s string) int {
	at := 0
	for i := range len(sh.start) {
		switch c := sh.start[i]; {
		case at == len(s):
			return 0
		case c == '#' && lex.IsDigit(s[at]):
			at = lex.Name(s, at)
		case c == s[at] && c != '#':
			at++
		default:
			return 0
		}
	}
	return at
}

func memoryFault(line, rest string) report {
	rep := report{kind: format.MemoryFault}
	rep.Memory = rocm.FaultAddress(lex.After(rest, " address "))
	if strings.Contains(line, " by GPU node-") { // ROCr's own wording, and not the offload runtime's
		rep.reason, rep.Advice = reasonAfter(rest, "Reason: "), rocm.FindKernel
	} else {
		rep.reason = reasonAfter(rest, "Reasons: ")
	}
	return rep
}

func criticalError(_, rest string) report {
	rep := report{kind: "Memory critical error", reason: reasonAfter(rest, "Reason: ")}
	rep.Memory = rocm.FaultAddress(lex.After(rest, " address "))
	rep.FromHost = true
	return rep
}

func hardwareException(_, rest string) report {
	rep := report{kind: format.HardwareException, reason: reasonAfter(rest, "reason :")}
	rep.Advice = rocm.FindKernel
	return rep
}

func queueError(line, _ string) report {
	rep := report{kind: format.QueueAbort, reason: rocm.StatusIn(line)}
	if rep.reason == "HSA_STATUS_ERROR_MEMORY_FAULT" {
		rep.kind = format.MemoryFault
	}
	return rep
}

func pageFault(_, rest string) report {
	rep := report{kind: format.MemoryFault}
	rep.Memory = rocm.FaultAddress(rest)
	cause, access := bracketAfter(rest, " type: "), bracketAfter(rest, " access: ")
	if cause != "" && access != "" {
		rep.reason = cause + " (" + access + ")"
	}
	return rep
}

func kernelName(_, rest string) report {
	return report{Fault: format.Fault{Kernel: symbol.Kernel(rest)}}
}

func dumpedQueue(_, rest string) report {
	return report{Fault: format.Fault{Queue: format.Key(lex.Pointer(rest))}}
}

func targetRegion(line, _ string) report {
	return report{Fault: format.Fault{Kernel: lex.Between(line, "'", '\'')}}
}

// reasonAfter returns the sentence that follows key, without its full stop.
func reasonAfter(s, key string) string { return lex.Trim(lex.Between(s, key, '.')) }

// bracketAfter returns "Write" for the key " access: " in "..., access: 1 (Write), ...".
func bracketAfter(s, key string) string {
	word, _, closed := strings.Cut(lex.After(lex.After(s, key), "("), ")")
	if !closed {
		return ""
	}
	return word
}
