// Package sycl reads the traces of Intel's oneAPI stack: the SYCL runtime's PI
// and UR layers, their Level Zero adapter, the Level Zero loader, and the call
// logs of Level Zero and OpenCL tracers.
package sycl

import (
	"math"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

var advice = model.Advice{
	Times: "unitrace --call-logging --device-timeline --pid --tid",
	Cause: "SYCL_UR_TRACE=2 with a queue.wait() after each submission",
}

// PI, UR, Level Zero and OpenCL name their calls and parameters alike enough
// for one table. The first rule whose word is in a call's name applies.
var rules = []struct {
	words  string // alternatives
	effect timeline.Effect
}{
	{"CommandBufferEnqueue EnqueueCommandBuffer EnqueueGraph QueueAppendGraph", timeline.Effect{Op: timeline.Graph}},
	// These hold the words of later rules, but do not do what those say.
	{"CommandBuffer clCommand HostPipe Timestamp VirtualMem HostAllocRegister HostAllocUnregister ContextMemcpy AdapterGetInfo AdapterGetLastError", timeline.Effect{}},
	{"QueueBeginGraphCapture QueueBeginCaptureIntoGraph", timeline.Effect{Op: timeline.BeginCapture}},
	{"QueueEndGraphCapture", timeline.Effect{Op: timeline.EndCapture}},
	{"KernelLaunch EnqueueNDRangeKernel EnqueueTask AppendLaunch", timeline.Effect{Op: timeline.Launch}},
	{"USMFill USMEnqueueFill BufferFill ImageFill EnqueueFill MemFill MemoryFill Memset", timeline.Effect{Op: timeline.Copy, Direction: model.DirectionFill}},
	{"BufferRead ImageRead EnqueueRead VariableRead", timeline.Effect{Op: timeline.Copy, Direction: model.DirectionDeviceToHost}},
	{"BufferWrite ImageWrite EnqueueWrite VariableWrite", timeline.Effect{Op: timeline.Copy, Direction: model.DirectionHostToDevice}},
	{"Memcpy AppendMemoryCopy ImageCopyToMemory ImageCopyFromMemory BindlessImagesImageCopy piextMemImageCopy", timeline.Effect{Op: timeline.Copy}},
	{"BufferCopy ImageCopy EnqueueCopy", timeline.Effect{Op: timeline.Copy, Direction: model.DirectionDeviceToDevice}},
	{"EnqueueEventsWait EnqueueBarrier EnqueueMarker AppendBarrier", timeline.Effect{Op: timeline.Barrier}},
	{"BufferMap EnqueueMap", timeline.Effect{Op: timeline.Barrier, Name: "Map"}},
	{"MemUnmap EnqueueUnmap", timeline.Effect{Op: timeline.Barrier, Name: "Unmap"}},
	{"USMPrefetch USMEnqueuePrefetch", timeline.Effect{Op: timeline.Barrier, Name: "Prefetch"}},
	{"AppendSignalEvent AppendWaitOnEvents", timeline.Effect{Op: timeline.Barrier, Name: "Event"}},
	{"piEventsWait urEventWait clWaitForEvents EventHostSynchronize EventQueryStatus FenceHostSynchronize urEventGetInfo", timeline.Effect{Op: timeline.WaitEvents}},
	{"QueueFinish clFinish QueueSynchronize ListHostSynchronize", timeline.Effect{Op: timeline.WaitQueue}},
	{"DeviceWait DeviceSynchronize", timeline.Effect{Op: timeline.WaitDevice}},
	{"ExecuteCommandLists ImmediateAppendCommandLists", timeline.Effect{Op: timeline.Execute}},
	{"WithNative", timeline.Effect{}},
	{"KernelCreate clCreateKernel", timeline.Effect{Op: timeline.MakeKernel}},
	{"QueueCreate CreateCommandQueue CommandListCreateImmediate", timeline.Effect{Op: timeline.MakeQueue}},
	{"CommandListCreate", timeline.Effect{Op: timeline.MakeList}},
	{"CommandListReset CommandListDestroy", timeline.Effect{Op: timeline.ResetList}},
	{"USMHostAlloc MemAllocHost HostMemAlloc", timeline.Effect{Op: timeline.Allocate, Host: true}},
	{"USMDeviceAlloc USMSharedAlloc MemAllocDevice MemAllocShared DeviceMemAlloc SharedMemAlloc", timeline.Effect{Op: timeline.Allocate}},
	{"USMFree MemFree MemBlockingFree", timeline.Effect{Op: timeline.Free}},
	{"piPlatformsGet urAdapterGet zeInit clGetPlatformIDs", timeline.Effect{Op: timeline.Start}},
}

func effectByName(name string) *timeline.Effect {
	for i := range rules {
		if rule := &rules[i]; lex.HasAny(name, strings.Fields(rule.words)...) {
			if rule.effect.Op == timeline.Other {
				return nil
			}
			return &rule.effect
		}
	}
	return nil
}

// calls is what all of this package's decoders use.
type calls struct {
	t       *timeline.Timeline
	effects symbol.Cache[*timeline.Effect]
	kernels symbol.Kernels
	effect  timeline.Effect
	record  timeline.Record
}

func (*calls) Flush(bool) {}

// start returns the scratch record, holding only its layer and the source of l.
func (d *calls) start(l *lines.Line, layer timeline.Layer) *timeline.Record {
	d.record.Reset(l)
	d.record.Layer = layer
	return &d.record
}

// read sets r.Effect and r.Out from r.Name and from r.Args, a list of "name = value".
func (d *calls) read(r *timeline.Record) {
	base := d.effects.Get(r.Name, effectByName)
	if base == nil || r.Args == omitted || r.Name == "urEventGetInfo" && !strings.Contains(r.Args, "UR_EVENT_STATUS_COMPLETE") {
		return
	}
	e, events := &d.effect, d.effect.Events[:0]
	*e, r.Effect = *base, e
	e.Events = events
	s := r.Args
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], '=')
		if i < 0 {
			break
		}
		at += i
		end := len(lex.TrimEnd(s[:at]))
		start := lex.Back(s, end, func(c byte) bool { return lex.IsLetter(c) || c == '_' })
		d.parameter(r, s[start:end], s[lex.Spaces(s, at+1):])
	}
	if e.Op == timeline.Copy || e.Op == timeline.Barrier {
		e.Blocking = e.Blocking || strings.Contains(s, ", blocking,")
	}
	switch e.Op {
	case timeline.MakeQueue, timeline.MakeList:
		e.InOrder = isInOrder(r.Name, s)
		if !strings.Contains(r.Name, "Clone") {
			e.Queue = timeline.UnknownQueue // what the slot for the new handle held before
		}
	case timeline.Barrier:
		if e.Name != "" && len(e.Events) == 0 {
			e.Events = append(e.Events, 0) // unlike a true barrier, it waits for nothing
		}
	case timeline.MakeKernel:
		if name := lex.Between(s, ` "`, '"'); name != "" { // in a Level Zero descriptor
			e.Name = d.kernels.Name(name)
		}
	default:
	}
}

