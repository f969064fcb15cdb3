package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// faultLog has a fault on line 73.
var faultLog = []string{"../testdata/hip.log"}

// A shownEvent is an event of the JSON that is written.
type shownEvent struct {
	Ph, Cat, Name string
	Pid, Tid      int
	TS, Dur       float64
	Args          struct {
		Name, File string
		Line       int
	}
}

func shownEvents(t *testing.T, trace *model.Trace, keep func(shownEvent) bool) []shownEvent {
	t.Helper()
	var file struct{ TraceEvents []shownEvent }
	if err := json.Unmarshal(tracetest.Bytes(t, trace, export.Chrome), &file); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(file.TraceEvents, func(e shownEvent) bool { return !keep(e) })
}

func isVerdict(e shownEvent) bool { return e.Cat == "verdict" }

func parsed(t *testing.T, paths []string, options ...parse.Option) *model.Trace {
	t.Helper()
	trace, err := parse.Files(t.Context(), paths, options...)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func TestVerdictCoversTheTrace(t *testing.T) {
	trace := parsed(t, faultLog)
	verdicts := shownEvents(t, trace, isVerdict)
	if len(verdicts) != 1 || !strings.HasPrefix(verdicts[0].Name, "faulted: Memory access fault in refine") || verdicts[0].Args.Line != 73 {
		t.Fatalf("got %+v", verdicts)
	}
	v := verdicts[0]
	for _, e := range shownEvents(t, trace, func(e shownEvent) bool { return e.Cat != "" && e.Cat != "flow" && !isVerdict(e) }) {
		if e.TS < v.TS || e.TS+e.Dur >= v.TS+v.Dur {
			t.Errorf("%+v is not within %+v", e, v)
		}
		if e.Args.File != faultLog[0] || e.Args.Line == 0 {
			t.Errorf("%+v does not lead back to its line", e)
		}
	}
	if view, ok := export.VerdictView(trace); !ok || view.Span.Category != model.CategoryFault {
		t.Errorf("the view is %+v", view)
	}
}

func TestSomeOfTheSpansStateNoVerdict(t *testing.T) {
	selection := parsed(t, faultLog, parse.From(-time.Millisecond))
	reread, err := parse.Read(t.Context(), bytes.NewReader(tracetest.Bytes(t, selection, export.Chrome)))
	if err != nil {
		t.Fatal(err)
	}
	traces := map[string]*model.Trace{
		"a window": selection, "its JSON": reread,
		"an exclusion": parsed(t, faultLog, parse.Exclude(model.CategoryKernel)),
		"a filter":     model.Filter(parsed(t, faultLog), func(s model.Span) bool { return s.Category != model.CategoryFault }),
	}
	for part, err := range parse.Parts(t.Context(), faultLog, 20) {
		if err != nil {
			t.Fatal(err)
		}
		traces[fmt.Sprint("part ", len(traces))] = part
	}
	for name, trace := range traces {
		if verdicts := shownEvents(t, trace, isVerdict); len(verdicts) > 0 {
			t.Errorf("%s states %+v", name, verdicts)
		}
	}
	for whole := range parse.Parts(t.Context(), faultLog, 1000) {
		if len(shownEvents(t, whole, isVerdict)) != 1 {
			t.Error("the only part of a split states no verdict")
		}
	}
}

func TestVerdictAndCaptionsLoad(t *testing.T) {
	const query = `SELECT category, count(*), min(dur) > 0 FROM slice WHERE category IN ('caption', 'verdict') GROUP BY 1 ORDER BY 1`
	for format, write := range formats {
		got := tracetest.Query(t, parsed(t, faultLog), write, query)[0]
		if diff := cmp.Diff([][]string{{"caption", "1", "1"}, {"verdict", "1", "1"}}, got); diff != "" {
			t.Error(format, diff)
		}
	}
}

func TestCaptionsCoverUnmeasuredSpansOnly(t *testing.T) {
	var b model.Builder
	track := b.AddTrack(model.Track{Process: b.AddProcess(model.Process{})})
	for _, s := range []model.Span{
		{Start: 1, End: 3, Timing: model.TimingBounded},
		{Start: 5, End: 9, Timing: model.TimingOrder},
		{Start: 6, End: 7, Timing: model.TimingOrder},
		{Start: 10, End: 20},
		{Start: 12, End: 14, Timing: model.TimingBounded},
		{Start: 21, End: 22, Timing: model.TimingBounded},
		{Start: 23, End: 24, Timing: model.TimingDuration},
		{Start: 25, End: 25, Timing: model.TimingOrder},
	} {
		s.Track, s.Start, s.End = track, 1000*s.Start, 1000*s.End
		b.Add(&s)
	}
	var got []string
	for _, e := range shownEvents(t, b.Build(), func(e shownEvent) bool { return e.Cat == "caption" }) {
		got = append(got, fmt.Sprint(e.TS, "-", e.TS+e.Dur))
	}
	if diff := cmp.Diff([]string{"1-9", "12-14", "21-22"}, got); diff != "" {
		t.Error(diff)
	}
}

// declared returns the name and the id of each process and thread of a Perfetto trace, and the names of the other rows.
func declared(t *testing.T, trace *model.Trace) (labels []string) {
	t.Helper()
	for _, p := range decode(t, tracetest.Bytes(t, trace, export.Perfetto)) {
		switch d := p.GetTrackDescriptor(); {
		case d.GetProcess() != nil:
			labels = append(labels, fmt.Sprint(d.GetProcess().GetProcessName(), " ", d.GetProcess().GetPid()))
		case d.GetThread() != nil:
			labels = append(labels, fmt.Sprint(d.GetThread().GetThreadName(), " ", d.GetThread().GetTid()))
		case d.GetName() != "":
			labels = append(labels, "- "+d.GetName())
		}
	}
	return labels
}

func TestOrderAndLabels(t *testing.T) {
	var b model.Builder
	row := func(p model.ProcessID, kind model.TrackKind, name string, tid uint64) model.SpanID {
		return b.Add(&model.Span{Track: b.AddTrack(model.Track{Process: p, Kind: kind, Name: name, TID: tid}), Start: 1, End: 2})
	}
	row(b.AddProcess(model.Process{Name: "pid 5000", PID: 5000}), model.TrackThread, "thread 5001 (python)", 5001)
	row(b.AddProcess(model.Process{Name: "a.log", Rank: 10, HasRank: true}), model.TrackThread, "thread 77", 77)
	p := b.AddProcess(model.Process{Name: "rank 2", Rank: 2, HasRank: true})
	b.AddCounter(model.Counter{Track: b.AddTrack(model.Track{Process: p, Kind: model.TrackCount, Name: "a counter"})})
	row(p, model.TrackNotes, "errors", 0)
	row(p, model.TrackThread, "idle", 1<<40)
	second, first := row(p, model.TrackThread, "second", 3<<40), row(p, model.TrackThread, "first", 2<<40)
	b.AddFlow(model.Flow{From: second, To: row(p, model.TrackQueue, "GPU queue 0", 0)})
	b.AddFlow(model.Flow{From: first, To: row(p, model.TrackQueue, "GPU stream 0x55d3a1c0beef kernels (not measured)", 0)})
	want := []string{
		"rank 2 9000000", "a.log 2", "pid 5000",
		"first 1", "- first", "GPU stream 0x55d3a1c0beef kernels (not measured) 2", "- GPU stream …beef kernels (not measured)",
		"second 3", "- second", "GPU queue 0 4", "- GPU queue 0", "idle 5", "- idle", "errors 6", "- errors", "- a counter",
		"thread 77", "python, thread 5001",
	}
	if diff := cmp.Diff(want, declared(t, b.Build())); diff != "" {
		t.Error(diff)
	}
}

func TestPartsKeepTheirIDs(t *testing.T) {
	var b model.Builder
	var tracks []model.TrackID
	for _, name := range []string{"b", "a"} {
		p := b.AddProcess(model.Process{Name: name, Partial: true})
		for tid := range uint64(2) {
			tracks = append(tracks, b.AddTrack(model.Track{Process: p, Name: fmt.Sprint(name, tid), TID: 1<<40 + tid}))
		}
	}
	shown := func(tracks []model.TrackID) (labels []string) {
		for _, track := range tracks {
			b.Add(&model.Span{Track: track, Start: 1, End: 2})
		}
		part := b.Build()
		for _, e := range shownEvents(t, part, func(e shownEvent) bool { return e.Args.Name != "" }) {
			labels = append(labels, fmt.Sprint("JSON ", e.Args.Name, e.Pid, e.Tid))
		}
		return append(labels, declared(t, part)...)
	}
	all := shown(tracks)
	for i := range tracks {
		for _, label := range shown(tracks[i : i+1]) {
			if !slices.Contains(all, label) {
				t.Errorf("%q is none of %q", label, all)
			}
		}
	}
}
