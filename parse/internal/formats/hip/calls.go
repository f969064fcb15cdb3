package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// parameters gives the meaning of each positional argument, a letter for each:
//
//	q stream    e event to record    w event to wait for    d device    f flags
//	t copy to   s copy from   k copy kind   n bytes   h rows   a address
//	2 4 a count of elements of that many bytes    E extent as {bytes,rows,slices}
//	G grid in blocks as {x,y,z}    B block as {x,y,z}
//	x y z grid in blocks    X Y Z grid in work-items    u v W block
var parameters = map[string]string{
	"hipLaunchKernel":                  "-GB--q",
	"hipExtLaunchKernel":               "-GB--q-e",
	"hipLaunchCooperativeKernel":       "-GB-q",
	"hipModuleLaunchKernel":            "-xyzuvW-q",
	"hipModuleLaunchCooperativeKernel": "-xyzuvW-q",
	"hipExtModuleLaunchKernel":         "-XYZuvW-q---e",
	"hipHccModuleLaunchKernel":         "-XYZuvW-q---e",
	"hipModuleLaunchKernelExt":         "-XYZuvW-q---e",
	"hipGraphLaunch":                   "-q",
	"hipMemcpy":                        "tsnk",
	"hipMemcpyAsync":                   "tsnkq",
	"hipMemcpyWithStream":              "tsnkq",
	"hipMemcpyHtoD":                    "tsn",
	"hipMemcpyDtoH":                    "tsn",
	"hipMemcpyDtoD":                    "tsn",
	"hipMemcpyHtoDAsync":               "tsnq",
	"hipMemcpyDtoHAsync":               "tsnq",
	"hipMemcpyDtoDAsync":               "tsnq",
	"hipMemcpyPeer":                    "t-s-n",
	"hipMemcpyPeerAsync":               "t-s-nq",
	"hipMemcpyToSymbol":                "--n-k",
	"hipMemcpyFromSymbol":              "--n-k",
	"hipMemcpyToSymbolAsync":           "--n-kq",
	"hipMemcpyFromSymbolAsync":         "--n-kq",
	"hipMemcpy2D":                      "t-s-nhk",
	"hipMemcpy2DAsync":                 "t-s-nhkq",
	"hipMemcpyHtoA":                    "---n",
	"hipMemcpyAtoH":                    "---n",
	"hipMemcpyDtoA":                    "---n",
	"hipMemcpyAtoD":                    "---n",
	"hipMemcpyAtoA":                    "----n",
	"hipMemcpyHtoAAsync":               "---nq",
	"hipMemcpyAtoHAsync":               "---nq",
	"hipMemcpyFromArrayAsync":          "----nkq",
	"hipMemcpy2DToArrayAsync":          "-----nhkq",
	"hipMemcpy2DFromArrayAsync":        "-----nhkq",
	"hipMemcpy3DAsync":                 "-q",
	"hipDrvMemcpy3DAsync":              "-q",
	"hipMemset":                        "t-n",
	"hipMemsetAsync":                   "t-nq",
	"hipMemsetD8":                      "t-n",
	"hipMemsetD8Async":                 "t-nq",
	"hipMemsetD16":                     "t-2",
	"hipMemsetD16Async":                "t-2q",
	"hipMemsetD32":                     "t-4",
	"hipMemsetD32Async":                "t-4q",
	"hipMemset2D":                      "t--nh",
	"hipMemset2DAsync":                 "t--nhq",
	"hipMemset3D":                      "--E",
	"hipMemset3DAsync":                 "--Eq",
	"hipMemPrefetchAsync":              "---q",
	"hipEventSynchronize":              "w",
	"hipEventQuery":                    "w",
	"hipEventElapsedTime":              "-ww",
	"hipStreamSynchronize":             "q",
	"hipStreamQuery":                   "q",
	"hipEventRecord":                   "eq",
	"hipEventRecordWithFlags":          "eq",
	"hipStreamWaitEvent":               "qw",
	"hipStreamCreateWithFlags":         "-f",
	"hipStreamCreateWithPriority":      "-f",
	"hipStreamBeginCapture":            "q",
	"hipStreamBeginCaptureToGraph":     "q",
	"hipStreamEndCapture":              "q",
	"hipLaunchHostFunc":                "q",
	"hipStreamAddCallback":             "q",
	"hipStreamWaitValue32":             "q",
	"hipStreamWaitValue64":             "q",
	"hipStreamWriteValue32":            "q",
	"hipStreamWriteValue64":            "q",
	"hipSetDevice":                     "d",
	"hipMallocAsync":                   "-nq",
	"hipMallocFromPoolAsync":           "-n-q",
	"hipFreeAsync":                     "aq",
}

