// Package rocm says what ROCm's calls and operations do, by name, for all the
// formats that print them.
package rocm

import (
	"strings"
	"unicode"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Effect returns what a call does as far as its name tells, or nil if it never
// touches the device.
func Effect(name string) *timeline.Effect {
	name = strings.TrimSuffix(name, "_spt")
	e := &timeline.Effect{Stream: true}
	is := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	switch op, known := ops[name]; {
	case known:
		e.Op, e.Host = op, strings.Contains(name, "Host")
		e.Pooled = op == timeline.Allocate && strings.HasSuffix(name, "Async")
		e.Blocking = op == timeline.Free && !strings.HasSuffix(name, "Async")
	case is("hipGraph", "hipDrvGraph") && !is("hipGraphics"):
		e.Op = timeline.Build
	case is("hip") && strings.Contains(name, "Launch") && lex.HasAny(name, "Kernel", "ByPtr"):
		e.Op = timeline.Launch
	case is("hipMemset"):
		e.Op, e.Direction = timeline.Copy, model.DirectionFill
	case is("hipMemcpy", "hipDrvMemcpy"):
		e.Op, e.Direction = timeline.Copy, direction(name)
		// A copy that a struct describes may lie within one device, and then it does not wait.
		e.Blocking = !lex.HasAny(name, "Async", "Peer", "3D", "Param2D", "hipDrv") && e.Direction != model.DirectionDeviceToDevice
	case is("hsa_amd_memory_async_copy"):
		e.Op = timeline.Copy
	case is("__hip", "ihip", "hipGet", "hipSet", "hipPeek", "hipCtx") || lex.HasAny(name, "Get", "IsCapturing"):
		return nil
	case is("hsa") && !lex.HasAny(name, "memory_copy", "memory_fill", "signal_store"):
		return nil
	}
	return e
}

var ops = map[string]timeline.Op{
	"hipGraphLaunch":               timeline.Graph,
	"hipEventSynchronize":          timeline.WaitEvents,
	"hipEventQuery":                timeline.WaitEvents,
	"hipEventElapsedTime":          timeline.WaitEvents,
	"hipStreamSynchronize":         timeline.WaitQueue,
	"hipStreamQuery":               timeline.WaitQueue,
	"hipDeviceSynchronize":         timeline.WaitDevice,
	"hipEventRecord":               timeline.RecordEvent,
	"hipEventRecordWithFlags":      timeline.RecordEvent,
	"hipStreamWaitEvent":           timeline.QueueWaits,
	"hipStreamCreate":              timeline.MakeQueue,
	"hipStreamCreateWithFlags":     timeline.MakeQueue,
	"hipStreamCreateWithPriority":  timeline.MakeQueue,
	"hipExtStreamCreateWithCUMask": timeline.MakeQueue,
	"hipMalloc":                    timeline.Allocate,
	"hipMallocAsync":               timeline.Allocate,
	"hipMallocFromPoolAsync":       timeline.Allocate,
	"hipMallocManaged":             timeline.Allocate,
	"hipExtMallocWithFlags":        timeline.Allocate,
	"hipHostMalloc":                timeline.Allocate,
	"hipHostAlloc":                 timeline.Allocate,
	"hipMallocHost":                timeline.Allocate,
	"hipExtHostAlloc":              timeline.Allocate,
	"hipFree":                      timeline.Free,
	"hipFreeAsync":                 timeline.Free,
	"hipHostFree":                  timeline.Free,
	"hipFreeHost":                  timeline.Free,
	"hipSetDevice":                 timeline.SetDevice,
	"hipGetDevice":                 timeline.GetDevice,
	"hipStreamBeginCapture":        timeline.BeginCapture,
	"hipStreamBeginCaptureToGraph": timeline.BeginCapture,
	"hipStreamEndCapture":          timeline.EndCapture,
}

func direction(name string) model.Direction {
	switch {
	case lex.HasAny(name, "HtoD", "HtoA", "HostToDevice", "HOST_TO_DEVICE"):
		return model.DirectionHostToDevice
	case lex.HasAny(name, "DtoH", "AtoH", "DeviceToHost", "DEVICE_TO_HOST"):
		return model.DirectionDeviceToHost
	case lex.HasAny(name, "DtoD", "DtoA", "AtoD", "AtoA", "Peer", "DeviceToDevice", "DEVICE_TO_DEVICE"):
		return model.DirectionDeviceToDevice
	case lex.HasAny(name, "HostToHost", "HOST_TO_HOST"):
		return model.DirectionHostToHost
	case strings.HasPrefix(name, "Fill"):
		return model.DirectionFill
	}
	return model.DirectionUnknown
}

// SetCopyKind applies a hipMemcpyKind, printed by name or by number.
// A copy within one device returns without waiting.
func SetCopyKind(e *timeline.Effect, kind string) {
	switch kind {
	case "0", "hipMemcpyHostToHost":
		e.Direction = model.DirectionHostToHost
	case "1", "hipMemcpyHostToDevice":
		e.Direction = model.DirectionHostToDevice
	case "2", "hipMemcpyDeviceToHost":
		e.Direction = model.DirectionDeviceToHost
	case "3", "1024", "hipMemcpyDeviceToDevice", "hipMemcpyDeviceToDeviceNoCU":
		e.Direction, e.Blocking = model.DirectionDeviceToDevice, false
	}
}

// SetBlocks gives a launch its grid, if its call gave that in blocks. A trace counts work-items, as packets do.
func SetBlocks(e *timeline.Effect, blocks timeline.Dims) {
	if blocks[0] != 0 {
		e.Grid = timeline.Dims{blocks[0] * e.Workgroup[0], blocks[1] * e.Workgroup[1], blocks[2] * e.Workgroup[2]}
	}
}

// Stream returns the queue that a stream handle means.
func Stream(handle uint64) uint64 {
	switch handle {
	case 0, 1: // hipStreamLegacy is 1
		return timeline.DefaultQueue
	case 2:
		return timeline.ThreadQueue
	}
	return handle
}

// OwnKernel tells the runtime's own kernels by name. Those that do a copy or a fill are blits.
// The others are helpers, such as __amd_rocclr_initHeap and __amd_rocclr_streamOpsWait.
func OwnKernel(name string) (isBlit, isHelper bool) {
	job, own := strings.CutPrefix(name, "__amd_rocclr_")
	if !own {
		return false, false
	}
	isBlit = lex.HasAny(job, "copy", "Copy", "fill", "Fill")
	return isBlit, !isBlit
}

// An Operation is a kind of device work.
type Operation struct {
	Category  model.Category
	Direction model.Direction
	Generic   bool // the name is a kind, not a kernel's own
}

// OperationOf classifies the name of a command or an operation. Anything that
// is not a known kind is a kernel's name.
func OperationOf(name string) Operation {
	switch name {
	case "KernelExecution", "hcCommandKernel", "Task", "NativeKernel", "KERNEL_DISPATCH", "DISPATCH":
		return Operation{model.CategoryKernel, 0, true}
	case "Marker", "InternalMarker", "hcCommandMarker", "Barrier", "BARRIER", "StreamWait", "StreamWrite", "BatchMemOp",
		"MapBuffer", "MapImage", "UnmapMemObject", "MigrateMemObjects", "SvmMap", "SvmUnmap", "SvmFree", "SvmPrefetchAsync", "VirtualMap",
		"User", "AcquireGLObjects", "ReleaseGLObjects", "Unknown command kind":
		return Operation{model.CategoryBarrier, 0, true}
	case "Copy", "COPY", "FillBuffer", "FillImage", "SvmMemcpy", "SvmMemFill", "CopyImage", "ReadImage", "WriteImage", "CopyBufferToImage", "CopyImageToBuffer":
		return Operation{model.CategoryCopy, direction(name), true}
	}
	if lex.Name(name, 0) == len(name) && (strings.HasPrefix(name, "Copy") || strings.HasPrefix(name, "hcMemcpy") || !strings.ContainsFunc(name, unicode.IsLower)) {
		if d := direction(name); d != 0 && d != model.DirectionFill {
			return Operation{model.CategoryCopy, d, true}
		}
	}
	return Operation{Category: model.CategoryKernel}
}
