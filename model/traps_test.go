package model_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
)

// unsortedRanks has a call in each of three processes, whose names are not in the order of their ids.
func unsortedRanks() *model.Trace {
	var b model.Builder
	for _, name := range []string{"rank 10", "rank 2", "rank 1"} {
		process := b.AddProcess(model.Process{Name: name})
		b.AddTrack(model.Track{Process: process, Name: "idle"})
		b.Add(&model.Span{Track: b.AddTrack(model.Track{Process: process, Name: name}), Name: name, Start: 1, End: 2})
	}
	return b.Build()
}

func TestCopyKeepsOwners(t *testing.T) {
	for _, left := range []string{"", "rank 10", "rank 2", "rank 1"} {
		trace := unsortedRanks()
		var b model.Builder
		for _, p := range trace.Processes() {
			if p.Name != left {
				b.AddProcess(p)
			}
		}
		for _, track := range trace.Tracks() {
			if track.Spans > 0 && track.Name != left {
				b.AddTrack(track)
			}
		}
		for s := range trace.Spans() {
			if s.Name != left {
				b.Add(&s)
			}
		}
		copied := b.Build()
		if err := copied.Check(); err != nil {
			t.Fatal(err)
		}
		for s := range copied.Spans() {
			track := copied.Track(s.Track)
			if owner := copied.Process(track.Process); track.Name != s.Name || owner.Name != s.Name {
				t.Errorf("without %q: the call of %s is on track %q of %q", left, s.Name, track.Name, owner.Name)
			}
		}
		if len(copied.Processes()) != copied.Len() || len(model.Summarize(copied).Processes) != copied.Len() {
			t.Errorf("without %q: %v", left, copied.Processes())
		}
	}
}

func TestTakenIDIsNotReused(t *testing.T) {
	var b model.Builder
	ids := map[model.ProcessID]bool{}
	for _, p := range append(unsortedRanks().Processes(), unsortedRanks().Processes()...) {
		ids[b.AddProcess(p)] = true
	}
	ids[b.AddProcess(model.Process{ID: math.MaxUint32})] = true
	if got := len(b.Build().Processes()); len(ids) != 7 || got != 7 {
		t.Errorf("%d ids for %d processes, want 7", len(ids), got)
	}
}

func TestNoSliceChangesATrace(t *testing.T) {
	var b model.Builder
	inputs := []model.Input{{Name: "a.log", Formats: []string{"hip"}}}
	span := model.Span{
		Track: b.AddTrack(model.Track{Process: b.AddProcess(model.Process{Name: "app"}), Name: "main"}),
		Extra: []model.Arg{{Name: "waves"}}, Memory: []model.Region{{Name: "out"}},
	}
	b.SetInputs(inputs)
	b.Add(&span)
	trace := b.Build()
	inputs[0].Formats[0], span.Extra[0].Name, span.Memory[0].Name = "x", "x", "x"
	trace.Inputs()[0].Formats[0] = "x"
	model.Summarize(trace).Inputs[0].Formats[0] = "x"
	trace.At(0).Extra[0].Name, trace.At(0).Memory[0].Name = "x", "x"
	trace.Tracks()[0].Name, trace.Processes()[0].Name = "x", "x"
	got := []string{trace.Inputs()[0].Formats[0], trace.At(0).Extra[0].Name, trace.At(0).Memory[0].Name, trace.Track(0).Name, trace.Process(0).Name}
	if diff := cmp.Diff([]string{"hip", "waves", "out", "main", "app"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestIndexPastTheEndPanics(t *testing.T) {
	trace := unsortedRanks()
	for name, get := range map[string]func(int){
		"At":     func(i int) { trace.At(i) },
		"Load":   func(i int) { trace.Load(i, new(model.Span)) },
		"Extent": func(i int) { trace.Extent(i) },
		"ID":     func(i int) { trace.ID(i) },
	} {
		for _, i := range []int{-1, trace.Len()} {
			func() {
				defer func() {
					if err, ok := recover().(error); !ok || !strings.Contains(err.Error(), "out of range with length 3") {
						t.Errorf("%s(%d): %v", name, i, err)
					}
				}()
				get(i)
			}()
		}
	}
}

func TestSummaryOfInvalidTrace(t *testing.T) {
	for name, spoil := range map[string]func(*model.Builder){
		"unknown track":   func(b *model.Builder) { b.Add(&model.Span{Track: 9, Category: model.CategoryFault}) },
		"skipped track":   func(b *model.Builder) { b.AddTrack(model.Track{ID: 5}); b.Add(&model.Span{Track: 3}) },
		"unknown process": func(b *model.Builder) { b.Add(&model.Span{Track: b.AddTrack(model.Track{Process: 9})}) },
		"skipped process": func(b *model.Builder) { b.AddProcess(model.Process{ID: 5}); b.AddTrack(model.Track{Process: 3}) },
		"allocation":      func(b *model.Builder) { b.AddAllocation(model.Allocation{Process: 9}) },
		"direction":       func(b *model.Builder) { b.Add(&model.Span{Category: model.CategoryCopy, Direction: 7}) },
		"reversed":        func(b *model.Builder) { b.Add(&model.Span{Name: "call", Start: 9, End: 1}) },
	} {
		var b model.Builder
		b.Add(&model.Span{Track: b.AddTrack(model.Track{Process: b.AddProcess(model.Process{})}), Name: "call", Start: 1, End: 3})
		spoil(&b)
		trace := b.Build()
		s := model.Summarize(trace)
		if len(s.Findings) != 1 || s.MostUrgent().Verdict != model.VerdictInvalid || s.MostUrgent().Text != trace.Check().Error() {
			t.Errorf("%s: findings %v", name, s.Findings)
		}
		if len(s.Statistics) != 1 || s.Statistics[0].Total != 2 {
			t.Errorf("%s: statistics %v", name, s.Statistics)
		}
	}
}

func TestArgsComeBackAsGiven(t *testing.T) {
	args := []model.Arg{
		model.IntArg("a", math.MinInt64+1), model.UintArg("b", math.MaxUint64), model.FloatArg("c", 2), model.TextArg("d", ""),
		{Name: "e", Int: 1<<53 + 1}, {Name: "f", Uint: 7}, {Name: "g", Number: 0.5}, {Name: "h", Text: "text"}, {Name: "i"},
	}
	var b model.Builder
	b.Add(&model.Span{Extra: args})
	if diff := cmp.Diff(args, b.Build().At(0).Extra); diff != "" {
		t.Error(diff)
	}
}
