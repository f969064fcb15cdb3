package rocprof

import (
	"maps"
	"slices"

	"github.com/tracemend/tracemend/parse/format"
)

// A callJoiner makes one call of the two entries that some builds of rocprofv2 print for it.
//
//	Record [1], Domain(HIP_API_DOMAIN), Begin(5), Correlation ID( 1), Function(hipMalloc)
//	Record [2], Domain(HIP_API_DOMAIN), End(9), Correlation ID( 1), Function(hipMalloc)
type callJoiner struct {
	begun map[format.Key]*format.Record // the calls whose ends are still to come
}

// maxBegun bounds the calls that wait for their ends. There is one for each busy thread.
const maxBegun = 1 << 12

func (j *callJoiner) Fold(r *format.Record, out *format.Records) {
	switch {
	case r.Kind != format.Piece:
		out.Pass(r)
	case r.End == 0:
		j.begin(r, out)
	default:
		j.end(r, out)
	}
}

func (j *callJoiner) begin(r *format.Record, out *format.Records) {
	isRepeat := j.begun[r.Key] != nil // the ids have started again
	if isRepeat || len(j.begun) >= maxBegun {
		j.release(out)
	}
	j.begun[r.Key] = clone(r)
}

func (j *callJoiner) end(r *format.Record, out *format.Records) {
	begin := j.begun[r.Key]
	if begin == nil || begin.Name != r.Name {
		r.Kind = format.Unreadable
	} else {
		delete(j.begun, r.Key)
		r.Kind, r.Line, r.Time = format.Span, begin.Line, begin.Time
	}
	out.Pass(r)
}

func (j *callJoiner) Flush(why format.Break, out *format.Records) (more bool) {
	if why >= format.Gap {
		j.release(out)
	}
	return false
}

// release passes on the calls that never ended, in the order of their ids.
func (j *callJoiner) release(out *format.Records) {
	for _, key := range slices.Sorted(maps.Keys(j.begun)) {
		r := j.begun[key]
		r.Kind, r.Pairing = format.Enter, format.Nested
		r.Key, r.CorrelationID, r.Effect = 0, 0, nil
		out.Pass(r)
	}
	clear(j.begun)
}
