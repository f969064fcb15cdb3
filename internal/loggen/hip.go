package loggen

import (
	"fmt"
	"strconv"
	"strings"
)

// A hipLog prints what the HIP runtime does.
type hipLog struct {
	*program
	identity string
	pending  map[uint64][]uint64 // commands not yet retired, by stream
	packets  uint64
	freeMem  int64
}

func newHIPLog(p *program) *hipLog {
	h := &hipLog{program: p, pending: map[uint64][]uint64{}, freeMem: 1 << 40}
	if p.Format == HIP {
		h.identity = fmt.Sprintf("[pid:%-5d tid: %#x]", p.PID, p.tid)
	}
	h.line(3, "rocdevice.cpp", 442, "Initializing HSA stack.")
	return h
}

func (h *hipLog) line(level int, file string, number int, message string) {
	if level > 3 && h.Format == HIPNoPID {
		return
	}
	h.Text = fmt.Appendf(h.Text, ":%d:%-25s:%-4d: %010d us: %s %s", level, file, number, h.tick(5)/1000, h.identity, message)
	h.endLine()
}

// call prints an enter, what inside does, and the return.
func (h *hipLog) call(file string, number int, name, args string, timed bool, inside func() (out string)) *Call {
	from := len(h.Text)
	h.line(3, file, number, "\x1b[32m "+name+" ( "+args+" ) \x1b[0m")
	c := Call{Name: name, Args: args, Result: "hipSuccess", Start: h.now, From: from}
	message := name + ": Returned hipSuccess : "
	if inside != nil {
		message += inside()
	}
	h.line(3, file, number+2, message)
	if timed {
		h.Text = fmt.Appendf(h.Text[:len(h.Text)-1], ": duration: %d us\n", (h.now-c.Start)/1000)
		h.Lines[len(h.Lines)-1].End = len(h.Text)
	}
	c.End, c.To = h.now, len(h.Text)
	h.Calls = append(h.Calls, c)
	return &h.Calls[len(h.Calls)-1]
}

func (h *hipLog) query() {
	h.call("hip_device_runtime.cpp", 634, "hipGetDevice", hex(h.slot()), false, func() string { return "0" })
}

func (h *hipLog) memory(change int64) {
	h.freeMem += change
	h.line(3, "rocdevice.cpp", 2230, fmt.Sprintf("Device=%#x, freeMem_ = %#x", h.heap, h.freeMem))
}

func (h *hipLog) allocate(b buffer) {
	h.call("hip_memory.cpp", 566, "hipMalloc", fmt.Sprintf("%#x, %d", h.slot(), b.size), true, func() string {
		h.line(4, "rocdevice.cpp", 2191, fmt.Sprintf("Allocate hsa device memory %#x, size %#x", b.address, b.size))
		h.memory(-b.size)
		return hex(b.address)
	})
}

func (h *hipLog) free(b buffer) {
	h.call("hip_memory.cpp", 620, "hipFree", hex(b.address), false, func() string {
		h.line(4, "rocdevice.cpp", 2250, "Free hsa memory "+hex(b.address))
		h.memory(b.size)
		return ""
	})
}

// enqueue takes the first command pointer that is not in use, as an allocator would.
func (h *hipLog) enqueue(kind string, stream uint64) {
	command := h.heap + 0x8000 + uint64(len(h.pending[stream]))*0x2b0
	h.pending[stream] = append(h.pending[stream], command)
	h.line(4, "command.cpp", 349, fmt.Sprintf("Command (%s) enqueued: %#x to queue: %#x", kind, command, stream))
}

func (h *hipLog) finishStream(stream, signal uint64) {
	h.line(4, "rocvirtual.cpp", 553, "Host wait on completion_signal="+hex(signal))
	h.line(3, "rocvirtual.hpp", 66, fmt.Sprintf("Host active wait for Signal = (%#x) for -1 ns", signal))
	h.drain()
	for _, command := range h.pending[stream] {
		h.line(4, "command.cpp", 179, fmt.Sprintf("Command %#x complete", command))
	}
	delete(h.pending, stream)
}

