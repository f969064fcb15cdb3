package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// decodeEnter reads "hipMalloc ( 0x7ffc04ebdd60, 4000000 )".
func decodeEnter(line *format.Line, out *format.Records) {
	r := out.Add(format.Enter, line)
	r.Name = line.Text[line.Body:line.Mid]
	a := apis.Get(r.Name)
	r.Pairing = a.pairing
	r.Flags |= a.flags
	if a.mayNest(prefixOf(line)) {
		r.Form = formCaller
	}
	cut := line.Is == format.Partial
	if cut {
		r.Flags |= format.Clipped
	} else {
		r.Args = lex.Trim(strings.TrimSuffix(line.Text[int(line.Mid)+len(" ("):line.End], " )"))
	}
	if a.effect == nil {
		return
	}
	r.Effect = out.NewEffect()
	*r.Effect = *a.effect
	a.readArguments(r.Effect, r.Args, out)
	if cut {
		r.Effect.Blocking = false // it may be a copy within one device
	}
	if a.effect.Op == format.Free && isBefore57(prefixOf(line)) {
		r.Effect.Queue = format.DefaultQueue // the older of those releases wait for no other stream
	}
}

// decodeReturn reads "hipMalloc: Returned hipSuccess : 0x7fb050400000: duration: 46 us".
func decodeReturn(line *format.Line, out *format.Records) {
	r := out.Add(format.Exit, line)
	r.Name = line.Text[line.Body:line.Mid]
	if r.Name == "ihipLaunchKernel" { // ROCm 4.3 enters under another name
		r.Name = "ihipModuleLaunchKernel"
	}
	if isHelper(r.Name) {
		r.Flags |= format.Helper
	}
	res := parseResult(line.Text[int(line.Mid)+len(returned) : line.End])
	switch {
	case line.Is != format.Partial:
		res.fill(r)
	case res.hasSureCode():
		r.Result = res.code
	default:
		r.Flags |= format.NoResult
	}
	if r.Name == "hipGetDevice" {
		r.Out = uint64(lex.Int(r.Outputs))
		if r.Outputs == "" { // up to 6.3 it does not say which
			r.Flags |= format.NoResult
		}
	}
	r.Status = statusOf(r)
	if r.Status == model.StatusFailed && apis.Get(r.Name).submits() {
		r.Flags |= format.Submits
	}
}

// isHelper reports whether a function is one of the runtime's own that print a return and no enter.
func isHelper(name string) bool {
	isAPI := strings.HasPrefix(name, "h") || strings.HasPrefix(name, "_")
	return !isAPI || strings.HasSuffix(name, "_common")
}

// statusOf says whether the result of the Exit r is a failure.
func statusOf(r *format.Record) model.Status {
	switch r.Result {
	case "hipSuccess", "HIPRTC_SUCCESS", "":
		return model.StatusOK
	}
	if r.Flags.Has(format.Helper) || isNormalAnswer(r.Name, r.Result) {
		return model.StatusNegative
	}
	return model.StatusFailed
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
