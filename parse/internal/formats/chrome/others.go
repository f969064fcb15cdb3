package chrome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// readGeneral fills in a slice of a tool that has no rules of its own here. It stays on its thread, and keeps the tool's category.
func readGeneral(s *slice, e *event, l *layout) {
	p := l.processOf(s.place)
	isJAXFrame := e.category == "" && strings.HasPrefix(e.name, "$") // "$profiler.py:307 trace"
	switch {
	case isJAXFrame || strings.EqualFold(e.category, "FEE"): // VizTracer's "function entry and exit"
		s.Category = model.CategoryFrame
	case e.category == "gpu_op": // unitrace's
		s.Category, s.Direction = workNamed(e.name)
		s.row = p.row(model.Track{Kind: model.TrackQueue, Name: cmp.Or(nameIn(s.place.label), "GPU queue "+e.tid)})
		return
	case e.category != "":
		s.Extra = append(s.Extra, model.TextArg("cat", e.category))
	}
	s.row = p.thread(s.place)
}

// workNamed tells device work by its name, which is that of a kernel or of the runtime's command.
func workNamed(name string) (model.Category, model.Direction) {
	isCommand := isDriverCall(name) || strings.HasPrefix(name, "Copy") || name == "FillBuffer"
	switch {
	case name == "Marker" || isCommand && lex.HasAny(name, "Barrier", "Event", "Marker"):
		return model.CategoryBarrier, model.DirectionUnknown
	case isCommand && lex.HasAny(name, "Copy", "Fill", "Buffer"):
		return model.CategoryCopy, directionOf(name)
	}
	return model.CategoryKernel, model.DirectionUnknown
}

// directionWords are how the names of copies say where they go: "Memcpy HtoD (Pinned -> Device)", "CopyHostToDevice".
var directionWords = [...][]string{
	model.DirectionHostToDevice:   {"HtoD", "HtoA", "HostToDevice", "HOST_TO_DEVICE", "H2D", "M2D"},
	model.DirectionDeviceToHost:   {"DtoH", "AtoH", "DeviceToHost", "DEVICE_TO_HOST", "D2H", "D2M"},
	model.DirectionDeviceToDevice: {"DtoD", "PtoP", "DeviceToDevice", "DEVICE_TO_DEVICE", "D2D"},
	model.DirectionHostToHost:     {"HtoH", "HostToHost", "HOST_TO_HOST", "H2H", "M2M"},
	model.DirectionFill:           {"Memset", "Fill"},
}

func directionOf(name string) model.Direction {
	for direction, words := range directionWords {
		if lex.HasAny(name, words...) {
			return model.Direction(direction)
		}
	}
	return model.DirectionUnknown
}

// isRocprof knows the events of rocprof v1. Their pids stand for sections, and their times are cut to microseconds:
//
//	{"ph":"X","name":"hipMalloc","pid":"2","tid":"517","ts":"773900799393","dur":"1",
//	  "args":{"BeginNs":"773900799393845","EndNs":"773900799395095","pid":"517","tid":"517","args":"( size(8))"}}
func isRocprof(e *event) bool {
	return e.category == "" && e.arg("BeginNs") != &noArg && e.arg("EndNs") != &noArg
}

// rocprofRounding is how much of a time rocprof v1 cuts off.
const rocprofRounding = 999

func isRocprofFlow(e *event) bool { return e.category == "DataFlow" }

// rocprof reads the events of rocprof v1.
type rocprof struct {
	pid string // the latest that an event has given
	// origin is where ts counts from. Early releases start it at 0, though not the exact times.
	origin model.Time
}

func (r *rocprof) read(s *slice, e *event, l *layout) {
	begin, end := model.Time(wholeNumber(e.arg("BeginNs"))), model.Time(wholeNumber(e.arg("EndNs")))
	if 0 < begin && begin <= end && end <= maxTime {
		s.Start, s.End, s.Timing, s.Status = begin, end, model.TimingMeasured, model.StatusOK
		if e.time > unreadable {
			r.origin = begin - begin%1000 - e.time
		}
	}
	r.pid = cmp.Or(e.arg("pid").Value(), r.pid)
	p := l.process(r.pid)
	section := strings.TrimLeft(nameIn(l.labels[e.pid]), "0123456789 ") // early releases number them: "2 CPU HIP API"
	device, onDevice := strings.CutPrefix(section, "GPU")
	switch {
	case onDevice:
		s.Category, s.Direction = workNamed(e.name)
		s.Name = symbol.Kernel(s.Name)
		s.row = p.row(model.Track{Kind: model.TrackQueue, Name: "GPU " + device + " queue " + cmp.Or(e.arg("queue-id").Value(), e.tid), GPU: "GPU " + device})
	case section == "COPY":
		s.Category, s.Direction = model.CategoryCopy, directionOf(e.name)
		s.row = p.row(model.Track{Kind: model.TrackQueue, Name: "GPU copies"})
	case strings.HasSuffix(section, " API"):
		s.Category = model.CategoryAPI
		fallthrough
	default:
		s.row = p.thread(s.place)
	}
	s.Args = e.arg("args").Text
	s.Extra = slices.DeleteFunc(s.Extra, func(a model.Arg) bool { return a.Name == "args" })
}
