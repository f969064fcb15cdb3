package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

type decoder struct {
	t       *timeline.Timeline
	apis    symbol.Cache[*api]
	kernels symbol.Kernels
	effect  timeline.Effect
	record  timeline.Record
	args    []byte
	callers []caller

	wideFree bool // free memory is printed whole
}

func (*decoder) Flush(bool) {}

func (d *decoder) Decode(l *lines.Line) lines.Kind {
	r := &d.record
	r.Reset(l)
	switch l.Form {
	case formEnter:
		d.enter(l, r)
		return lines.Record
	case formReturn:
		d.exit(l, r)
		return lines.Record
	}
	r.Category, r.Text = model.CategoryLog, l.Text[l.Body:l.End]
	whole := l.Verdict != lines.Partial
	if level := levelOf(l.Text); level <= '1' {
		r.Status = model.StatusFailed
		if d.fault(r, whole) {
			return lines.Record
		}
		rate(r, l.Text[:l.Body], level)
	}
	switch {
	case !whole && r.Status == model.StatusFailed: // a cut error is still an error
		d.t.Message(named(r))
	case !whole: // its values cannot be trusted, and its text is in the damage note
		r.Name, r.Text = "cut message", ""
		d.t.Message(r)
	case l.Form == formArg:
		d.arg(r)
	case l.Form == formShader:
		return d.shader(r, l.Text[l.Mid:l.End], l.Suspect || l.Damage() != "")
	case l.Form == formPacket:
		d.packet(r)
	case !d.structured(r, l.Text[:l.Body]):
		d.t.Message(named(r))
	}
	return lines.Record
}

func named(r *timeline.Record) *timeline.Record {
	r.Name = timeline.LeadingWords(r.Text)
	return r
}

// structured reads the messages that say more than their words, and reports whether r is one.
func (d *decoder) structured(r *timeline.Record, prefix string) bool {
	m := r.Text
	word := m[:lex.Name(m, 0)]
	rest := m[len(word):]
	switch word {
	case "Command", "command":
		return d.command(r, rest)
	case "HSA":
		return d.copyPacket(r)
	case "Signal":
		return d.signal(r)
	case "Host": // Host wait on completion_signal=S; Host active wait for Signal = (S) for -1 ns
		if !strings.Contains(rest[:min(len(rest), 14)], " wait") {
			return false
		}
		d.t.BeginWait(named(r))
	case "Waiting", "waiting": // Waiting for event P to complete, current status 2
		if r.Key = lex.Pointer(lex.After(rest, " for event ")); r.Key == 0 {
			return false
		}
		r.Name = "Waiting for event"
		d.t.BeginWait(r)
	case "Event", "event": // Event P wait completed
		if !strings.HasSuffix(rest, " wait completed") {
			return false
		}
		r.Key = lex.Pointer(rest[1:])
		d.t.EndWait(r)
	case "Allocate": // Allocate hsa device memory 0x7fb050400000, size 0x3d0900
		d.t.Allocated(named(r), lex.Pointer(lex.After(rest, " memory ")), lex.Pointer(lex.After(rest, "size ")), strings.HasPrefix(rest, " hsa device"))
	case "Free": // Free hsa memory 0x7fb050400000
		d.t.Freed(named(r), lex.Pointer(lex.After(rest, " hsa memory ")))
	case "device", "Device":
		return d.freeMemory(r, prefix, rest)
	case "Initializing", "Initalizing":
		d.t.Started(named(r))
	case "":
		if !strings.HasPrefix(m, "[hipGraph] Current capture node") && !strings.HasPrefix(m, "[hipGraph] current capture node") {
			return false
		}
		d.t.Recording(named(r))
	case "HIP", "Direct", "Gfx", "Using":
		d.describe(r)
		return false
	default:
		return false
	}
	return true
}

// freeMemory reads "device=0x5573aa24a5c0, freeMem_ = 0x2fec2f700". Releases before 2023 print
// only the low 32 bits, so a value counts once the log has shown that it is from a later one.
func (d *decoder) freeMemory(r *timeline.Record, prefix, rest string) bool {
	text := lex.After(rest, "freeMem_ = ")
	if text == "" {
		return false
	}
	free := lex.Pointer(text)
	r.Name = "free memory"
	if d.wideFree = d.wideFree || free >= 1<<32 || r.Text[0] == 'D' || strings.Contains(prefix, "[pid:"); d.wideFree {
		d.t.FreeMemory(r, lex.Pointer(rest[1:]), int64(free&(lex.MaxNumber-1)))
	} else {
		d.t.Message(r)
	}
	return true
}

