package model_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/tracemend/tracemend/model"
)

// launch returns a trace in which a call launches a kernel that runs for the given time.
// A real trace would come from package parse.
func launch(length time.Duration) *model.Trace {
	var b model.Builder
	process := b.AddProcess(model.Process{Name: "solver"})
	thread := b.AddTrack(model.Track{Process: process, Kind: model.TrackThread, Name: "main"})
	queue := b.AddTrack(model.Track{Process: process, Kind: model.TrackQueue, Name: "stream 1", GPU: "GPU 0"})
	call := b.Add(&model.Span{Track: thread, Category: model.CategoryAPI, Name: "launch", Start: 1000, End: 3000})
	kernel := b.Add(&model.Span{Track: queue, Category: model.CategoryKernel, Name: "gemm", Start: 4000, End: 4000 + model.Time(length)})
	b.AddFlow(model.Flow{From: call, To: kernel})
	return b.Build()
}

// Keep only the kernels. The arrow from the call goes with the call.
func ExampleFilter() {
	trace := launch(time.Millisecond)

	kernels := model.Filter(trace, func(s model.Span) bool { return s.Category == model.CategoryKernel })

	for s := range kernels.Spans() {
		fmt.Println(s.Name, s.Duration())
	}
	fmt.Println(len(slices.Collect(kernels.Flows())), "flows")
	// Output:
	// gemm 1ms
	// 0 flows
}

// Correct a clock that is known to be 500 ns behind. The process moves with its spans.
func ExampleMap() {
	trace := launch(time.Millisecond)

	corrected := model.Map(trace, func(s model.Span) model.Span {
		s.Start += 500
		if s.End != model.NoEnd {
			s.End += 500
		}
		return s
	})

	fmt.Println(trace.Processes()[0].Start, "becomes", corrected.Processes()[0].Start)
	// Output: 1000 becomes 1500
}

// Put two runs on one timeline.
func ExampleMerge() {
	both := model.Merge(launch(time.Millisecond), launch(3*time.Millisecond))

	for f := range both.Flows() {
		i, _ := both.Find(f.To)
		kernel := both.At(i)
		process := both.Process(both.Track(kernel.Track).Process)
		fmt.Println(process.Name, "launched", kernel.Name, "for", kernel.Duration())
	}
	// Output:
	// solver launched gemm for 1ms
	// solver (2) launched gemm for 3ms
}

// Find what made a run slower. For logs, take the summaries from parse.Summarize.
func ExampleCompare() {
	before, after := launch(time.Millisecond), launch(3*time.Millisecond)

	diff := model.Compare(model.Summarize(before), model.Summarize(after))

	for _, c := range diff.Changes {
		fmt.Println(c.Category, c.Name, "takes", time.Duration(c.Time), "more")
	}
	fmt.Printf("%s time: %+.0f%%\n", diff.Total.Of, diff.Total.Percent)
	// Output:
	// kernel gemm takes 2ms more
	// device time: +200%
}
