package loggen

import (
	"fmt"
	"strconv"
	"strings"
)

// A syclLog prints the same steps as PI blocks, as UR lines, or as a Level Zero call log.
type syclLog struct {
	*program
	context uint64
	handles map[*kernel]uint64
	events  int
}

// A parameter has a name for each of PI, UR and Level Zero; "" leaves it out.
type parameter struct {
	pi, ur, ze string
	value      string
	out        uint64 // what the call stores through value
	text       string // what value points to
}

func newSYCLLog(p *program) *syclLog {
	s := &syclLog{program: p, context: p.object(), handles: map[*kernel]uint64{}}
	for _, queue := range p.streams {
		s.call("piextQueueCreate", "urQueueCreate", "zeCommandListCreateImmediate", s.in(), s.handle("device", "hDevice", p.heap),
			parameter{pi: "properties", ur: "pProperties", value: "nullptr"}, s.result("new_queue", "phQueue", "phCommandList", queue))
	}
	return s
}

func (s *syclLog) in() parameter { return s.handle("context", "hContext", s.context) }

func (*syclLog) handle(pi, name string, v uint64) parameter {
	return parameter{pi: pi, ur: name, ze: name, value: hex(v)}
}

func (*syclLog) number(name string, v int64) parameter {
	return parameter{pi: name, ur: name, ze: name, value: strconv.FormatInt(v, 10)}
}

// result lies apart from the slots of inputs: two variables of one call cannot share an address.
func (s *syclLog) result(pi, ur, ze string, out uint64) parameter {
	return parameter{pi: pi, ur: ur, ze: ze, value: hex(s.slot() + 0x100), out: out}
}

func (s *syclLog) call(pi, ur, ze string, parameters ...parameter) *Call {
	c := Call{From: len(s.Text), Start: s.tick(5)}
	switch s.Format {
	case PI:
		c.Name, c.Result, c.Args = pi, "PI_SUCCESS", s.piBlock(pi, parameters)
	case UR:
		c.Name, c.Result, c.Args = ur, "UR_RESULT_SUCCESS", s.urLines(ur, parameters)
	default:
		c.Name, c.Result, c.Args = ze, "ZE_RESULT_SUCCESS", s.zeLines(ze, parameters)
	}
	if c.End, c.To = s.now, len(s.Text); s.Format != CallLog {
		c.Start, c.End = 0, 0
	}
	s.Calls = append(s.Calls, c)
	return &s.Calls[len(s.Calls)-1]
}

func (s *syclLog) piBlock(name string, parameters []parameter) string {
	var args, outs []string
	s.print("---> " + name + "(")
	for _, p := range parameters {
		value := p.value
		switch {
		case p.pi == "":
			continue
		case p.text != "":
			value = p.text
			s.print("\t<const char *>: " + value)
		case value == "nullptr":
			s.print("\t<nullptr>")
		default:
			s.print("\t<unknown> : " + value)
		}
		if p.out != 0 {
			value = fmt.Sprintf("%s[ %#x ... ]", value, p.out)
			outs = append(outs, "\t[out]<unknown> ** : "+value)
		}
		args = append(args, p.pi+" = "+value)
	}
	s.tick(8)
	for _, line := range append(append([]string{") ---> \tpi_result : PI_SUCCESS"}, outs...), "") {
		s.print(line)
	}
	return strings.Join(args, ", ")
}

func (s *syclLog) urLines(name string, parameters []parameter) string {
	var args []string
	for _, p := range parameters {
		switch arg := "." + p.ur + " = " + p.value; {
		case p.ur == "":
		case p.text != "":
			args = append(args, arg+" ("+p.text+")")
		case p.out != 0:
			args = append(args, arg+" ("+hex(p.out)+")")
		default:
			args = append(args, arg)
		}
	}
	s.print("   ---> " + name)
	s.tick(8)
	s.print("   <--- " + name + "(" + strings.Join(args, ", ") + ") -> UR_RESULT_SUCCESS;")
	return strings.Join(args, ", ")
}

func (s *syclLog) zeLines(name string, parameters []parameter) string {
	var args []string
	out := ""
	for _, p := range parameters {
		switch arg := p.ze + " = " + p.value; {
		case p.ze == "":
		case p.text != "":
			args = append(args, arg+` {ZE_STRUCTURE_TYPE_KERNEL_DESC(0x1d) 0 0 "`+p.text+`"}`)
		case p.ze == "hSignalEvent":
			args = append(args, p.ze+" = "+hex(p.out))
		default:
			if args = append(args, arg); p.out != 0 {
				out = " " + p.ze[1:] + " = " + hex(p.out)
			}
		}
	}
	who, start := fmt.Sprintf("<PID:%d> <TID:%[1]d> %s", s.PID, name), s.now
	s.print(fmt.Sprintf(">>>> [%d] %s: %s", start, who, strings.Join(args, " ")))
	s.print(fmt.Sprintf("<<<< [%d] %s [%d ns]%s -> ZE_RESULT_SUCCESS(0x0)", s.tick(8), who, s.now-start-900, out))
	return strings.Join(args, " ")
}

