package console

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// These read the reports that GPU runtimes print when a GPU faults.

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
