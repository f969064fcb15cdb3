package export

import (
	"math"
	"slices"
	"strconv"

	"github.com/tracemend/tracemend/model"
)

// An arg is one argument of an event, as both formats write it.
type arg struct {
	key    argKey
	kind   argKind
	number int64
	text   string
	extra  *model.Arg // when key is keyExtra
}

type argKey uint8

const (
	keyLine argKey = iota
	keyFile
	keyArgs
	keyResult
	keyOutputs
	keyText
	keyBytes
	keyGrid
	keyWorkgroup
	keyStream
	keyCorrelation
	keyExternal
	keyKernel
	keyTiming
	keyDoneBy
	keyUnfinished
	keyFailed
	keyExtra
)

// argNames are the names that users write SQL against.
var argNames = [keyExtra]string{
	"line", "file", "args", "result", "outputs", "text", "bytes", "grid", "workgroup", "stream",
	"correlation_id", "external_id", "kernel", "timing", "done_by", "unfinished", "failed",
}

type argKind uint8

const (
	kindInt argKind = iota
	kindText
	kindWord // text from a small set, worth interning
	kindTrue
	kindFloat
)

// An argList is reused from span to span.
type argList []arg

func (a *argList) number(key argKey, v int64) {
	if v != 0 {
		*a = append(*a, arg{key: key, number: v})
	}
}

func (a *argList) text(key argKey, kind argKind, s string) {
	if s != "" {
		*a = append(*a, arg{key: key, kind: kind, text: s})
	}
}

// of replaces the list with the arguments of s.
func (a *argList) of(s *model.Span, withFile bool) {
	*a = (*a)[:0]
	a.number(keyLine, s.Line)
	if withFile {
		a.text(keyFile, kindWord, s.File)
	}
	a.text(keyArgs, kindText, s.Args)
	a.text(keyResult, kindWord, s.Result)
	a.text(keyOutputs, kindText, s.Outputs)
	a.text(keyText, kindText, s.Text)
	a.number(keyBytes, s.Bytes)
	a.text(keyGrid, kindWord, s.Grid)
	a.text(keyWorkgroup, kindWord, s.Workgroup)
	a.text(keyStream, kindWord, s.Stream)
	a.number(keyCorrelation, s.CorrelationID)
	a.number(keyExternal, s.ExternalID)
	a.text(keyKernel, kindWord, s.Kernel)
	if s.Timing != model.TimingMeasured {
		a.text(keyTiming, kindWord, s.Timing.String())
	}
	a.number(keyDoneBy, s.DoneBy)
	if s.Status == model.StatusUnfinished {
		*a = append(*a, arg{key: keyUnfinished, kind: kindTrue})
	}
	if s.Status == model.StatusFailed {
		*a = append(*a, arg{key: keyFailed, kind: kindTrue})
	}
	for i := range s.Extra {
		*a = append(*a, extraArg(&s.Extra[i]))
	}
}

// extraArg writes whole numbers as integers, and as text what JSON cannot hold.
func extraArg(x *model.Arg) arg {
	a := arg{key: keyExtra, extra: x, kind: kindText, text: x.Text}
	switch v := x.Number; {
	case x.Text != "":
	case math.IsNaN(v) || math.IsInf(v, 0):
		a.text = strconv.FormatFloat(v, 'g', -1, 64)
	case v == math.Trunc(v) && math.Abs(v) < 1<<63:
		a.kind, a.number = kindInt, int64(v)
	default:
		a.kind = kindFloat
	}
	return a
}

// extraName keeps an extra argument from replacing one of ours.
func extraName(x *model.Arg) string {
	if x.Name == "" || slices.Contains(argNames[:], x.Name) {
		return x.Name + "_"
	}
	return x.Name
}