// describe reads what the runtime says about itself and the GPU:
//
//	HIP Version: 7.2.53211.e1a6bc5663, Direct Dispatch: 1
//	Gfx Major/Minor/Stepping: 9/4/2
//	Using native code object for device: amdgcn-amd-amdhsa--gfx942:sramecc+:xnack+ co: ...
func (d *decoder) describe(r *timeline.Record) {
	if version := lex.Between(r.Text, "HIP Version: ", ','); version != "" {
		d.t.Describe(&r.Source, "", "HIP "+version)
	}
	if strings.HasSuffix(r.Text, "Direct Dispatch: 0") {
		d.t.UsesWorker(&r.Source)
	}
	if parts := strings.Split(lex.After(r.Text, "Stepping: "), "/"); len(parts) == 3 {
		const digits = "0123456789abcdef"
		d.t.Describe(&r.Source, "gfx"+parts[0]+string(digits[lex.Int(parts[1])%16])+string(digits[lex.Int(parts[2])%16]), "")
	}
	if target := lex.After(r.Text, "for device: amdgcn-amd-amdhsa--"); target != "" {
		d.t.Describe(&r.Source, target[:lex.Name(target, 0)], "")
	}
}

// command reads what follows the word "Command":
//
//	(KernelExecution) enqueued: 0x73e2213ee450 to queue: 0x73e2ec01cb20
//	is enqueued: 0xa714d0
//	(CopyHostToDevice) is submitted: 0xa714d0
//	0x7c42110312b8 complete (Wall: 204005, CPU: 0, GPU: 360 us)
func (d *decoder) command(r *timeline.Record, s string) bool {
	var cmd timeline.Command
	r.Name, s = "Command", s[min(1, len(s)):]
	if strings.HasPrefix(s, "(") {
		cmd.Name = lex.Before(s[1:], ')')
		s = s[min(len(cmd.Name)+3, len(s)):]
		op := rocm.OperationOf(cmd.Name)
		if cmd.Category, cmd.Direction = op.Category, op.Direction; !op.Generic {
			cmd.Category = model.CategoryBarrier
		}
	}
	verb, rest, _ := strings.Cut(strings.TrimPrefix(s, "is "), " ")
	cmd.Handle = lex.Pointer(rest)
	switch {
	case verb == "enqueued:" && cmd.Handle != 0:
		cmd.Queue = lex.Pointer(lex.After(rest, "queue: "))
		d.t.Enqueue(r, &cmd)
	case verb == "submitted:" || verb == "processing:":
		d.t.Submitting(r, &cmd)
	case strings.HasPrefix(rest, "complete"):
		// "GPU: 0" means not measured, and "Wall" has an origin of its own.
		r.Key, r.Name = lex.Pointer(verb), "Command complete"
		d.t.Complete(r, model.Time(min(lex.Int(lex.After(rest, "GPU: ")), 1<<40)*1000))
	default:
		return false
	}
	return true
}

// arg reads "Arg0:  in = ptr:0x7fb050400000 obj:[0x7fb050400000-0x7fb0507d0900]".
func (d *decoder) arg(r *timeline.Record) {
	colon := lex.Name(r.Text, 3)
	b := append(d.args[:0], r.Text[3:colon]...)
	rest := r.Text[lex.Spaces(r.Text, min(colon+1, len(r.Text))):]
	d.args = append(append(b, ": "...), strings.TrimPrefix(rest, "= ")...)
	r.Name, r.Args = "kernel argument", lex.View(d.args)
	d.t.KernelArg(r)
}

// buffers returns the memory that a kernel's arguments point into.
func buffers(args string) (regions []model.Region) {
	for arg := range strings.SplitSeq(args, ", ") {
		pointer := lex.Pointer(lex.After(arg, "ptr:"))
		if pointer == 0 {
			continue
		}
		region := model.Region{Name: "argument " + lex.Before(arg, ':'), Address: pointer}
		low, high, _ := strings.Cut(lex.After(arg, " obj:["), "-")
		if from, to := lex.Pointer(low), lex.Pointer(high); from < to {
			region.Address, region.Size = from, to-from
		}
		regions = append(regions, region)
	}
	return regions
}