func (h *hipLog) signal() uint64 { return h.tid&^0xfffff + h.packets%64*0x80 }

func (h *hipLog) copy(b buffer, host uint64, toDevice bool) {
	dst, src, kind := b.address, host, "HostToDevice"
	if !toDevice {
		dst, src, kind = host, b.address, "DeviceToHost"
	}
	h.call("hip_memory.cpp", 641, "hipMemcpy", fmt.Sprintf("%#x, %#x, %d, hipMemcpy%s", dst, src, b.size, kind), true, func() string {
		h.enqueue("Copy"+kind, h.heap+0x20)
		h.line(4, "rocblit.cpp", 727, fmt.Sprintf("HSA Async Copy dst=%#x, src=%#x, size=%d, wait_event=0x0, completion_signal=%#x", dst, src, b.size, h.signal()))
		h.run(1 + b.size/20000)
		h.finishStream(h.heap+0x20, h.signal())
		return ""
	})
	h.Work = append(h.Work, Work{Bytes: b.size, Call: len(h.Calls) - 1})
}

func (h *hipLog) packet(text string) {
	h.packets++
	h.line(4, "rocvirtual.cpp", 865, fmt.Sprintf("SWq=%#x, HWq=%#x, id=1, %s, rptr=%d, wptr=%d", h.tid>>20<<20, h.tid>>24<<24, text, h.packets-min(h.packets, 50), h.packets))
}

func (h *hipLog) launch(k *kernel, stream uint64, blocks int, args []buffer) {
	dims := fmt.Sprintf("{%d,1,1}, {256,1,1}", blocks)
	h.call("hip_platform.cpp", 193, "__hipPushCallConfiguration", fmt.Sprintf("%s, 0, stream:%#x", dims, stream), false, nil)
	h.call("hip_platform.cpp", 202, "__hipPopCallConfiguration", fmt.Sprintf("{0,0,0}, {%d,%d,0}, %#x, %#x", uint32(args[0].address), args[0].address>>32, h.slot(), h.slot()), false, nil)
	h.call("hip_module.cpp", 678, "hipLaunchKernel", fmt.Sprintf("%#x, %s, %#x, 0, stream:%#x", k.address, dims, h.slot(), stream), true, func() string {
		h.enqueue("KernelExecution", stream)
		for i, b := range args {
			h.line(4, "rocvirtual.cpp", 706, fmt.Sprintf("Arg%d:   = ptr:%#x obj:[%#x-%#x]", i, b.address, b.address, b.address+uint64(b.size)))
		}
		h.line(4, "rocvirtual.cpp", 781, "Arg"+strconv.Itoa(len(args))+":   = val:"+strconv.Itoa(blocks*256))
		h.line(3, "rocvirtual.cpp", 2859, "ShaderName : "+k.mangled)
		h.packet(strings.Join([]string{
			"Dispatch Header = 0xb02 (type=2, barrier=1, acquire=1, release=1), setup=3",
			fmt.Sprintf("grid=[%d, 1, 1], workgroup=[256, 1, 1], private_seg_size=0, group_seg_size=0", blocks*256),
			fmt.Sprintf("kernel_obj=%#x, kernarg_address=%#x, completion_signal=0x0, correlation_id=0", h.tid>>28<<28+k.address%0x10000*16, h.tid>>26<<26+h.packets%4096*0x80),
		}, ", "))
		h.run(k.micros)
		return ""
	}).Kernel = k.name
	h.Work = append(h.Work, Work{Name: k.name, Call: len(h.Calls) - 1})
}

func (h *hipLog) wait(stream uint64) {
	h.call("hip_stream.cpp", 403, "hipStreamSynchronize", "stream:"+hex(stream), false, func() string {
		h.enqueue("InternalMarker", stream)
		h.packet("BarrierAND Header = 0x1503 (type=3, barrier=1, acquire=2, release=2), dep_signal=[0x0, 0x0, 0x0, 0x0, 0x0], completion_signal=" + hex(h.signal()))
		h.finishStream(stream, h.signal())
		return ""
	})
}

func (*hipLog) finish() {}