func (d *calls) parameter(r *timeline.Record, name, value string) {
	e := r.Effect
	switch name {
	case "hQueue", "queue", "commandQueue", "command_queue", "hCommandList", "hCommandListImmediate", "hCommandQueue":
		e.Queue = lex.Handle(value)
	case "hDevice":
		e.Device = int(lex.Handle(value) & math.MaxInt)
		e.NamesDevice = true
	case "hCommandLists": // the tracers show only the first
		e.List = lex.Handle(value)
	case "numCommandLists":
		e.MoreLists = int(size(value)) - 1
	case "hKernel", "kernel":
		if e.Op == timeline.MakeKernel {
			r.Out = pointee(value)
			break
		}
		e.Kernel = lex.Handle(value)
		if rest := value[lex.Name(value, 0):]; strings.HasPrefix(rest, " (") { // the tracer adds the name
			e.Name = d.kernels.Name(bracketed(rest[2:]))
		}
	case "pKernelName", "kernel_name", "kernelName":
		if text, ok := strings.CutPrefix(value[lex.Name(value, 0):], " ("); ok {
			value, _, _ = strings.Cut(text, "), .")
		} else if end := strings.IndexAny(value, ",; "); end >= 0 {
			value = value[:end]
		}
		e.Name = d.kernels.Name(strings.Trim(value, `"`))
	case "phEvent", "event":
		if e.Op != timeline.Allocate { // a queued allocation returns an event too
			r.Out = pointee(value)
		}
	case "phKernel", "phQueue", "new_queue", "ppMem", "new_ptr":
		r.Out = pointee(value)
	case "hSignalEvent":
		e.Event = lex.Handle(value)
	case "hFence":
		if e.Op == timeline.Execute {
			e.Event = lex.Handle(value)
			break
		}
		fallthrough
	case "hEvent":
		if e.Op == timeline.Barrier && name == "hEvent" {
			e.Event = lex.Handle(value)
		} else {
			e.Events = append(e.Events, lex.Handle(value))
		}
	case "hWaitEvents", "hEvents": // unitrace lists them all, and the other tracers show the first
		if !strings.HasPrefix(value, "[") {
			e.Events = append(e.Events, lex.Handle(value))
			break
		}
		fallthrough
	case "phEventWaitList", "wait_list", "event_list", "event_wait_list":
		for list := inner(value); list != "" && len(e.Events) < 1<<12; list = lex.After(list, ", ") {
			e.Events = append(e.Events, lex.Handle(list))
		}
	case "size", "cb", "count":
		sized := e.Op == timeline.Copy || e.Op == timeline.Allocate
		if sized && e.Bytes == 0 && !strings.HasPrefix(value[lex.Name(value, 0):], " )") {
			e.Bytes = size(value)
		}
	case "blocking", "blockingRead", "blockingWrite", "blockingCopy", "blockingMap":
		e.Blocking = strings.HasPrefix(value, "1") || strings.HasPrefix(value, "true")
	case "pDst", "dst", "dstptr", "dstPtr", "dst_ptr", "pMem", "ptr":
		e.Address = lex.Handle(value)
	case "pSrc", "src", "srcptr", "srcPtr", "src_ptr":
		e.From = lex.Handle(value)
	case "pGlobalWorkSize", "globalWorkSize", "global_work_size":
		e.Grid = sizes(value)
	case "pLocalWorkSize", "localWorkSize", "local_work_size":
		e.Workgroup = sizes(value)
	}
}

