package sycl

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A transfer is what the name of a copy or a fill says on a device's line.
type transfer struct {
	name      string // without the size, so that copies of all sizes count together
	direction model.Direction
	bytes     int64
}

// readTransfer reads the names that unitrace, ze_tracer and the Intercept Layer give:
//
//	zeCommandListAppendMemoryCopy(M2D)[1048576]
//	zeCommandListAppendMemoryFill(D)[4096 bytes]
//	clEnqueueMemcpyINTEL( HtoD; 4096 bytes )
func readTransfer(name string) transfer {
	t := transfer{name: name}
	tags := name[lex.Name(name, 0):]
	t.direction = directionOf(strings.TrimLeft(tags, "( "))

	rest, closed := strings.CutSuffix(name, "]")
	if !closed {
		rest = strings.TrimSuffix(name, " )")
	}
	rest, hasUnit := strings.CutSuffix(rest, " bytes")
	digits := lex.Back(rest, len(rest), lex.IsDigit)
	hasSize := digits < len(rest) && (closed || hasUnit)
	if !hasSize {
		return t
	}
	t.bytes = lex.Int(rest[digits:])
	t.name = strings.TrimRight(rest[:digits], "[(; ")
	if strings.Count(t.name, "(") > strings.Count(t.name, ")") {
		t.name += " )"
	}
	return t
}

// directionOf reads "M2D" or "MtoD" at the start of s. M is plain host memory, H is host USM and
// D is device memory. S is shared memory, which may lie on either side, so it gives no direction.
func directionOf(s string) model.Direction {
	var to byte
	switch {
	case len(s) > 2 && s[1] == '2':
		to = s[2]
	case len(s) > 3 && s[1:3] == "to":
		to = s[3]
	default:
		return model.DirectionUnknown
	}
	from := s[0]
	onHost := func(kind byte) bool { return kind == 'M' || kind == 'H' }
	switch {
	case onHost(from) && to == 'D':
		return model.DirectionHostToDevice
	case from == 'D' && onHost(to):
		return model.DirectionDeviceToHost
	case from == 'D' && to == 'D':
		return model.DirectionDeviceToDevice
	case onHost(from) && onHost(to):
		return model.DirectionHostToHost
	}
	return model.DirectionUnknown
}
