package sycl

import (
	"math"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// readParameters fills r.Effect and r.Out from r.Args, which is a list such as
//
//	.hQueue = 0xb0, .blocking = 1, .pDst = 0x9000
//	hCommandList = 0x1fa33f0 hSignalEvent = 0x563e7cd9fd90
func readParameters(r *format.Record, out *format.Records) {
	rest := r.Args
	for {
		equals := strings.IndexByte(rest, '=')
		if equals < 0 {
			return
		}
		before := lex.TrimEnd(rest[:equals])
		name := before[lex.Back(before, len(before), isParameterByte):]
		rest = rest[lex.Spaces(rest, equals+1):]
		readParameter(r, name, rest, out)
	}
}

func isParameterByte(c byte) bool { return lex.IsLetter(c) || c == '_' }

// readParameter reads one parameter. Its value runs on to the end of the list.
func readParameter(r *format.Record, name, value string, out *format.Records) {
	e := r.Effect
	switch name {
	case "hQueue", "queue", "commandQueue", "command_queue", "hCommandList", "hCommandListImmediate", "hCommandQueue":
		e.Queue = lex.Handle(value)
	case "hDevice":
		e.Device, e.NamesDevice = int(lex.Handle(value)&math.MaxInt), true
	case "hCommandLists": // the tracers show only the first
		e.List = lex.Handle(value)
	case "numCommandLists":
		e.MoreLists = int(size(value)) - 1

	case "hKernel", "kernel":
		readKernel(r, value)
	case "pKernelName", "kernel_name", "kernelName":
		e.Name = symbol.Kernel(kernelName(value))
	case "pGlobalWorkSize", "globalWorkSize", "global_work_size":
		e.Grid = dims(value)
	case "pLocalWorkSize", "localWorkSize", "local_work_size":
		e.Workgroup = dims(value)

	case "phKernel", "phQueue", "new_queue", "ppMem", "new_ptr":
		r.Out = pointee(value)
	case "phEvent", "event":
		if e.Op != format.Allocate { // a queued allocation returns an event beside its address
			r.Out = pointee(value)
		}

	case "hSignalEvent":
		e.Event = lex.Handle(value)
	case "hFence":
		readEvent(e, value, e.Op == format.Execute, out)
	case "hEvent":
		readEvent(e, value, e.Op == format.Barrier, out)
	case "hWaitEvents", "hEvents": // unitrace lists them all, and the other tracers show the first
		if strings.HasPrefix(value, "[") {
			readWaitList(e, value, out)
		} else {
			readEvent(e, value, false, out)
		}
	case "phEventWaitList", "wait_list", "event_list", "event_wait_list":
		readWaitList(e, value, out)

	case "size", "cb", "count":
		readBytes(e, value)
	case "blocking", "blockingRead", "blockingWrite", "blockingCopy", "blockingMap":
		e.Blocking = startsWithAny(value, 0, "1", "true")
	case "pDst", "dst", "dstptr", "dstPtr", "dst_ptr", "pMem", "ptr":
		e.Address = lex.Handle(value)
	case "pSrc", "src", "srcptr", "srcPtr", "src_ptr":
		e.From = lex.Handle(value)
	}
}

// readKernel reads the slot for a new kernel, or a kernel's handle, to which a tracer adds the name: "0x1fa33f0 (GEMM)".
func readKernel(r *format.Record, value string) {
	if r.Effect.Op == format.MakeKernel {
		r.Out = pointee(value)
		return
	}
	r.Effect.Kernel = lex.Handle(value)
	if name, ok := strings.CutPrefix(afterWord(value), " ("); ok {
		r.Effect.Name = symbol.Kernel(bracketed(name))
	}
}

// readEvent reads one event, which the call either signals or waits for.
func readEvent(e *format.Effect, value string, signals bool, out *format.Records) {
	if signals {
		e.Event = lex.Handle(value)
	} else {
		e.Events = out.AppendHandle(e.Events, lex.Handle(value))
	}
}

// maxWaitList bounds what one crafted line can cost. Real lists hold a few events.
const maxWaitList = 1 << 12

// readWaitList reads "0x7ffe1b5c4030 {0x3d479230, 0x3d479470}".
func readWaitList(e *format.Effect, value string, out *format.Records) {
	for list := inner(value); list != "" && len(e.Events) < maxWaitList; list = lex.After(list, ", ") {
		e.Events = out.AppendHandle(e.Events, lex.Handle(list))
	}
}

// readBytes reads the first size of a copy or an allocation.
func readBytes(e *format.Effect, value string) {
	hasSize := e.Op == format.Copy || e.Op == format.Allocate
	if !hasSize || e.Bytes != 0 {
		return
	}
	countsEvents := strings.HasPrefix(afterWord(value), " )") // "event_wait_list = ( size = 1 )[ 0x271d99b8 ]"
	if !countsEvents {
		e.Bytes = size(value)
	}
}