// An api is what is known of a function.
type api struct {
	name       string
	callees    []string
	effect     *timeline.Effect
	parameters string
	pairing    timeline.Pairing
	flags      timeline.Flags
	perThread  bool // its null stream is the thread's own
}

func describe(name string) *api {
	base, perThread := strings.CutSuffix(name, "_spt")
	a := &api{name: strings.Clone(name), callees: callees[base], effect: rocm.Effect(base), parameters: parameters[base], perThread: perThread}
	switch e := a.effect; {
	case e == nil || a.parameters != "":
	case e.Op == timeline.Allocate:
		a.parameters = "-n"
	case e.Op == timeline.Free:
		a.parameters = "a"
	case e.Op == timeline.Other:
		a.effect = nil
	}
	if e := a.effect; e != nil {
		e.Joins = base == "hipStreamCreate" || base == "hipExtStreamCreateWithCUMask"
		if e.Op == timeline.Copy && !strings.Contains(base, "Async") && !strings.Contains(a.parameters, "q") {
			if e.Queue = timeline.DefaultQueue; perThread {
				e.Queue = timeline.ThreadQueue
			}
		}
		if e.Op == timeline.Allocate {
			a.flags |= timeline.Probe
		}
	}
	switch base {
	case "hipGetLastError", "hipExtGetLastError":
		a.pairing = timeline.EnterOnly
	case "hipModuleGetFunction", "hipModuleGetGlobal", "hipGetProcAddress":
		a.flags |= timeline.Probe
	case "hipModuleLaunchKernel", "hipExtModuleLaunchKernel":
		a.flags |= timeline.Quiet // during a capture they leave without a return line
	}
	if strings.HasSuffix(base, "Async") {
		a.flags |= timeline.Quiet
	}
	if strings.HasPrefix(base, "ihip") {
		a.flags |= timeline.Inner | timeline.Quiet // ihipModuleLaunchKernel prints a return only if it fails
	}
	return a
}

// submits reports whether the function launches a kernel or a copy.
func (a *api) submits() bool {
	return a.effect != nil && (a.effect.Op == timeline.Launch || a.effect.Op == timeline.Copy)
}

// enter reads " hipMalloc ( 0x7ffc04ebdd60, 4000000 )".
func (d *decoder) enter(l *lines.Line, r *timeline.Record) {
	r.Name = l.Text[l.Body:l.Mid]
	a := d.apis.Get(r.Name, describe)
	r.Pairing, r.Flags = a.pairing, a.flags
	if l.Verdict == lines.Partial {
		r.Flags |= timeline.Clipped
	} else {
		r.Args = lex.Trim(strings.TrimSuffix(l.Text[l.Mid+2:l.End], " )"))
	}
	if a.effect != nil {
		events := d.effect.Events[:0]
		d.effect, r.Effect = *a.effect, &d.effect
		if d.effect.Events = events; l.Verdict == lines.Partial {
			d.effect.Blocking = false // it may be a copy within one device
		}
		a.read(&d.effect, r.Args)
		if a.effect.Op == timeline.Free && isBefore57(l.Text[:l.Body]) {
			d.effect.Queue = timeline.DefaultQueue // the older of those releases wait for no other stream
		}
	}
	if a.callees != nil || len(d.callers) > 0 {
		d.nest(l, r, a)
	}
	d.t.Enter(r)
}

// isBefore57 reports whether a line's prefix has the bare pid that ROCm printed up to 5.6:
//
//	:3:hip_memory.cpp :620 : 9616777836 us: 4277 : [tid:0x7f2accbfe6c0]
func isBefore57(prefix string) bool {
	identity := lex.After(prefix, " us: ")
	return identity != "" && lex.IsDigit(identity[0])
}

// read fills e from positional arguments. They are split at comma and space,
// because a locale can put bare commas in numbers.
func (a *api) read(e *timeline.Effect, args string) {
	var blocks timeline.Dims
	for i := 0; i < len(a.parameters) && args != ""; i++ {
		var value string
		value, args = nextArg(args)
		switch role := a.parameters[i]; role {
		case 'q':
			if e.Queue = rocm.Stream(handle(value)); e.Queue == timeline.DefaultQueue && a.perThread {
				e.Queue = timeline.ThreadQueue
			}
		case 'e':
			e.Event = handle(value)
		case 'w':
			e.Events = append(e.Events, handle(value))
		case 't', 'a':
			e.Address = lex.Pointer(value)
		case 's':
			e.From = lex.Pointer(value)
		case 'k':
			rocm.SetCopyKind(e, value)
		case 'n':
			e.Bytes, e.Empty = number(value), value == "0"
		case 'h':
			e.Bytes, e.Empty = e.Bytes*number(value), e.Empty || value == "0"
		case '2', '4':
			e.Bytes, e.Empty = number(value)*int64(role-'0'), value == "0"
		case 'E':
			extent := dims(value)
			e.Bytes = int64(extent[0] * extent[1] * extent[2] & (lex.MaxNumber - 1))
		case 'd':
			e.Device = int(number(value))
		case 'f':
			e.Joins = value == "0"
		case 'G':
			blocks = dims(value)
		case 'B':
			e.Workgroup = dims(value)
		case 'x', 'y', 'z':
			blocks[role-'x'] = uint64(number(value))
		case 'X', 'Y', 'Z':
			e.Grid[role-'X'] = uint64(number(value))
		case 'u', 'v', 'W':
			e.Workgroup[role|0x20-'u'] = uint64(number(value))
		}
	}
	rocm.SetBlocks(e, blocks)
}

