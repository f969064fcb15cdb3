package model_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
)

// editTrace returns a random trace with all that a trace can hold. Each span's name is its own, and ids have holes.
func editTrace(seed uint64) *model.Trace {
	r := rand.New(rand.NewPCG(seed, 1))
	var b model.Builder
	var tracks []model.TrackID
	for p := range 1 + r.IntN(3) {
		process := b.AddProcess(model.Process{ID: model.ProcessID(2 * p), Name: fmt.Sprint("rank ", p), Clock: r.IntN(2)})
		tracks = append(tracks, b.AddTrack(model.Track{ID: model.TrackID(3 * p), Process: process, Name: fmt.Sprint("thread ", seed, p)}))
		counter := b.AddTrack(model.Track{Process: process, Kind: model.TrackCount, Name: fmt.Sprint("counter ", seed, p)})
		b.Add(&model.Span{Track: tracks[p], Name: fmt.Sprint("first ", seed, p), Start: 10, End: 20})
		b.AddCounter(model.Counter{Track: counter, Time: 15, Value: r.Int64N(9)})
		b.AddAllocation(model.Allocation{Process: process, Address: seed*10 + uint64(p)})
	}
	var ids []model.SpanID
	for i := range 2 + r.IntN(40) {
		b.NewID()
		start := model.Time(10 + r.IntN(1000))
		s := model.Span{Track: tracks[r.IntN(len(tracks))], Name: fmt.Sprint(seed, "/", i), Start: start, End: start + model.Time(r.IntN(50))}
		s.Extra = []model.Arg{model.IntArg("n", int64(i))}
		ids = append(ids, b.Add(&s))
	}
	for range ids {
		from := r.IntN(len(ids) - 1)
		b.AddFlow(model.Flow{From: ids[from], To: ids[from+1+r.IntN(len(ids)-from-1)]})
	}
	b.AddDamage(model.Damage{Kind: model.DamageCut, Text: fmt.Sprint(seed)})
	b.SetInputs([]model.Input{{Name: fmt.Sprint(seed, ".log")}})
	return b.Build()
}

// editFacts lists what a trace holds, without ids. It leaves out the spans that keep refuses, and their flows.
func editFacts(t *testing.T, trace *model.Trace, keep func(model.Span) bool) (facts []string) {
	t.Helper()
	err := trace.Check()
	if err != nil {
		t.Fatal(err)
	}
	owner := func(id model.ProcessID) string { return trace.Process(id).Name[:len("rank 0")] }
	place := func(id model.TrackID) string { return trace.Track(id).Name + owner(trace.Track(id).Process) }
	for s := range trace.Spans() {
		if keep(s) {
			facts = append(facts, fmt.Sprint(place(s.Track), s.Name, s.Start, s.End, s.Extra))
		}
	}
	for f := range trace.Flows() {
		from, hasFrom := trace.Find(f.From)
		to, hasTo := trace.Find(f.To)
		if !hasFrom || !hasTo {
			t.Fatalf("the flow %v has lost an end", f)
		}
		if keep(trace.At(from)) && keep(trace.At(to)) {
			facts = append(facts, trace.At(from).Name+" to "+trace.At(to).Name)
		}
	}
	for c := range trace.Counters() {
		facts = append(facts, fmt.Sprint(place(c.Track), c.Time, c.Value))
	}
	for a := range trace.Allocations() {
		facts = append(facts, fmt.Sprint(owner(a.Process), a.Address))
	}
	for d := range trace.Damage() {
		facts = append(facts, fmt.Sprint(d))
	}
	for _, p := range trace.Processes() {
		facts = append(facts, fmt.Sprint(owner(p.ID), p.Start, p.End))
	}
	for _, input := range trace.Inputs() {
		facts = append(facts, input.Name)
	}
	slices.Sort(facts)
	return facts
}

func editKeepAll(model.Span) bool { return true }

const editSeeds = 100

func TestFilterDropsSpansWithTheirFlowsAndNothingElse(t *testing.T) {
	for seed := range uint64(editSeeds) {
		trace := editTrace(seed)
		keep := func(s model.Span) bool { return uint64(s.Start)%3 != seed%3 }
		if diff := cmp.Diff(editFacts(t, trace, keep), editFacts(t, model.Filter(trace, keep), editKeepAll)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestFilterKeepsAFlowIntoAnotherPart(t *testing.T) {
	b := started()
	b.AddFlow(model.Flow{From: 1, To: 99})
	if flows := slices.Collect(model.Filter(b.Build(), editKeepAll).Flows()); len(flows) != 1 {
		t.Errorf("flows: %v", flows)
	}
}

func editShift(by model.Time) func(model.Span) model.Span {
	return func(s model.Span) model.Span {
		s.ID, s.Start, s.End = 0, s.Start+by, s.End+by
		return s
	}
}

func TestMapMovesCountersAndProcessesWithTheirSpans(t *testing.T) {
	for seed := range uint64(editSeeds) {
		trace := editTrace(seed)
		later := model.Map(trace, editShift(5000))
		for c := range later.Counters() {
			if p := later.Process(later.Track(c.Track).Process); c.Time != 5015 || p.Start != 5010 {
				t.Fatalf("seed %d: the sample is at %d, and its process starts at %d", seed, c.Time, p.Start)
			}
		}
		if diff := cmp.Diff(editFacts(t, trace, editKeepAll), editFacts(t, model.Map(later, editShift(-5000)), editKeepAll)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestMapOfOneSpanLeavesCountersInPlace(t *testing.T) {
	b := started()
	b.Add(&model.Span{Name: "second", Start: 30, End: 40})
	b.AddCounter(model.Counter{Track: 1, Time: 15})
	got := model.Map(b.Build(), func(s model.Span) model.Span {
		if s.Name == "first" {
			return editShift(100)(s)
		}
		return s
	})
	if c, p := slices.Collect(got.Counters())[0], got.Process(0); c.Time != 15 || p.Start != 10 || p.End != 120 {
		t.Errorf("the sample is at %d, in a process from %d to %d", c.Time, p.Start, p.End)
	}
}

func TestMergeHoldsAllAndKeepsProcessesApart(t *testing.T) {
	for seed := range uint64(editSeeds) {
		traces := []*model.Trace{editTrace(seed), editTrace(seed + 1000), editTrace(seed)}
		merged := model.Merge(traces...)
		var want []string
		clocks := 0
		for _, trace := range traces {
			want = append(want, editFacts(t, trace, editKeepAll)...)
			_, own := editNamesAndClocks(trace)
			clocks += own
		}
		slices.Sort(want)
		if diff := cmp.Diff(want, editFacts(t, merged, editKeepAll)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		if names, got := editNamesAndClocks(merged); names != len(merged.Processes()) || got != clocks {
			t.Fatalf("seed %d: %d names and %d clocks, want %d and %d", seed, names, got, len(merged.Processes()), clocks)
		}
	}
}

func editNamesAndClocks(trace *model.Trace) (names, clocks int) {
	byName, byClock := map[string]bool{}, map[int]bool{}
	for _, p := range trace.Processes() {
		byName[p.Name], byClock[p.Clock] = true, true
	}
	return len(byName), len(byClock)
}

func TestEditsLeaveAnInvalidTraceInvalid(t *testing.T) {
	b := started()
	b.Add(&model.Span{Track: 7})
	invalid := b.Build()
	for _, got := range []*model.Trace{model.Filter(invalid, editKeepAll), model.Map(invalid, editShift(1)), model.Merge(invalid)} {
		if got.Check() == nil {
			t.Error("a span on an unknown track has passed")
		}
	}
}