// inner returns what a slot holds: the inside of "P (H)", "P {H, H}", "P[ H ... ]" or "( size = 1 )[ H ]".
// The slot's own address is useless, since slots are reused at once.
func inner(value string) string {
	if strings.HasPrefix(value, "( size") {
		value = lex.After(value, ")")
	}
	i := lex.Spaces(value, lex.Name(value, 0))
	if i == len(value) || strings.IndexByte("({[", value[i]) < 0 {
		return ""
	}
	value = value[lex.Spaces(value, i+1):]
	return value[:max(strings.IndexAny(value, ")}]"), 0)]
}

func pointee(value string) uint64 { return lex.Handle(inner(value)) }

// bracketed returns s up to the ")" that closes a bracket opened just before it.
func bracketed(s string) string {
	depth := 1
	for i := range len(s) {
		switch s[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return s[:i]
			}
		}
	}
	return s
}

// size reads a count of bytes, which unitrace prints in hexadecimal from April 2025.
func size(value string) int64 {
	if !strings.HasPrefix(value, "0x") {
		return lex.Int(value)
	}
	if v, _ := lex.Hex(value, 2); v <= lex.MaxNumber {
		return int64(v)
	}
	return 0
}

// sizes reads "P (1024)", where UR shows only the first dimension, "P {1024, 4}" or "< 1024 x 4 >".
func sizes(value string) (d timeline.Dims) {
	if strings.HasPrefix(value, "<") {
		value = lex.Before(value, '>')
	} else {
		value = inner(value)
	}
	for i, at := 0, 0; i < len(d) && at < len(value); at++ {
		if v, end := lex.Number(value, at); end > at {
			d[i], i, at = uint64(v), i+1, end
		}
	}
	return d
}