// enqueue adds the parameters that end every call that queues work.
func (s *syclLog) enqueue(parameters ...parameter) []parameter {
	s.events++
	return append(parameters, parameter{pi: "num_events", ur: "numEventsInWaitList", ze: "numWaitEvents", value: "0"},
		parameter{pi: "wait_list", ur: "phEventWaitList", value: "nullptr"}, s.result("event", "phEvent", "hSignalEvent", s.heap+0x9000+uint64(s.events%97)*0x60))
}

func (s *syclLog) queue(queue uint64) parameter {
	return parameter{pi: "queue", ur: "hQueue", ze: "hCommandList", value: hex(queue)}
}

func (s *syclLog) query() {
	s.call("piDeviceGetInfo", "urDeviceGetInfo", "zeDeviceGetProperties", s.handle("object", "hDevice", s.heap), s.number("param_name", 4096+s.rand.Int64N(60)),
		s.number("size", 8), s.handle("value", "pPropValue", s.slot()), parameter{pi: "size_ret", ur: "pPropSizeRet", value: "nullptr"})
}

func (s *syclLog) allocate(b buffer) {
	s.call("piextUSMDeviceAlloc", "urUSMDeviceAlloc", "zeMemAllocDevice", s.result("new_ptr", "ppMem", "pptr", b.address), s.in(),
		s.handle("device", "hDevice", s.heap), parameter{pi: "properties", ur: "pool", value: "nullptr"}, s.number("size", b.size), s.number("alignment", 4))
}

func (s *syclLog) free(b buffer) {
	s.call("piextUSMFree", "urUSMFree", "zeMemFree", s.in(), parameter{pi: "ptr", ur: "pMem", ze: "ptr", value: hex(b.address)})
}

func (s *syclLog) copy(b buffer, host uint64, toDevice bool) {
	dst, src := b.address, host
	if !toDevice {
		dst, src = src, dst
	}
	s.call("piextUSMEnqueueMemcpy", "urEnqueueUSMMemcpy", "zeCommandListAppendMemoryCopy", s.enqueue(s.queue(s.streams[0]), parameter{pi: "blocking", ur: "blocking", value: "0"},
		parameter{pi: "dst", ur: "pDst", ze: "dstptr", value: hex(dst)}, parameter{pi: "src", ur: "pSrc", ze: "srcptr", value: hex(src)}, s.number("size", b.size))...)
	s.Work = append(s.Work, Work{Bytes: b.size, Call: len(s.Calls) - 1})
	s.wait(s.streams[0])
}

func (s *syclLog) launch(k *kernel, queue uint64, blocks int, args []buffer) {
	if s.handles[k] == 0 {
		s.handles[k] = k.address + 0x10
		s.call("piKernelCreate", "urKernelCreate", "zeKernelCreate", s.handle("program", "hProgram", s.context+0x40),
			parameter{pi: "kernel_name", ur: "pKernelName", ze: "desc", value: hex(s.object()), text: k.mangled}, s.result("kernel", "phKernel", "phKernel", s.handles[k])).Kernel = k.name
	}
	own := s.handle("kernel", "hKernel", s.handles[k])
	for i, b := range args {
		s.call("piextKernelSetArgPointer", "urKernelSetArgPointer", "zeKernelSetArgumentValue", own, parameter{pi: "index", ur: "argIndex", ze: "argIndex", value: strconv.Itoa(i)},
			parameter{pi: "size", ze: "argSize", value: "8"}, s.handle("value", "pArgValue", b.address))
	}
	s.call("piEnqueueKernelLaunch", "urEnqueueKernelLaunch", "zeCommandListAppendLaunchKernel", s.enqueue(s.queue(queue), own,
		parameter{pi: "work_dim", ur: "workDim", value: "1"}, parameter{pi: "global_offset", ur: "pGlobalWorkOffset", value: "nullptr"},
		parameter{pi: "global_size", ze: "pLaunchFuncArgs", value: hex(s.slot())}, parameter{ur: "pGlobalWorkSize", value: hex(s.slot()), text: strconv.Itoa(blocks * 256)},
		parameter{pi: "local_size", ur: "pLocalWorkSize", value: "nullptr"})...).Kernel = k.name
	s.Work = append(s.Work, Work{Name: k.name, Call: len(s.Calls) - 1})
}

func (s *syclLog) wait(queue uint64) {
	s.call("piQueueFinish", "urQueueFinish", "zeCommandListHostSynchronize", s.queue(queue))
}

func (*syclLog) finish() {}