func nextArg(args string) (value, rest string) {
	for end := 1; end < len(args); end++ {
		i := strings.IndexByte(args[end:], ' ')
		if i < 0 {
			break
		}
		if end += i; args[end-1] == ',' {
			return args[:end-1], args[end+1:]
		}
	}
	return args, ""
}

// handle reads "stream:0x55d0", "char array:<null>" or a bare pointer.
func handle(value string) uint64 { return lex.Pointer(value[strings.IndexByte(value, ':')+1:]) }

// number reads a decimal that a locale may have grouped.
func number(value string) int64 {
	v, end := lex.Number(value, 0)
	for end < len(value) && v < lex.MaxNumber/1000 {
		group, next := lex.Number(value, end+1)
		if next != end+4 {
			break
		}
		v, end = v*1000+group, next
	}
	return v
}

// dims reads "{256,1,1}" or "[256, 1, 1]". With a locale's commas in it, it gives up.
func dims(s string) (d timeline.Dims) {
	end := 0
	for i := range d {
		var v int64
		v, end = lex.Number(s, lex.Spaces(s, min(end+1, len(s))))
		d[i] = uint64(v)
	}
	if lex.At(s, end, ",") {
		return timeline.Dims{}
	}
	return d
}

// exit reads "hipMalloc: Returned hipSuccess : 0x7fb050400000: duration: 46 us".
func (d *decoder) exit(l *lines.Line, r *timeline.Record) {
	r.Name = l.Text[l.Body:l.Mid]
	if r.Name == "ihipLaunchKernel" { // ROCm 4.3 enters under another name
		r.Name = "ihipModuleLaunchKernel"
	}
	helper := r.Name == "" || r.Name[0] != 'h' && r.Name[0] != '_' || strings.HasSuffix(r.Name, "_common")
	if helper {
		r.Flags = timeline.Helper
	}
	res := parseResult(l.Text[int(l.Mid)+len(": Returned ") : l.End])
	switch {
	case l.Verdict != lines.Partial:
		if r.Result, r.Outputs = res.code, res.outputs; res.outputs != "" {
			r.Out = handle(res.outputs)
		}
		if r.Name == "hipGetDevice" {
			if r.Out = uint64(lex.Int(res.outputs)); res.outputs == "" { // up to 6.3 it does not say which
				r.Flags |= timeline.NoResult
			}
		}
		if res.duration >= 0 {
			r.Duration = model.Time(res.duration * 1000)
			r.Flags |= timeline.HasDuration
		}
	case res.delimited && (res.code == "hipSuccess" || strings.HasPrefix(res.code, "hipError")):
		if r.Result = res.code; r.Name == "hipGetDevice" {
			r.Flags |= timeline.NoResult
		}
	default:
		r.Flags |= timeline.NoResult
	}
	if r.Result != "hipSuccess" && r.Result != "HIPRTC_SUCCESS" && r.Result != "" {
		if r.Status = model.StatusFailed; helper || isNormalAnswer(r.Name, r.Result) {
			r.Status = model.StatusNegative
		}
	}
	if r.Status == model.StatusFailed && d.apis.Get(r.Name, describe).submits() {
		r.Flags |= timeline.Submits
	}
	d.unnest(r)
	d.t.Exit(r)
}

// isNormalAnswer knows the codes that healthy programs expect, and the calls that only repeat one.
func isNormalAnswer(name, code string) bool {
	switch code {
	case "hipErrorNotReady", "hipErrorPeerAccessAlreadyEnabled", "hipErrorHostMemoryAlreadyRegistered":
		return true
	case "hipErrorInvalidValue": // how a program learns that a pointer is plain host memory
		return lex.HasAny(name, "PointerGetAttribute", "hipMemGetAddressRange", "hipHostGetDevicePointer")
	}
	return name == "hipPeekAtLastError" || name == "hipGetLastError"
}
