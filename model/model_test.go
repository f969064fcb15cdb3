package model_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
)

// started returns a builder with one process, thread track 0, counter track 1 and span 1.
func started() *model.Builder {
	b := new(model.Builder)
	p := b.AddProcess(model.Process{Name: "app"})
	b.AddTrack(model.Track{Process: p})
	b.AddTrack(model.Track{Process: p, Kind: model.TrackBytes})
	b.Add(&model.Span{Name: "first", Start: 10, End: 20})
	return b
}

func TestCheck(t *testing.T) {
	span := func(s model.Span) func(*model.Builder) { return func(b *model.Builder) { b.Add(&s) } }
	for want, spoil := range map[string]func(*model.Builder){
		"unknown process":       func(b *model.Builder) { b.AddTrack(model.Track{Process: 7}) },
		"needs two ends":        func(b *model.Builder) { b.AddFlow(model.Flow{From: 1, To: 1}) },
		"on no counter track":   func(b *model.Builder) { b.AddCounter(model.Counter{}) },
		"not a finite number":   func(b *model.Builder) { b.AddCounter(model.Counter{Track: 1, Number: math.NaN()}) },
		"repeats an id":         span(model.Span{ID: 1}),
		"on an unknown track":   span(model.Span{Track: 7}),
		"on a counter track":    span(model.Span{Track: 1}),
		"outside the clock":     span(model.Span{Start: -1}),
		"ends before it starts": span(model.Span{Start: 2, End: 1}),
		"is not unfinished":     span(model.Span{End: model.NoEnd}),
		"unknown category":      span(model.Span{Category: 99}),
	} {
		b := started()
		spoil(b)
		if err := b.Build().Check(); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBuilderKeepsEveryField(t *testing.T) {
	want := model.Span{
		ID: 9, Category: model.CategoryCopy, Timing: model.TimingBounded, Status: model.StatusUnfinished, Direction: model.DirectionFill,
		Name: "fill", Start: 5, End: model.NoEnd, Position: model.Position{File: "a.log", Line: 3},
		Args: "same", Result: "same", Outputs: "out", Kernel: "k", Text: "text", Grid: "4", Workgroup: "64", Stream: "0x1",
		Bytes: 1, CorrelationID: -2, ExternalID: 3, DoneBy: 4,
		Extra:  []model.Arg{{Name: "waves", Number: 0.5}, {Name: "note", Text: "text"}},
		Memory: []model.Region{{Name: "argument 1", Address: 1 << 63, Size: 8}},
	}
	b := started()
	b.Add(&want)
	trace := b.Build()
	if diff := cmp.Diff(want, trace.At(1)); diff != "" || trace.Check() != nil {
		t.Error(diff, trace.Check())
	}
}

func TestBuilderKeepsTextThatRepeatsAtAnyDistance(t *testing.T) {
	b := started()
	var want []string
	for gap := 65_400; gap < 65_600; gap++ {
		want = append(want, "again", strings.Repeat("x", gap), "again")
	}
	want = append(want, strings.Repeat("y", 3<<20), "again", "again")
	for _, text := range want {
		b.Add(&model.Span{Text: text})
	}
	trace := b.Build()
	for i, text := range want {
		if got := trace.At(i + 1).Text; got != text {
			t.Fatalf("span %d has %.20q, want %.20q", i, got, text)
		}
	}
}

func TestFindGivesTheEndsOfAFlow(t *testing.T) {
	b := started()
	b.AddFlow(model.Flow{From: b.Add(&model.Span{Name: "launch"}), To: b.Add(&model.Span{ID: 1 << 50, Name: "kernel"})})
	trace := b.Build()
	for f := range trace.Flows() {
		from, hasFrom := trace.Find(f.From)
		to, hasTo := trace.Find(f.To)
		if _, hasOther := trace.Find(7); !hasFrom || !hasTo || hasOther || trace.At(from).Name != "launch" || trace.At(to).Name != "kernel" {
			t.Errorf("found %d (%t), %d (%t), and an id that is not there: %t", from, hasFrom, to, hasTo, hasOther)
		}
	}
}

func TestPartsShareIDsAndProcesses(t *testing.T) {
	b := started()
	first := b.Build()
	b.Add(&model.Span{Start: 30, End: 40})
	second := b.Build()
	if p := first.Process(0); first.Len() != 1 || p.Start != 10 || p.End != 20 {
		t.Errorf("the first part changed: %+v", p)
	}
	if p := second.Process(0); second.Len() != 1 || second.At(0).ID != 2 || p.Start != 10 || p.End != 40 {
		t.Errorf("%+v, %+v", p, second.At(0))
	}
}

func TestBuilderKeepsIDsAndLengthsOfAnySize(t *testing.T) {
	var b model.Builder
	b.AddTrack(model.Track{Process: b.AddProcess(model.Process{})})
	sizes := []int64{1, 1<<31 - 1, 1 << 31, 1 << 32, 1 << 62}
	for _, n := range sizes {
		b.Add(&model.Span{ID: model.SpanID(n), Start: 5, End: 5 + model.Time(n)})
	}
	trace := b.Build()
	if err := trace.Check(); err != nil {
		t.Fatal(err)
	}
	loaded := model.Span{Args: "left over"}
	for i, n := range sizes {
		want := model.Span{ID: model.SpanID(n), Start: 5, End: model.Time(5 + n)}
		_, start, end := trace.Extent(i)
		if trace.Load(i, &loaded); !cmp.Equal(loaded, want) || trace.ID(i) != want.ID || start != want.Start || end != want.End {
			t.Errorf("span %d is %+v, from %d to %d, want %+v", i, loaded, start, end, want)
		}
	}
}

func TestBuildCountsSpansThatCameBeforeTheirTrack(t *testing.T) {
	b := started()
	b.Add(&model.Span{Track: 2, Start: 5, End: model.NoEnd, Status: model.StatusUnfinished})
	b.AddTrack(model.Track{})
	if trace := b.Build(); trace.Track(2).Spans != 1 || trace.Process(0).Start != 5 || trace.Process(0).End != 20 {
		t.Errorf("got %+v and %+v", trace.Tracks(), trace.Process(0))
	}
	if tracks := b.Build().Tracks(); tracks[0].Spans != 0 {
		t.Errorf("an empty part has %+v", tracks)
	}
}

func TestOutputKeepsItsName(t *testing.T) {
	for _, s := range []model.Span{
		{Name: "step 1", Text: " \tstep 1\nstep 2"}, {Name: "step", Text: "other"}, {Name: "no text"}, {Text: "no name"},
		{Name: strings.Repeat("x", 1<<16), Text: strings.Repeat("x", 1<<17)}, {Name: "x", Text: strings.Repeat(" ", 1<<15) + "x"},
	} {
		b := started()
		s.Category = model.CategoryOutput
		b.Add(&s)
		if got := b.Build().At(1); got.Name != s.Name || got.Text != s.Text {
			t.Errorf("%.20q with %.20q became %.20q with %.20q", s.Name, s.Text, got.Name, got.Text)
		}
	}
}
