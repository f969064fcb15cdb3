package model_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/internal/graft"
	"github.com/tracemend/tracemend/model"
)

// withTracks returns a builder with two processes. The second has threads 1 and 2, and counter 3.
func withTracks() *model.Builder {
	b := new(model.Builder)
	b.AddTrack(model.Track{Process: b.AddProcess(model.Process{Name: "first"})})
	second := b.AddProcess(model.Process{Name: "second"})
	for _, kind := range []model.TrackKind{model.TrackThread, model.TrackThread, model.TrackNumber} {
		b.AddTrack(model.Track{Process: second, Kind: kind})
	}
	return b
}

// addMoved adds n events of each sort to from, and to want as they should arrive. It returns the plan.
func addMoved(from, want *model.Builder, n int, offset model.SpanID) graft.Plan {
	for i := range n {
		at := model.Position{File: fmt.Sprint("log", offset, "-", i%3), Line: int64(i + 1)}
		s := model.Span{
			ID: model.SpanID(i + 1), Track: model.TrackID(i % 2), Name: fmt.Sprint("call", (int(offset)+i)%7), Position: at,
			Start: model.Time(i), End: model.Time(i + 1<<(i%40)), Args: fmt.Sprint(i), Kernel: fmt.Sprint("kernel", offset),
			Extra: []model.Arg{model.IntArg(fmt.Sprint("arg", i%5), 1)},
		}
		switch i % 5 {
		case 1:
			s.Timing = model.TimingDuration
		case 2:
			s.End, s.Status = model.NoEnd, model.StatusUnfinished
		}
		from.Add(&s)
		if s.Track == 1 {
			switch {
			case s.Timing == model.TimingDuration:
				s.End += 9 * s.Start
			case s.End != model.NoEnd:
				s.End *= 10
			}
			s.Start *= 10
		}
		s.ID, s.Track = s.ID+offset, s.Track+1
		want.Add(&s)

		from.AddFlow(model.Flow{From: 1, To: model.SpanID(i + 2)})
		want.AddFlow(model.Flow{From: 1 + offset, To: s.ID + 1})
		from.AddCounter(model.Counter{Track: 2, Time: model.Time(i), Number: 0.5})
		want.AddCounter(model.Counter{Track: 3, Time: model.Time(10 * i), Number: 0.5})
		from.AddAllocation(model.Allocation{Position: at})
		want.AddAllocation(model.Allocation{Position: at, Process: 1})
		from.AddDamage(model.Damage{Kind: model.DamageCut, Position: at, Text: s.Args})
		want.AddDamage(model.Damage{Kind: model.DamageCut, Position: at, Text: s.Args})
	}
	tenfold := func(tick int64) int64 { return 10 * tick }
	tracks := []graft.Track{{To: 1}, {To: 2, Place: tenfold}, {To: 3, Place: tenfold}}
	return graft.Plan{Tracks: tracks, SpanOffset: uint64(offset), ProcessOffset: 1}
}

func dump(t *model.Trace) (lines []string) {
	for s := range t.Spans() {
		lines = append(lines, fmt.Sprintf("%+v", s))
	}
	return append(lines, fmt.Sprint(t.Tracks(), t.Processes()), fmt.Sprint(slices.Collect(t.Flows())),
		fmt.Sprint(slices.Collect(t.Counters())), fmt.Sprint(slices.Collect(t.Allocations())), fmt.Sprint(slices.Collect(t.Damage())))
}

func TestMoveEqualsAddingDirectly(t *testing.T) {
	// The first move is adopted whole, small ones are copied, and large ones share their text.
	for _, sizes := range [][]int{{0, 5, 3000, 0, 70, 2048, 1500}, {3000, 1}, {64, 1088}} {
		into, want, from := withTracks(), withTracks(), new(model.Builder)
		for move, n := range sizes {
			graft.Move(into, from, addMoved(from, want, n, model.SpanID(move)<<30))
			if from.Len() != 0 || from.Size() != 0 {
				t.Errorf("%d events and %d bytes stay behind", from.Len(), from.Size())
			}
			if move == 0 && n == 0 {
				continue
			}
			for _, b := range []*model.Builder{into, want} {
				b.Add(&model.Span{Name: "between", Text: "own text", Position: model.Position{File: "own"}})
			}
		}
		got, wanted := into.Build(), want.Build()
		if diff := cmp.Diff(dump(wanted), dump(got)); diff != "" {
			t.Errorf("moves of %v: %.2000s", sizes, diff)
		}
		if diff := cmp.Diff(model.Summarize(wanted), model.Summarize(got)); diff != "" {
			t.Errorf("moves of %v: %.2000s", sizes, diff)
		}
	}
}

func TestSmallMovesStayCompact(t *testing.T) {
	into, want, from := withTracks(), withTracks(), new(model.Builder)
	for move := range 2000 {
		graft.Move(into, from, addMoved(from, want, 3, model.SpanID(move)<<12))
	}
	if into.Size() > want.Size()*11/10 {
		t.Errorf("moved events take %d bytes, and added ones %d", into.Size(), want.Size())
	}
}

func TestFirstDamageIsTheEarliestOfTheFirstFile(t *testing.T) {
	b := withTracks()
	b.SetInputs([]model.Input{{Name: "z"}, {Name: "a"}})
	for _, at := range []model.Position{{File: "a", Line: 1}, {File: "z", Line: 9}, {File: "z", Line: 4}, {File: "z", Line: 6}} {
		b.AddDamage(model.Damage{Kind: model.DamageCut, Position: at})
	}
	want := []model.DamageSummary{{Kind: model.DamageCut, Count: 4, Position: model.Position{File: "z", Line: 4}}}
	if diff := cmp.Diff(want, model.Summarize(b.Build()).Damage); diff != "" {
		t.Error(diff)
	}
}

func TestTheEarliestOfEqualCallsIsShown(t *testing.T) {
	b := withTracks()
	for _, line := range []int64{9, 4, 6} {
		b.Add(&model.Span{Name: "call", Start: model.Time(line), End: model.Time(line + 10), Position: model.Position{Line: line}})
		b.Add(&model.Span{Name: "unmeasured", Timing: model.TimingOrder, Start: model.Time(line), End: 20, Position: model.Position{Line: line + 1}})
	}
	s := model.Summarize(b.Build())
	if s.Statistics[0].Line != 4 || s.Statistics[1].Line != 5 || s.Slowest[0].Line != 4 {
		t.Errorf("got %+v and %+v", s.Statistics, s.Slowest)
	}
}
