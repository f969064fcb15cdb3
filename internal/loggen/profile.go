package loggen

import (
	"fmt"
	"strconv"
)

// A profile prints what ROCTracer and rocprof record: calls and operations with both their times.
type profile struct {
	*program
	id      int
	late    []string // records that wait in a buffer
	kernels []string // the rows of the second table
}

func newProfile(p *program) *profile {
	switch p.Format {
	case CSV:
		p.print(`"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"`)
	case Callbacks:
	default:
		p.print(fmt.Sprintf("ROCTracer (pid=%d): ", p.PID))
		p.print("    HIP-trace()")
	}
	return &profile{program: p}
}

// call records a call. args is in the tool's form and values in the callbacks'.
func (f *profile) call(name, args, values string, k *kernel, inside func()) {
	f.id++
	c := Call{Name: name, Args: args, Start: f.tick(5), From: len(f.Text)}
	if inside != nil {
		inside()
	}
	if c.End = f.tick(8); k != nil && f.Format != CSV {
		c.Kernel = k.name
	}
	switch f.Format {
	case CSV:
		c.Args = ""
		f.print(fmt.Sprintf(`"HIP_RUNTIME_API","%s",%d,%d,%d,%d,%d`, name, f.PID, f.PID, f.id, c.Start, c.End))
	case Callbacks:
		c.Args = values
		head := fmt.Sprintf("<%s id(%d)\tcorrelation_id(%d) on-", name, len(name), f.id)
		f.print(fmt.Sprintf("%senter pid(%d) tid(%[2]d)> %s", head, f.PID, values))
		f.print(fmt.Sprintf("%sexit pid(%d) tid(%[2]d)> ", head, f.PID))
		f.late = append(f.late, fmt.Sprintf("\t%s\tcorrelation_id(%d) time_ns(%d:%d) process_id(%d) thread_id(%[5]d)", name, f.id, c.Start, c.End, f.PID))
	default:
		line := fmt.Sprintf("%d:%d %d:%[3]d %s(%s)", c.Start, c.End, f.PID, name, args)
		if k != nil {
			line += " kernel=" + k.name
		}
		if f.Format == Tool {
			line += " :" + strconv.Itoa(f.id)
		}
		f.print(line)
	}
	c.To = len(f.Text)
	if f.Calls = append(f.Calls, c); len(f.late) > 200 {
		f.flush()
	}
}

func (f *profile) flush() {
	if f.Format == Callbacks {
		f.print("\tActivity records:")
	}
	for _, line := range f.late {
		f.print(line)
	}
	f.late = f.late[:0]
}

func (f *profile) operation(kind string, w Work, micros int64, blocks int) {
	w.Start, w.End = f.run(micros)
	w.Call = len(f.Calls)
	switch {
	case f.Format == Callbacks:
		f.late = append(f.late, fmt.Sprintf("\t%s\tcorrelation_id(%d) time_ns(%d:%d) device_id(0) queue_id(0)", kind, f.id, w.Start, w.End))
	case f.Format != CSV:
		f.late = append(f.late, fmt.Sprintf("%d:%d 0:0 %s:%d:%d", w.Start, w.End, kind, f.id, f.PID))
	case w.Name == "":
		return
	default:
		f.kernels = append(f.kernels, fmt.Sprintf(`"KERNEL_DISPATCH","Agent 2",1,1,%d,%d,%d,"%s",%d,%d,%d,0,0,8,0,16,256,1,1,%d,1,1`,
			f.PID, len(f.kernels)+1, len(w.Name), w.Name, f.id, w.Start, w.End, blocks*256))
		f.Bytes -= len(f.kernels[len(f.kernels)-1])
	}
	f.Work = append(f.Work, w)
}

func (f *profile) query() { f.call("hipGetDevice", "deviceId="+hex(f.slot()), "", nil, nil) }

func (f *profile) allocate(b buffer) {
	// The tool prints the block, and a callback the variable that will receive it.
	f.call("hipMalloc", fmt.Sprintf("ptr=%#x, size=%d", b.address, b.size), fmt.Sprintf("ptr(%#x) size(%#x)", f.slot(), b.size), nil, nil)
}

func (f *profile) free(b buffer) {
	f.call("hipFree", "ptr="+hex(b.address), "ptr("+hex(b.address)+")", nil, nil)
}

func (f *profile) copy(b buffer, host uint64, toDevice bool) {
	dst, src, kind, name := b.address, host, 1, "CopyHostToDevice"
	if !toDevice {
		dst, src, kind, name = host, b.address, 2, "CopyDeviceToHost"
	}
	f.call("hipMemcpy", fmt.Sprintf("dst=%#x, src=%#x, sizeBytes=%d, kind=%d", dst, src, b.size, kind),
		fmt.Sprintf("dst(%#x) src(%#x) size(%#x) kind(%d)", dst, src, b.size, kind), nil, func() {
			f.operation(name, Work{Bytes: b.size}, 1+b.size/20000, 0)
			f.drain()
		})
}

func (f *profile) launch(k *kernel, stream uint64, blocks int, _ []buffer) {
	grid, block := fmt.Sprintf("{z=1, y=1, x=%d}", blocks), "{z=1, y=1, x=256}"
	config := fmt.Sprintf("gridDim=%s, blockDim=%s, sharedMem=0, stream=%#x", grid, block, stream)
	f.call("__hipPushCallConfiguration", config, "", nil, nil)
	f.call("__hipPopCallConfiguration", config, "", nil, nil)
	f.call("hipLaunchKernel", fmt.Sprintf("function_address=%#x, numBlocks=%s, dimBlocks=%s, args=%#x, sharedMemBytes=0, stream=%#x", k.address, grid, block, f.slot(), stream),
		fmt.Sprintf(`kernel("%s") stream(%#x)`, k.mangled, stream), k, func() { f.operation("KernelExecution", Work{Name: k.name}, k.micros, blocks) })
}

func (f *profile) wait(stream uint64) {
	f.call("hipStreamSynchronize", "stream="+hex(stream), "stream("+hex(stream)+")", nil, f.drain)
}

func (f *profile) finish() {
	if f.flush(); f.Format != CSV {
		return
	}
	f.print(`"Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Dispatch_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp",` +
		`"LDS_Block_Size","Scratch_Size","VGPR_Count","Accum_VGPR_Count","SGPR_Count","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"`)
	for _, row := range f.kernels {
		f.print(row)
	}
}
