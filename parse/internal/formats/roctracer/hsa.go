package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// decodeHSA reads one of the tool's HSA calls:
//
//	hsa_agent_get_info(, 17, 0x7ffe30b97814) = 0 :6
func decodeHSA(l *format.Line, out *format.Records) {
	s := l.Text
	r := addInterval(format.Span, l, lex.Int(s), out)
	r.Name, r.Layer = s[l.Body:l.Mid], format.LayerDriver
	if l.Is != format.Partial {
		result, id, _ := strings.Cut(strings.TrimPrefix(s[l.End:], resultMark), idMark)
		r.Args, r.Result, r.Status = s[l.Mid+1:l.End], result, hsaStatus(r.Name, result)
		readHSAID(r, id)
	}
	base := effectsByName.Get(r.Name)
	if base != nil && base.Op == format.Copy {
		r.Effect = out.NewEffect()
		r.Effect.Op, r.Effect.Bytes = format.Copy, hsaCopySize(r.Name, r.Args)
	}
}

// readHSAID gives a call its id. After a string argument that is printed in hex with
// no prefix, so one that could be in either base is left in Text, for hsaIDs to settle.
func readHSAID(r *format.Record, id string) {
	decimal, end := lex.Number(id, 0)
	switch {
	case end < len(id):
		setCallID(r, hexID(id))
	case takesString(r.Name):
		r.Text = id
	default:
		setCallID(r, decimal)
	}
}

func hexID(text string) int64 {
	id, _ := lex.Hex(text, 0)
	return int64(id % lex.MaxNumber)
}

// hsaIDs follows the ids of a file's HSA calls, which rise in small steps.
type hsaIDs struct{ last int64 }

// settle reads an id that was left in Text in the base that puts it nearer to the last one.
func (ids *hsaIDs) settle(r *format.Record) {
	if r.Text != "" {
		id, hex := lex.Int(r.Text), hexID(r.Text)
		if distance(hex, ids.last) < distance(id, ids.last) {
			id = hex
		}
		setCallID(r, id)
		r.Text = ""
	}
	if r.CorrelationID != 0 {
		ids.last = r.CorrelationID
	}
}

// hsaCopySize returns the bytes of a copy, or 0 for a rectangle, whose size is not printed:
//
//	hsa_amd_memory_async_copy(0x7f0f29a00000, , 0x7f0f28000000, , 4194304, 0, 0, )
func hsaCopySize(call, args string) int64 {
	if strings.HasSuffix(call, "_rect") {
		return 0
	}
	const argsBeforeSize = 4
	for range argsBeforeSize {
		args = lex.After(args, ", ")
	}
	return numberOf(strings.TrimPrefix(args, "<uint64_t "))
}

// The HSA statuses, other than 0, that are no errors.
const (
	hsaInfoBreak     = 1
	hsaCUMaskReduced = 44
)

// hsaStatus tells an error code from the values that some calls return. A code
// is in hex after a string argument, so its size says nothing.
func hsaStatus(call, result string) model.Status {
	switch code := lex.Int(result); {
	case code <= hsaInfoBreak || code == hsaCUMaskReduced:
		return model.StatusOK
	case lex.HasAny(call, "_signal_load", "_signal_wait", "_signal_exchange", "_signal_cas", "_index_", "hsaKmt"): // these return no HSA status
		return model.StatusOK
	case lex.HasAny(call, "_get_", "_info", "_lock"): // the runtime asks these to find things out
		return model.StatusNegative
	}
	return model.StatusFailed
}
