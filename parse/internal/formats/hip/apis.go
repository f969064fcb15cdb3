package hip

import (
	"cmp"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
)

// An api is what a function's name tells of it. It is shared, and never changes.
type api struct {
	name       string
	callees    []string
	effect     *format.Effect // nil if it leaves the device alone
	parameters string
	pairing    format.Pairing
	flags      format.Flags
	perThread  bool // its null stream is the thread's own
}

var apis = symbol.NewMemo(newAPI)

func newAPI(name string) *api {
	base, perThread := strings.CutSuffix(name, "_spt")
	a := &api{name: name, callees: callees[base], parameters: parameters[base], flags: enterFlags(base), perThread: perThread}
	if base == "hipGetLastError" || base == "hipExtGetLastError" {
		a.pairing = format.EnterOnly
	}
	if e := rocm.Effect(base); e != nil {
		a.adopt(e, base)
	}
	return a
}

// enterFlags returns the flags for the Enter of a function, but for those that follow from its effect.
func enterFlags(base string) (flags format.Flags) {
	switch base {
	case "hipModuleGetFunction", "hipModuleGetGlobal", "hipGetProcAddress":
		flags |= format.Probe
	case "hipModuleLaunchKernel", "hipExtModuleLaunchKernel":
		flags |= format.Quiet // during a capture they leave without a return line
	}
	if strings.HasSuffix(base, "Async") {
		flags |= format.Quiet
	}
	if strings.HasPrefix(base, "ihip") {
		flags |= format.Inner | format.Quiet // ihipModuleLaunchKernel prints a return only if it fails
	}
	return flags
}

// adopt completes the effect that the function's name implies, and keeps it unless it says nothing.
func (a *api) adopt(e *format.Effect, base string) {
	switch e.Op {
	case format.Other:
		if a.parameters == "" {
			return
		}
	case format.Allocate:
		a.parameters = cmp.Or(a.parameters, "-n")
		a.flags |= format.Probe
	case format.Free:
		a.parameters = cmp.Or(a.parameters, "t")
	case format.Copy:
		takesStream := strings.Contains(base, "Async") || strings.Contains(a.parameters, "q")
		if !takesStream {
			e.Queue = a.queueOf(0)
		}
	case format.MakeQueue:
		e.Joins = base == "hipStreamCreate" || base == "hipExtStreamCreateWithCUMask"
	}
	a.effect = e
}

// queueOf returns the queue that a stream handle means to this function.
func (a *api) queueOf(stream uint64) uint64 {
	queue := rocm.Stream(stream)
	if queue == format.DefaultQueue && a.perThread {
		return format.ThreadQueue
	}
	return queue
}

// submits reports whether the function launches a kernel or a copy.
func (a *api) submits() bool {
	return a.effect != nil && (a.effect.Op == format.Launch || a.effect.Op == format.Copy)
}
