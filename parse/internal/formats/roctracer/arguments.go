package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// effectsByName holds what each call does, as far as its name tells.
var effectsByName = symbol.NewMemo(func(name string) *format.Effect {
	e := rocm.Effect(name)
	if e == nil || e.Op != format.Copy {
		return e
	}
	takesStream := strings.HasSuffix(name, "Async") || strings.HasSuffix(name, "WithStream")
	if strings.HasPrefix(name, "hip") && !takesStream {
		e.Queue = format.DefaultQueue
	}
	return e
})

// effectOf returns what a call does, or nil. An effect whose Op is Other is shared, and must not be changed.
// The arguments are named, in the tool's way or in that of the callbacks:
//
//	ptr=0x7f6c121ff010, size=4194304
//	ptr(0x7ffe3359ea58) size(0x400000)
func effectOf(call, args string, out *format.Records) *format.Effect {
	base := effectsByName.Get(call)
	if base == nil || base.Op == format.Other {
		return base
	}
	a := arguments{call: call, effect: out.NewEffect()}
	*a.effect = *base
	for args != "" {
		keyEnd := lex.Name(args, 0)
		key, rest := args[:keyEnd], args[keyEnd:]
		switch {
		case key == "" || !startsValue(rest):
		case key == "kernel":
			rest = a.readKernel(rest[1:])
		default:
			a.read(key, rest[1:])
		}
		args = afterSpace(rest)
	}
	rocm.SetBlocks(a.effect, a.blocks)
	return a.effect
}

func startsValue(s string) bool { return s != "" && (s[0] == '=' || s[0] == '(') }

// afterSpace returns what follows the first space in s, or "" if there is none.
func afterSpace(s string) string {
	space := strings.IndexByte(s, ' ')
	if space < 0 {
		return ""
	}
	return s[space+1:]
}

// arguments fills the effect of a call from its arguments.
type arguments struct {
	call   string
	effect *format.Effect
	blocks format.Dims // the grid, in workgroups
	width  int64
}

// read takes one argument. value runs on to the end of them all.
func (a *arguments) read(key, value string) {
	e := a.effect
	switch key {
	case "stream", "hStream":
		e.Queue = rocm.Stream(lex.Pointer(value))
	case "sizeBytes", "size", "ByteCount":
		e.Bytes = numberOf(value)
	case "count":
		if e.Op == format.Copy {
			e.Bytes = product(lex.Int(value), elementSize(a.call))
		}
	case "width":
		a.width = lex.Int(value)
	case "height":
		if e.Op == format.Copy && strings.Contains(a.call, "2D") { // a 3D extent may count elements
			e.Bytes = product(a.width, lex.Int(value))
		}
	case "kind":
		rocm.SetCopyKind(e, value[:lex.Name(value, 0)])
	case "ptr":
		e.Address = lex.Pointer(value)
	case "numBlocks", "gridDim":
		a.blocks = dims(value)
	case "gridDimX", "gridDimY", "gridDimZ":
		setAxis(&a.blocks, key, value)
	case "globalWorkSizeX", "globalWorkSizeY", "globalWorkSizeZ":
		setAxis(&e.Grid, key, value)
	case "dimBlocks":
		e.Workgroup = dims(value)
	case "blockDimX", "blockDimY", "blockDimZ", "localWorkSizeX", "localWorkSizeY", "localWorkSizeZ":
		if strings.HasPrefix(value, "{") { // hipLaunchCooperativeKernel calls all three blockDimX
			e.Workgroup = dims(value)
		} else {
			setAxis(&e.Workgroup, key, value)
		}
	}
}

// readKernel takes the name that s starts with, which may hold spaces and brackets, and returns what follows it:
//
//	transpose(float*, int)) stream(0)
//	"_Z9transposePfi") stream(0)
func (a *arguments) readKernel(s string) (rest string) {
	end := strings.LastIndex(s, ") stream(")
	if end < 0 {
		end = max(len(s)-1, 0)
	}
	a.effect.Name = symbol.Kernel(strings.Trim(s[:end], `"`))
	return s[end:]
}

// setAxis sets the dimension that key ends with, which is X, Y or Z.
func setAxis(d *format.Dims, key, value string) {
	d[key[len(key)-1]-'X'] = uint64(lex.Int(value))
}

// elementSize returns the bytes in each unit of a copy's "count".
func elementSize(call string) int64 {
	switch {
	case strings.HasPrefix(call, "hipMemsetD16"):
		return 2
	case strings.HasPrefix(call, "hipMemsetD32"):
		return 4
	}
	return 1
}

// product returns a size, or 0 if it is too large to be one.
func product(a, b int64) int64 {
	if b == 0 || a >= lex.MaxNumber/b {
		return 0
	}
	return a * b
}

// dims reads the size that s starts with:
//
//	{z=1, y=256, x=256}
func dims(s string) (d format.Dims) {
	if !strings.HasPrefix(s, "{") {
		return d
	}
	s = lex.Before(s, '}')
	for i := 1; i+2 < len(s); i++ {
		isAxis := 'x' <= s[i] && s[i] <= 'z'
		if isAxis && s[i+1] == '=' {
			d[s[i]-'x'] = uint64(lex.Int(s[i+2:]))
		}
	}
	return d
}