// isInOrder reports whether a queue is known to run its work in order.
func isInOrder(call, args string) bool {
	if call == "piQueueCreate" || call == "clCreateCommandQueue" { // their successors take a pointer to a list
		const outOfOrder = 1
		value := lex.After(args, "properties = ")
		if bits, end := lex.Number(value, 0); end > 0 {
			return bits&outOfOrder == 0
		}
		return value != "" && !strings.Contains(value, "OUT_OF_ORDER")
	}
	const queueInOrder, listInOrder = 1 << 1, 1 << 3 // ZE_COMMAND_QUEUE_FLAG_IN_ORDER, ZE_COMMAND_LIST_FLAG_IN_ORDER
	switch call {
	case "zeCommandListCreateImmediate":
		return descriptorField(args, 4)&queueInOrder != 0
	case "zeCommandListCreate":
		return descriptorField(args, 3)&listInOrder != 0
	}
	switch call[:2] {
	case "ur":
		return !strings.Contains(args, "OUT_OF_ORDER") && lex.HasAny(args, ".flags = ", ".pProperties = nullptr")
	case "cl":
		return !strings.Contains(args, "OUT_OF_ORDER") && lex.HasAny(args, "properties = [", "properties = (nil)", "properties = 0 ")
	}
	return false
}

// descriptorField returns the nth field of a Level Zero descriptor, or 0. Its type is field 0.
// A queue's has type, next, ordinal, index, flags, mode and priority; a list's, type, next, ordinal and flags.
//
//	altdesc = 0x7ffd20 {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC(0xe) 0 0 0 2 2 0}
func descriptorField(args string, n int) int64 {
	fields := lex.Between(args, "{", '}')
	for range n {
		fields = lex.After(fields, " ")
	}
	return size(fields)
}

// status tells failures from the answers that healthy programs get.
func status(call, result string) model.Status {
	switch {
	case result == "" || strings.Contains(result, "_SUCCESS") || result == "0":
		return model.StatusOK
	case isBreakdown(result):
		return model.StatusFailed
	case lex.HasAny(result, "NOT_READY", "UNSUPPORTED_ENUMERATION", "DEVICE_NOT_FOUND") && !strings.Contains(call, "Enqueue"),
		strings.Contains(result, "UNSUPPORTED") && strings.HasSuffix(call, "Exp"),
		strings.Contains(call, "Get") && lex.HasAny(call, "Info", "Function", "Properties", "DevicesGet", "Extension"):
		return model.StatusNegative
	}
	return model.StatusFailed
}

// isBreakdown reports whether a result says that the device, its work or its memory has given out.
// Queries pass such a result on, and it is no answer to what they asked.
func isBreakdown(result string) bool {
	return lex.HasAny(result, "DEVICE_LOST", "REQUIRES_RESET", "OUT_OF_", "ALLOCATION_FAILURE", "EXEC_STATUS")
}

// message passes on a line that is no call.
func (d *calls) message(l *lines.Line, text string, failed bool) {
	r := d.start(l, timeline.LayerRuntime)
	if r.Category, r.Name, r.Text = model.CategoryLog, timeline.LeadingWords(text), text; failed {
		r.Status = model.StatusFailed
	}
	d.t.Message(r)
}

// find offers each place of mark in s, after the first byte, to accept, which
// returns where that record starts. It returns the first start above 0, or -1.
func find(s, mark string, accept func(at int) int) int {
	for at := min(1, len(s)); at < len(s); at++ {
		i := strings.Index(s[at:], mark)
		if i < 0 {
			break
		}
		at += i
		if start := accept(at); start > 0 {
			return start
		}
	}
	return -1
}
