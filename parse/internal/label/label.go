// Package label words the values that spans and tracks show: stream handles, launch
// sizes, and the names of device work that no record names. It owns only scratch text.
package label

import (
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// NotMeasured ends the name of a track whose times are there only to draw it.
const NotMeasured = " (not measured)"

// NotPlaced ends the name of a track whose lengths were measured on another clock than the one it is drawn on.
const NotPlaced = " (lengths measured, places not)"

// The names of device work that no record names.
const (
	Kernel  = "KernelExecution"
	Graph   = "Graph"
	Barrier = "Barrier"
)

// WaitEnded names the instant that device work points to. An arrow to the wait
// itself would be reversed by newer Perfetto, since the wait often began first.
const WaitEnded = "wait completed"

var copies = [...]string{
	model.DirectionUnknown:        "Copy",
	model.DirectionHostToDevice:   "CopyHostToDevice",
	model.DirectionDeviceToHost:   "CopyDeviceToHost",
	model.DirectionDeviceToDevice: "CopyDeviceToDevice",
	model.DirectionHostToHost:     "CopyHostToHost",
	model.DirectionFill:           "FillBuffer",
}

// Copy returns the name of a copy.
func Copy(direction model.Direction) string { return copies[direction] }

// GPU returns a name such as "GPU 0" or "GPU agent 2", or "" for a negative number, which stands for none.
// kind says what the number counts, if not GPUs alone.
func GPU(kind string, number int64) string {
	const leastHandle = 1 << 20 // no machine counts its devices that far
	name := strings.TrimSpace("GPU " + kind)
	switch {
	case number < 0:
		return ""
	case number >= leastHandle:
		return name + " 0x" + strconv.FormatInt(number, 16)
	}
	return name + " " + strconv.FormatInt(number, 10)
}

// Scratch is room for the labels of one span. Each is valid until its method is called again.
type Scratch struct{ stream, sizes []byte }

// Stream returns the text of a queue's handle.
func (s *Scratch) Stream(handle uint64) string {
	switch handle {
	case format.UnknownQueue:
		return ""
	case format.DefaultQueue:
		return "default"
	case format.ThreadQueue:
		return "per-thread"
	}
	s.stream = strconv.AppendUint(append(s.stream[:0], "0x"...), handle, 16)
	return lex.View(s.stream)
}

// Sizes returns a grid and a workgroup as one text for SetSizes, or "" if neither is known.
func (s *Scratch) Sizes(grid, workgroup *format.Dims) string {
	if grid[0] == 0 && workgroup[0] == 0 {
		return ""
	}
	s.sizes = appendDims(s.sizes[:0], grid)
	s.sizes = append(s.sizes, ';')
	s.sizes = appendDims(s.sizes, workgroup)
	return lex.View(s.sizes)
}

// SetSizes gives a span the sizes that Scratch.Sizes worded.
func SetSizes(span *model.Span, sizes string) {
	span.Grid, span.Workgroup, _ = strings.Cut(sizes, ";")
}

// appendDims appends a size as "256, 1, 1".
func appendDims(text []byte, dims *format.Dims) []byte {
	for i, n := range dims {
		if n == 0 {
			break
		}
		if i > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendUint(text, n, 10)
	}
	return text
}

// SetEffect gives the span of a call the size and the stream that the call names.
func (s *Scratch) SetEffect(span *model.Span, e *format.Effect) {
	span.Bytes = e.Bytes
	if e.Op.Submits() || e.Op == format.WaitQueue || e.Op == format.Execute {
		span.Stream = s.Stream(e.Queue)
	}
}
