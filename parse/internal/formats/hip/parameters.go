package hip

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// parameters gives the meaning of each positional argument, a letter for each, or "-" for none:
//
//	q stream    e event to record    a event to await    d device    f flags
//	t copy to, or free   s copy from   k copy kind   n bytes   h rows
//	2 4 a count of elements of that many bytes    E extent as {bytes,rows,slices}
//	G grid in blocks as {x,y,z}    B block as {x,y,z}
//	x y z grid in blocks    X Y Z grid in work-items    u v w block
var parameters = map[string]string{
	"hipLaunchKernel":                  "-GB--q",
	"hipExtLaunchKernel":               "-GB--q-e",
	"hipLaunchCooperativeKernel":       "-GB-q",
	"hipModuleLaunchKernel":            "-xyzuvw-q",
	"hipModuleLaunchCooperativeKernel": "-xyzuvw-q",
	"hipExtModuleLaunchKernel":         "-XYZuvw-q---e",
	"hipHccModuleLaunchKernel":         "-XYZuvw-q---e",
	"hipModuleLaunchKernelExt":         "-XYZuvw-q---e",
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
	"hipEventSynchronize":              "a",
	"hipEventQuery":                    "a",
	"hipEventElapsedTime":              "-aa",
	"hipStreamSynchronize":             "q",
	"hipStreamQuery":                   "q",
	"hipEventRecord":                   "eq",
	"hipEventRecordWithFlags":          "eq",
	"hipStreamWaitEvent":               "qa",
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
	"hipFreeAsync":                     "tq",
}

// readArguments fills e from the positional arguments of a call.
func (a *api) readArguments(e *format.Effect, args string, out *format.Records) {
	var blocks format.Dims
	for i := 0; i < len(a.parameters) && args != ""; i++ {
		var value string
		value, args = nextArg(args)
		switch role := a.parameters[i]; role {
		case 'q':
			e.Queue = a.queueOf(handle(value))
		case 'e':
			e.Event = handle(value)
		case 'a':
			e.Events = out.AppendHandle(e.Events, handle(value))
		case 't':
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
		case 'u', 'v', 'w':
			e.Workgroup[role-'u'] = uint64(number(value))
		}
	}
	rocm.SetBlocks(e, blocks)
}

// nextArg splits off the first argument. It looks for a comma and a space, because a locale can put bare commas in numbers.
func nextArg(args string) (value, rest string) {
	for space := 1; space < len(args); space++ {
		i := strings.IndexByte(args[space:], ' ')
		if i < 0 {
			break
		}
		space += i
		if args[space-1] == ',' {
			return args[:space-1], args[space+1:]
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
		if next != end+len(",000") {
			break
		}
		v, end = v*1000+group, next
	}
	return v
}

// dims reads "{256,1,1}" or "[256, 1, 1]". With a locale's commas in it, it gives up.
func dims(s string) (d format.Dims) {
	end := 0
	for i := range d {
		var v int64
		v, end = lex.Number(s, lex.Spaces(s, min(end+1, len(s))))
		d[i] = uint64(v)
	}
	if lex.At(s, end, ",") {
		return format.Dims{}
	}
	return d
}
