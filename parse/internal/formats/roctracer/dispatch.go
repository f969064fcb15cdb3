package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/counter"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

const kernelNameKey = `kernel-name("`

// decodeDispatch reads a kernel in results.txt. It is a Piece, since its counters follow on lines of their own.
//
//	dispatch[0], gpu-id(0), queue-id(0), pid(7), grd(1024), wgr(16), kernel-name("k"), time(1,2,3,4)
func decodeDispatch(l *format.Line, out *format.Records) {
	fields, rest, _ := strings.Cut(l.Text, kernelNameKey)
	nameEnd := max(strings.LastIndex(rest, `")`), 0)

	w := out.NewWork()
	w.Category, w.Name = model.CategoryKernel, symbol.Kernel(rest[:nameEnd])
	w.Site.Device = numberAfter(fields, "gpu-id(", "gpu_id(")
	w.Site.Queue = numberAfter(fields, "queue-id(", "queue_id(")
	w.Grid[0] = uint64(numberAfter(fields, " grd("))
	w.Workgroup[0] = uint64(numberAfter(fields, " wgr("))

	r := out.Add(format.Piece, l)
	r.Layer, r.Work = format.LayerDriver, w
	r.Time, r.End = dispatchTimes(rest[nameEnd:])
	if r.Time > 0 && l.Is != format.Partial {
		r.Clock = format.Boot
		r.Flags |= format.Late
	}
}

// numberAfter returns the number behind the first of keys that s has, or 0.
func numberAfter(s string, keys ...string) int64 {
	for _, key := range keys {
		value := lex.After(s, key)
		if value != "" {
			return lex.Int(value)
		}
	}
	return 0
}

// dispatchTimes reads when a kernel ran. Of four times, those are the middle two.
//
//	time(1,2,3,4)
//	start_time(2), end_time(3)
func dispatchTimes(s string) (start, end model.Time) {
	times := lex.Between(s, " time(", ')')
	if strings.Count(times, ",") != 3 {
		return model.Time(numberAfter(s, "start_time(")), model.Time(numberAfter(s, "end_time("))
	}
	fromSecond := lex.After(times, ",")
	return model.Time(lex.Int(fromSecond)), model.Time(numberAfter(fromSecond, ","))
}

// splitCounter takes apart the line of a counter:
//
//	SQ_WAVES (4)
//	, GRBM_COUNT (1.2e+06)
func splitCounter(s string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimPrefix(s, ", "), " (")
	return name, strings.TrimSuffix(value, ")")
}

func isCounter(s string) bool {
	name, value := splitCounter(s)
	isWord := name != "" && !strings.Contains(name, " ")
	isNumber := value != "" && strings.Trim(value, "0123456789.e+-") == ""
	return isWord && isNumber
}

// decodeCounter gives a Piece whose Name and Text are those of the counter.
func decodeCounter(l *format.Line, out *format.Records) {
	r := out.Add(format.Piece, l)
	r.Name, r.Text = splitCounter(l.Text)
}

// A heldDispatch is a kernel of results.txt that waits for its counters.
type heldDispatch struct {
	isHeld   bool
	record   format.Record
	work     format.Work
	name     []byte
	counters []model.Arg
	names    intern.Table // of the counters
}

// maxCounterNames bounds the names that are kept. A GPU has some hundreds of counters.
const maxCounterNames = 1 << 16

func (d *heldDispatch) hold(r *format.Record) {
	d.isHeld, d.record, d.work = true, *r, *r.Work
	d.name = append(d.name[:0], r.Work.Name...)
	// The last list went out with its record. The next is most likely as long.
	d.counters = make([]model.Arg, 0, len(d.counters))
	if d.names.Len() >= maxCounterNames {
		d.names.Reset()
	}
}

// addCounter reports false if there is no kernel to add it to, or the value is no number.
func (d *heldDispatch) addCounter(name, value string) bool {
	arg, isNumber := counter.Arg("", value)
	if !d.isHeld || !isNumber {
		return false
	}
	arg.Name = d.names.Keep(name)
	d.counters = append(d.counters, arg)
	return true
}

// release adds the kernel, if one is held.
func (d *heldDispatch) release(out *format.Records) {
	if !d.isHeld {
		return
	}
	d.isHeld = false
	r := out.New(format.Span)
	*r = d.record
	r.Kind, r.Extra, r.Work = format.Span, d.counters, out.NewWork()
	*r.Work = d.work
	r.Work.Name = out.Keep(d.name)
}
