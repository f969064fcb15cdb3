package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// effectOf reads a call's named arguments, as "size=4" or as "size(0x4)".
func (d *shared) effectOf(name, args string) *timeline.Effect {
	base := d.effects.Get(name, rocm.Effect)
	if base == nil || base.Op == timeline.Other {
		return base
	}
	e := &d.effect
	if *e = *base; e.Op == timeline.Copy && strings.HasPrefix(name, "hip") && !strings.HasSuffix(name, "Async") && !strings.HasSuffix(name, "WithStream") {
		e.Queue = timeline.DefaultQueue
	}
	var blocks timeline.Dims
	var width int64
	for i := 0; i < len(args); i += len(lex.Before(args[i:], ' ')) + 1 {
		end := lex.Name(args, i)
		if end == i || end == len(args) || args[end] != '=' && args[end] != '(' {
			i = end
			continue
		}
		value := args[end+1:]
		switch key := args[i:end]; key {
		case "stream", "hStream":
			e.Queue = rocm.Stream(lex.Pointer(value))
		case "sizeBytes", "size", "ByteCount":
			e.Bytes = int64(lex.Handle(value) % lex.MaxNumber)
		case "count":
			if e.Op == timeline.Copy {
				e.Bytes = product(lex.Int(value), elementSize(name))
			}
		case "width":
			width = lex.Int(value)
		case "height":
			if e.Op == timeline.Copy && strings.Contains(name, "2D") { // a 3D extent may count elements
				e.Bytes = product(width, lex.Int(value))
			}
		case "kind":
			rocm.SetCopyKind(e, value[:lex.Name(value, 0)])
		case "ptr":
			e.Address = lex.Pointer(value)
		case "numBlocks", "gridDim":
			blocks = dims(value)
		case "gridDimX", "gridDimY", "gridDimZ":
			blocks[key[len(key)-1]-'X'] = uint64(lex.Int(value))
		case "globalWorkSizeX", "globalWorkSizeY", "globalWorkSizeZ":
			e.Grid[key[len(key)-1]-'X'] = uint64(lex.Int(value))
		case "dimBlocks":
			e.Workgroup = dims(value)
		case "blockDimX", "blockDimY", "blockDimZ", "localWorkSizeX", "localWorkSizeY", "localWorkSizeZ":
			if strings.HasPrefix(value, "{") { // hipLaunchCooperativeKernel calls all three blockDimX
				e.Workgroup = dims(value)
			} else {
				e.Workgroup[key[len(key)-1]-'X'] = uint64(lex.Int(value))
			}
		case "kernel": // kernel(transpose(float*, int)) stream(0), or kernel("_Z9transposePfi") stream(0)
			stop := strings.LastIndex(value, ") stream(")
			if stop < 0 {
				stop = max(len(value)-1, 0)
			}
			e.Name, end = d.kernels.Name(strings.Trim(value[:stop], `"`)), end+stop
		}
		i = end
	}
	rocm.SetBlocks(e, blocks)
	return e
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

// dims reads "{z=1, y=256, x=256}".
func dims(s string) (d timeline.Dims) {
	if strings.HasPrefix(s, "{") {
		s = lex.Before(s, '}')
		for i := 1; i+2 < len(s); i++ {
			if s[i+1] == '=' && s[i]-'x' < 3 {
				d[s[i]-'x'] = uint64(lex.Int(s[i+2:]))
			}
		}
	}
	return d
}
