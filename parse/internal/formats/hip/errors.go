package hip

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// faults maps the words of an error message to the kind of fault it reports.
var faults = [...]struct{ words, kind string }{
	// Memory Fault Error [host: h1, GPU index: 0, faulting addr: 0x7f4e00c01000, kernel: scale(float*)]
	{"Memory Fault Error", timeline.MemoryFault},
	{"Memory access fault", timeline.MemoryFault},
	// HW Exception Error
	{"HW Exception", timeline.HardwareException},
	// Callback: Queue 0x7f51a0000000 aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL ... code: 0x1016 [host: h1, GPU index: 0, kernel: scale(float*)]
	{"borting with error", timeline.QueueAbort},
	{"Callback: Queue ", timeline.QueueAbort}, // what is left of it in a cut line
	// Device::callbackQueue aborting with status: 0x100f
	{"aborting with status", timeline.QueueAbort},
}

// fault reports whether the error message r is a GPU fault, and passes it on if so.
func (d *decoder) fault(r *timeline.Record, whole bool) bool {
	for _, known := range faults {
		if !strings.Contains(r.Text, known.words) {
			continue
		}
		f := timeline.Fault{Kind: known.kind}
		if whole {
			d.readFault(&f, r.Text)
		}
		d.t.Fault(r, &f)
		return true
	}
	return false
}

func (d *decoder) readFault(f *timeline.Fault, text string) {
	text, kernel, _ := strings.Cut(text, "kernel: ")
	kernel, closed := strings.CutSuffix(kernel, "]")
	if closed && !isPlaceholder(kernel) {
		f.Kernel = d.kernels.Name(kernel)
	}
	f.SetAddress(lex.After(text, "faulting addr: "))
	f.SetAddress(lex.After(text, " on address "))
	f.Queue = lex.Pointer(lex.After(text, "Queue "))
	f.Reason = reasonOf(text)
	if strings.HasPrefix(f.Reason, "HSA_STATUS_ERROR_MEMORY_FAULT") {
		f.Kind = timeline.MemoryFault
	}
}

// isPlaceholder reports whether the runtime wrote name for want of a kernel's.
func isPlaceholder(name string) bool {
	return slices.Contains([]string{"", "unknown", "n/a", "null", "none"}, strings.ToLower(strings.Trim(name, "<>() ")))
}

// reasonOf returns the name of a fault's error and its number, as far as text has them.
func reasonOf(text string) string {
	code := lex.After(text, "ode: ") // "code" or "Code"
	if code == "" {
		code = lex.After(text, "with status: ")
	}
	code = code[:lex.Name(code, 0)]
	switch status := rocm.StatusIn(text); {
	case status != "" && code != "":
		return status + " (" + code + ")"
	case status != "":
		return status
	case code != "":
		return "status " + code
	}
	return lex.Between(text, "Reason: ", '.')
}

// harmless holds the words of error messages that healthy programs cause.
var harmless = []string{
	"Cannot find the function",   // Tensile asks each of its modules for a kernel
	"Unknown Event Type",         // the HSA runtime shuts down
	"Cannot get amd_mem_obj for", // a program asks about plain host memory
	"_SVM_SUPPORTED query failed", "_SVM_ACCESSIBLE_BY_DEFAULT query failed", "_SVM_DIRECT_HOST_ACCESS query failed",
	"_VIRTUAL_MEM_API_SUPPORTED query failed", // an older driver lacks a feature
}

// fatal holds the words of error messages after which a program cannot run its kernels.
var fatal = []string{
	// There is no device to use.
	"Unsupported HSA device", "hsa_init failed", "Couldn't create blit kernels", "Could not create BlitManager",
	"hsa_queue_create failed",
	// The program has no code for the device.
	"hipErrorNoBinaryForGpu", "Cannot find CO in the bundle", "Missing CO for these ISAs", "No compatible code objects found",
	// Work could not be submitted.
	"AQL dispatch failed", "Barrier packet submission failed", "hostcall not supported",
}

// rate says how grave the message r of level 0 or 1 is. prefix is the rest of its line.
func rate(r *timeline.Record, prefix string, level byte) {
	fromCompiler := lex.HasAny(prefix, "program.cpp", "hiprtc", "comgr", "Comgr")
	compileError := fromCompiler && lex.HasAny(r.Text, "error: ", "Error: ", "error generated", "errors generated")
	switch {
	case level == '0' || compileError || lex.HasAny(r.Text, fatal...):
		r.Category = model.CategoryError
	case fromCompiler && strings.Contains(r.Text, "warning: ") || lex.HasAny(r.Text, harmless...):
		r.Status = model.StatusNegative
	}
}
