package rocpd

import (
	"cmp"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
)

// An opReader passes on the device work of an rpd file, once its calls have been read.
type opReader struct {
	*rpdReader
	causes   byID[int64]  // the id of each operation's call
	launches byID[launch] // by the id of the call
	copies   byID[copied] // likewise
	counters map[int64][]model.Arg
}

type launch struct {
	stream          string
	grid, workgroup [3]int64
	lds, scratch    int64
}

type copied struct {
	stream    string
	bytes     int64
	direction model.Direction
}

// streamNames keeps one copy of each stream's handle.
var streamNames = symbol.NewMemo(keep)

func (o *opReader) read() error {
	o.counters = map[int64][]model.Arg{}
	return inTurn(o.readCauses, o.readLaunches, o.readCopies, o.readCounters, o.readOps)
}

func (o *opReader) readCauses() error {
	var call, op int64
	return o.scan("rocpd_api_ops", columns{integer("api_id", &call), integer("op_id", &op)}, func(int64) error {
		*o.causes.at(op) = call
		return nil
	})
}

// readLaunches reads rows such as this.
//
//	api_ptr_id|stream|gridX|gridY|gridZ|workgroupX|workgroupY|workgroupZ|groupSegmentSize|privateSegmentSize
//	33|0x0|1|2|1|128|1|1|0|0
func (o *opReader) readLaunches() error {
	var call int64
	var l launch
	var stream string
	wanted := columns{
		integer("api_ptr_id", &call), text("stream", &stream),
		integer("groupSegmentSize", &l.lds), integer("privateSegmentSize", &l.scratch),
	}
	for i, axis := range []string{"X", "Y", "Z"} {
		wanted = append(wanted, integer("grid"+axis, &l.grid[i]), integer("workgroup"+axis, &l.workgroup[i]))
	}
	return o.scan("rocpd_kernelapi", wanted, func(int64) error {
		l.stream = streamNames.Get(stream)
		*o.launches.at(call) = l
		return nil
	})
}

// readCopies reads rows such as this. A copy of a rectangle has a width and a height in place of its size.
//
//	api_ptr_id|stream|size|width|height|kind
//	15|0x0|32000000|||1
func (o *opReader) readCopies() error {
	var call, size, width, height int64
	var stream, kind string
	wanted := columns{
		integer("api_ptr_id", &call), text("stream", &stream), integer("size", &size),
		integer("width", &width), integer("height", &height), text("kind", &kind),
	}
	return o.scan("rocpd_copyapi", wanted, func(int64) error {
		var effect format.Effect
		if o.tracer == callTracer { // the other one has a string's id here
			rocm.SetCopyKind(&effect, kind)
		}
		*o.copies.at(call) = copied{streamNames.Get(stream), max(cmp.Or(size, width*height), 0), effect.Direction}
		return nil
	})
}

func (o *opReader) readCounters() error {
	var op, name int64
	var value float64
	return o.scan("rocpd_counter", columns{integer("op_id", &op), integer("name_id", &name), number("value", &value)}, func(int64) error {
		o.counters[op] = append(o.counters[op], model.Arg{Name: cmp.Or(o.strings.get(name), unnamed), Number: value})
		return nil
	})
}

// readOps reads rows such as this. The description is a kernel's name, and the type is such as KernelExecution.
//
//	id|gpuId|queueId|start|end|description_id|opType_id
//	3|2|0|8306020565922417|8306020592134373|15|40
func (o *opReader) readOps() error {
	var at stretch
	var site format.Site
	var id, description, kind int64
	wanted := columns{
		integer("id", &id), integer("gpuId", &site.Device), integer("queueId", &site.Queue),
		integer("start", &at.start), integer("end", &at.end), integer("description_id", &description), integer("opType_id", &kind),
	}
	return o.scan("rocpd_op", wanted, func(row int64) error {
		cause := o.causes.get(id)
		call := o.calls.get(cause)
		at.pid = cmp.Or(call.pid, o.processOf(id))
		r, w := o.out.deviceWork(row, at, cause)
		r.Extra, w.Site = o.counters[id], site
		nameOp(w, cmp.Or(o.strings.get(kind), o.kindByCall(cause, call)), o.strings.get(description))
		switch {
		case call.op == format.Graph: // one row cannot describe all of a graph's work
		case w.Category == model.CategoryKernel:
			o.describeKernel(w, o.launches.get(cause), call)
		case w.Category == model.CategoryCopy:
			o.describeCopy(w, cause)
		}
		return o.out.emit(r)
	})
}

// kindByCall returns the type of operation that a call makes, or "". A cut file may have lost the operation's own.
func (o *opReader) kindByCall(id int64, call rpdCall) string {
	switch {
	case call.op == format.Launch:
		return "KernelExecution"
	case o.copies.get(id) != copied{}:
		return "Copy"
	}
	return ""
}

// nameOp gives w its category and name, from an operation's type and description. Either may be "".
func nameOp(w *format.Work, kind, description string) {
	op := operations.Get(kind)
	switch kind {
	case "Memcpy":
		op = rocm.Operation{Category: model.CategoryCopy, Direction: operations.Get(description).Direction}
	case "Memset":
		op = rocm.Operation{Category: model.CategoryCopy, Direction: model.DirectionFill}
	case "":
		if description == "" { // its strings are lost, and it may have been anything
			op.Category = model.CategoryLog
		}
	}
	w.Category, w.Direction = op.Category, op.Direction
	if op.Category == model.CategoryKernel {
		w.Name = symbol.Kernel(cmp.Or(description, kind))
		return
	}
	w.Name, w.Generic = cmp.Or(kind, unnamed), true
}

// describeKernel gives a kernel what is known of its launch. A trace counts a grid in work-items,
// so one whose unit the file does not show is left out.
func (o *opReader) describeKernel(w *format.Work, l launch, call rpdCall) {
	if l == (launch{}) {
		return
	}
	w.Stream, w.Workgroup = l.stream, dims(l.workgroup)
	switch {
	case o.tracer == packetTracer:
		w.Grid = dims(l.grid)
		w.Shared = rocm.Resources{VGPR: none, AccumVGPR: none, SGPR: none, LDS: l.lds, Scratch: l.scratch}.Args()
	case call.inItems:
		w.Grid = dims(l.grid)
	case o.tracer == callTracer:
		sizes := format.Effect{Workgroup: w.Workgroup}
		rocm.SetBlocks(&sizes, dims(l.grid))
		w.Grid = sizes.Grid
	}
}

// describeCopy gives a copy what is known of its call, whose size is counted once however many pieces it took.
func (o *opReader) describeCopy(w *format.Work, cause int64) {
	c := o.copies.at(cause)
	w.Stream, w.Direction = c.stream, cmp.Or(w.Direction, c.direction)
	w.Bytes, c.bytes = c.bytes, 0
}