// shader reads "ShaderName : _Z8vadd_hipPKfS0_Pfi" and "Graph ShaderName : K, device id : 0".
func (d *decoder) shader(r *timeline.Record, name string, doubtful bool) lines.Kind {
	if r.Text[0] == 'G' {
		name, _, _ = strings.Cut(name, ", device id")
		if strings.HasPrefix(name, "[Graph ") { // a barrier between nodes
			d.t.Message(named(r))
			return lines.Record
		}
	}
	kernel := d.kernels.Name(name)
	if doubtful && !isWholeName(kernel) {
		return lines.Damaged
	}
	r.Name = "ShaderName"
	isBlit, isHelper := rocm.OwnKernel(name)
	d.t.Shader(r, &timeline.Shader{Name: kernel, Internal: isBlit, Helper: isHelper, Buffers: buffers})
	return lines.Record
}

// isWholeName reports whether kernel is a plain symbol or a demangled signature. A cut
// or spoiled name fails to demangle, or stops before its parameters.
func isWholeName(kernel string) bool {
	return !strings.HasPrefix(kernel, "_Z") && (!strings.Contains(kernel, " ") || strings.HasSuffix(kernel, ")") || strings.HasSuffix(kernel, "]"))
}

// packet reads a dispatch or a barrier:
//
//	SWq=P, HWq=P, id=1, Dispatch Header = 0xb02 (type=2, barrier=1, acquire=1, release=1), setup=3,
//	grid=[8192, 1, 1], workgroup=[256, 1, 1], ..., completion_signal=0x0, correlation_id=0, rptr=2139, wptr=2139
//
// An extended dispatch has "cluster_count=[16, 1, 1], cluster_size=[2, 1, 1]" in place of the grid.
func (d *decoder) packet(r *timeline.Record) {
	pk := timeline.Packet{Category: model.CategoryBarrier}
	r.Name = "Barrier packet"
	s, ring, indexed := r.Text, uint64(0), false
	var clusters timeline.Dims
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], '=')
		if i < 0 {
			break
		}
		at += i
		switch key, value := s[max(at-4, 0):at], s[at+1:]; key {
		case "HWq", " HWq":
			ring = lex.Pointer(value)
		case "rier":
			pk.Barrier = strings.HasPrefix(value, "1")
		case "grid":
			pk.Category, pk.Grid, r.Name = model.CategoryKernel, dims(value), "Dispatch packet"
		case "ount":
			pk.Category, clusters, r.Name = model.CategoryKernel, dims(value), "Dispatch packet"
		case "roup":
			if pk.Workgroup = dims(value); clusters[0] != 0 {
				for axis, groups := range dims(lex.After(s, "cluster_size=")) {
					pk.Grid[axis] = clusters[axis] * groups * pk.Workgroup[axis]
				}
			}
			at += max(strings.Index(value, ", completion_s"), 0)
		case "gnal":
			if strings.HasSuffix(s[:at], "completion_signal") {
				pk.Signal = lex.Pointer(value)
			}
		case "rptr":
			pk.Read = uint64(lex.Int(value))
		case "wptr":
			pk.Write, indexed = uint64(lex.Int(value)), true
		}
	}
	if indexed && pk.Read <= pk.Write+1 { // a graph's wptr is a slot, and falls behind rptr when the ring wraps
		pk.Ring = ring
	}
	d.t.Packet(r, &pk)
}

// copyPacket reads "HSA Async Copy dst=P, src=P, size=4096, wait_event=0x0, completion_signal=P" and its variants.
func (d *decoder) copyPacket(r *timeline.Record) bool {
	at := strings.Index(r.Text, "completion_signal=")
	if at < 0 || !strings.Contains(r.Text[:min(len(r.Text), len("HSA Async Blit Copy"))], " Copy") {
		return false
	}
	signal := lex.Pointer(r.Text[at+len("completion_signal="):])
	r.Name = "HSA Copy"
	d.t.Packet(r, &timeline.Packet{Category: model.CategoryCopy, Signal: signal, Bytes: lex.Int(lex.After(r.Text, " size="))})
	return true
}

// signal reads the only real device times in this log:
//
//	Signal = (0x7c43ccbff700), Translated start/end = 78415276445849 / 78415276806648, Elapsed = 360799 ns, ...
//	Signal = (0x7c43ccbff700), start = 78415276445849, end = 78415276806648 time taken= 360799 ns
func (d *decoder) signal(r *timeline.Record) bool {
	start, end := lex.After(r.Text, "start = "), lex.After(r.Text, ", end = ")
	if both := lex.After(r.Text, "Translated start/end = "); both != "" {
		start, end = both, lex.After(both, " / ")
	}
	times := timeline.Times{Signal: lex.Pointer(lex.After(r.Text, "(")), Start: model.Time(lex.Int(start)), End: model.Time(lex.Int(end))}
	return times.Signal != 0 && d.t.Measure(r, &times)
}
