package export_test

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	pb "github.com/tracemend/tracemend/proto"
)

func allTraces(t *testing.T) map[string]*model.Trace {
	t.Helper()
	traces := samples(t)
	for name, trace := range generated() {
		traces[name] = trace
	}
	traces["large"], traces["empty"] = large.generate(), new(model.Builder).Build()
	return traces
}

// A census counts the events of a trace by kind.
type census struct{ closed, open, instants, samples int }

func censusOf(trace *model.Trace) (c census) {
	for s := range trace.Spans() {
		switch s.End {
		case s.Start:
			c.instants++
		case model.NoEnd:
			c.open++
		default:
			c.closed++
		}
	}
	for range trace.Counters() {
		c.samples++
	}
	return c
}

// decode returns the packets of a Perfetto trace, inflated, and fails on a field that the schema lacks.
func decode(t *testing.T, data []byte) (packets []*pb.TracePacket) {
	t.Helper()
	var trace pb.Trace
	if err := proto.Unmarshal(data, &trace); err != nil {
		t.Fatal(err)
	}
	err := protorange.Range(trace.ProtoReflect(), func(v protopath.Values) error {
		if m, ok := v.Index(-1).Value.Interface().(protoreflect.Message); ok && len(m.GetUnknown()) > 0 {
			return errors.New("unknown fields in " + v.Path.String())
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range trace.GetPacket() {
		zipped := p.GetCompressedPackets()
		if zipped == nil {
			packets = append(packets, p)
			continue
		}
		r, err := zlib.NewReader(bytes.NewReader(zipped))
		if err != nil || len(zipped) >= 512<<10 {
			t.Fatalf("a packet of %d bytes: %v", len(zipped), err)
		}
		inflated, err := io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
		packets = append(packets, decode(t, inflated)...)
	}
	return packets
}

func TestPerfettoFitsTheSchema(t *testing.T) {
	for name, trace := range allTraces(t) {
		types, stepped, added := map[pb.TrackEvent_Type]int{}, false, 0
		for _, p := range decode(t, tracetest.Bytes(t, trace, export.Perfetto)) {
			types[p.GetTrackEvent().GetType()]++
			if ids := p.GetTrackEvent().GetCategoryIids(); len(ids) > 0 && ids[0] > uint64(model.CategoryVerdict) {
				added++ // a verdict or a caption
			}
			stepped = stepped || p.GetClockSnapshot() != nil
		}
		begins, ends := types[pb.TrackEvent_TYPE_SLICE_BEGIN], types[pb.TrackEvent_TYPE_SLICE_END]
		got := census{ends - added, begins - ends, types[pb.TrackEvent_TYPE_INSTANT], types[pb.TrackEvent_TYPE_COUNTER]}
		if want := censusOf(trace); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
		if stepped != (name == "large") {
			t.Errorf("%s: has a clock of its own: %t", name, stepped)
		}
	}
}

func TestChromeIsValidJSON(t *testing.T) {
	for name, trace := range allTraces(t) {
		var file struct {
			Events []struct {
				Phase    string `json:"ph"`
				Category string `json:"cat"`
			} `json:"traceEvents"`
		}
		data := tracetest.Bytes(t, trace, export.Chrome)
		if err := json.Unmarshal(data, &file); err != nil || !utf8.Valid(data) {
			t.Fatalf("%s is not JSON in UTF-8: %v", name, err)
		}
		phases := map[string]int{}
		for _, e := range file.Events {
			if e.Category != "verdict" && e.Category != "caption" {
				phases[e.Phase]++
			}
		}
		if got, want := (census{phases["X"], phases["B"], phases["i"], phases["C"]}), censusOf(trace); got != want || phases["s"] != phases["f"] {
			t.Errorf("%s: got phases %v, want %+v", name, phases, want)
		}
	}
}

func TestSameBytesOnAnyNumberOfCores(t *testing.T) {
	// Its spans and its counters each fill several segments, and many of its flows join spans that start together.
	crowded := shape{seed: 8, spans: 140_000, tick: 1000, ticks: 300}
	trace := crowded.generate()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for format, write := range formats {
		runtime.GOMAXPROCS(1)
		one := tracetest.Bytes(t, trace, write)
		runtime.GOMAXPROCS(4)
		if four := tracetest.Bytes(t, trace, write); !bytes.Equal(one, four) {
			t.Errorf("%s differs: %d bytes on one core, %d on four", format, len(one), len(four))
		}
	}
}

var errFull = errors.New("disk full")

// A failingWriter fails its write number failAt, counted from 1.
type failingWriter struct{ writes, failAt int }

func (w *failingWriter) Write(p []byte) (int, error) {
	if w.writes++; w.writes == w.failAt {
		return 0, errFull
	}
	return len(p), nil
}

func TestWritingStopsAtAnError(t *testing.T) {
	trace := large.generate()
	summary := model.Summarize(trace)
	for name, write := range map[string]func(io.Writer) error{
		"perfetto":     func(w io.Writer) error { return export.Perfetto(w, trace) },
		"chrome":       func(w io.Writer) error { return export.Chrome(w, trace) },
		"summary text": func(w io.Writer) error { return export.SummaryText(w, summary, 80) },
		"summary JSON": func(w io.Writer) error { return export.SummaryJSON(w, summary) },
		"summary CSV":  func(w io.Writer) error { return export.SummaryCSV(w, summary, model.CategoryKernel) },
	} {
		var whole failingWriter
		if err := write(&whole); err != nil {
			t.Fatal(name, ": ", err)
		}
		for _, n := range []int{1, whole.writes/2 + 1, whole.writes} {
			w := failingWriter{failAt: n}
			if err := write(&w); !errors.Is(err, errFull) || w.writes != n {
				t.Errorf("%s, failing at write %d: got %v after %d writes", name, n, err, w.writes)
			}
		}
	}
}

func TestInvalidTraceIsRefused(t *testing.T) {
	var b model.Builder
	b.Add(&model.Span{Track: 3, Name: "on no track"})
	trace := b.Build()
	for format, write := range formats {
		var out bytes.Buffer
		if err := write(&out, trace); !errors.Is(err, model.ErrInvalid) || out.Len() > 0 {
			t.Errorf("%s: got %v and %d bytes", format, err, out.Len())
		}
	}
}
