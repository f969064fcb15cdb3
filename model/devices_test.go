package model_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/model"
)

// A timeRig builds a trace of ranks that each have two threads and two queues on one GPU.
type timeRig struct {
	model.Builder
	threads, queues [2]model.TrackID // of the latest rank
	line            int64
}

func newTimeRig() *timeRig {
	r := new(timeRig)
	r.addRank(0)
	return r
}

func (r *timeRig) addRank(rank int) {
	p := r.AddProcess(model.Process{Name: fmt.Sprint("rank ", rank), Rank: rank, HasRank: true})
	for i := range 2 {
		r.threads[i] = r.AddTrack(model.Track{Process: p})
		r.queues[i] = r.AddTrack(model.Track{Process: p, Kind: model.TrackQueue, GPU: "GPU 0"})
	}
}

func (r *timeRig) span(track model.TrackID, category model.Category, name string, start, end model.Time) {
	r.line++
	r.Add(&model.Span{Track: track, Category: category, Name: name, Start: start, End: end, Position: model.Position{File: "log", Line: r.line}})
}

func (r *timeRig) kernel(name string, start, end model.Time) {
	r.span(r.queues[0], model.CategoryKernel, name, start, end)
}

func (r *timeRig) summary() *model.Summary { return model.Summarize(r.Build()) }

// The expected values come from painting each nanosecond.
func TestDeviceTimesEqualThosePainted(t *testing.T) {
	const compute, communication, copying = 1, 2, 4
	kinds := []struct {
		paint    uint8
		category model.Category
		name     string
	}{{compute, model.CategoryKernel, "gemm"}, {communication, model.CategoryKernel, "ncclDevKernel_Generic"}, {copying, model.CategoryCopy, "copy"}}
	for seed, count := range []int{1, 2, 30, 500, 60000} {
		random, r := rand.New(rand.NewPCG(uint64(seed), 2)), newTimeRig()
		painted := make([]uint8, 20*count+1000)
		var sum model.Summarizer
		for i := range count {
			kind, start := kinds[random.IntN(3)], 20*i+random.IntN(900)
			end := start + 1 + random.IntN(40)
			r.span(r.queues[i%2], kind.category, kind.name, model.Time(start), model.Time(end))
			for at := start; at < end; at++ {
				painted[at] |= kind.paint
			}
			if random.IntN(2000) == 0 {
				sum.Add(r.Build())
			}
		}
		sum.Add(r.Build())

		want := model.Device{Name: "GPU 0", Process: "rank 0"}
		want.Start = model.Time(slices.IndexFunc(painted, func(paint uint8) bool { return paint != 0 }))
		var gaps []model.Time
		for at, paint := range painted[want.Start:] {
			if paint == 0 {
				continue
			}
			gaps = append(gaps, model.Time(at)-want.Span)
			want.Span = model.Time(at + 1)
			want.Busy++
			want.Communication += model.Time(paint & communication / communication)
			if paint&(compute|communication) == communication {
				want.Exposed++
			}
		}
		want.Idle = want.Span - want.Busy
		gaps = slices.DeleteFunc(gaps, func(gap model.Time) bool { return gap == 0 })
		slices.Sort(gaps)
		slices.Reverse(gaps)

		got := sum.Summary().Devices[0]
		lengths := []model.Time{}
		for _, g := range got.Gaps {
			lengths = append(lengths, g.Duration)
		}
		got.Gaps = nil
		if diff := cmp.Diff(want, got) + cmp.Diff(gaps[:min(len(gaps), 10)], lengths); diff != "" {
			t.Errorf("%d pieces: %s", count, diff)
		}
	}
}

func TestWhatCountsAsCommunication(t *testing.T) {
	for name, want := range map[string]bool{
		"void rcclGenericKernel<2, false>(ncclDevComm*)":     true,
		"void multimem_all_reduce_kernel<Half, 16>(Half*)":   true,
		"triton_poi_fused_add_all_reduce_wait_tensor_0":      false,
		"small_reduce_kernel":                                false,
		"void softmax<AllReduce<SumOp, 32> >(float*, float)": false,
	} {
		r := newTimeRig()
		r.kernel(name, 1, 2)
		if got := r.summary().Devices[0].Communication > 0; got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestARangeIsNotCountedAgainOnItsQueue(t *testing.T) {
	r := newTimeRig()
	r.span(r.threads[0], model.CategoryMarker, "step", 10, 20)
	r.span(r.queues[0], model.CategoryMarker, "step", 15, 40)
	if st := r.summary().Statistics[0]; st.Count != 1 || st.Total != 10 {
		t.Errorf("%+v", st)
	}
}

func TestUnmeasuredWorkIsNeitherBusyNorAGap(t *testing.T) {
	r := newTimeRig()
	unmeasured := func(start, end model.Time) {
		r.Add(&model.Span{Track: r.queues[1], Category: model.CategoryKernel, Timing: model.TimingBounded, Start: start, End: end})
	}
	unmeasured(1, 2)
	if devices := model.Summarize(r.Build()).Devices; len(devices) != 0 {
		t.Fatalf("without measured work: %v", devices)
	}
	unmeasured(1, 2)
	r.kernel("a", 1000, 1010)
	unmeasured(1010, 1500)
	unmeasured(1400, 1900)
	r.kernel("b", 2000, 2010)
	unmeasured(9000, 9001)
	d := r.summary().Devices[0]
	if got := fmt.Sprint(d.Span, d.Busy, d.Uncounted, len(d.Gaps), d.Gaps[0].Start, d.Gaps[0].Duration); got != "1010 20 4 1 1900 100" {
		t.Errorf("span, busy, uncounted, gaps, and the first gap: %s", got)
	}
}

func TestWorkThatComesFarTooLateIsReportedAndLeavesNoFalseGap(t *testing.T) {
	r := newTimeRig()
	var sum model.Summarizer
	r.kernel("first", 1, 2)
	for i := range model.Time(20000) {
		r.kernel("many", 1000+2*i, 1001+2*i)
	}
	sum.Add(r.Build())
	r.kernel("late", 2, 1000)
	sum.Add(r.Build())
	if d := sum.Summary().Devices[0]; d.Uncounted != 1 || d.Gaps[0].Duration != 1 {
		t.Errorf("%d uncounted, and a gap of %d", d.Uncounted, d.Gaps[0].Duration)
	}
}

func TestEndedProcessesLeaveLittleBehind(t *testing.T) {
	const processes = 40
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var sum model.Summarizer
	r, before := new(timeRig), heap()
	for rank := range processes {
		r.addRank(rank)
		for i := range model.Time(8000) {
			r.kernel("k", 10*i, 10*i+5)
			r.span(r.threads[0], model.CategoryAPI, "launch", 10*i, 10*i+1+i%9)
		}
		sum.Add(r.Build())
	}
	kept := heap() - before
	if busy := sum.Summary().Devices[0].Busy; kept > 7<<20 || busy != 40000 { // the work alone would take 12 MiB
		t.Errorf("%d bytes are kept, and the first GPU was busy for %d ns", kept, busy)
	}
}

func TestQueuesThatNameNoGPUJoinTheOnlyOne(t *testing.T) {
	for want, gpus := range map[string][]string{
		"GPU 20;":                    {"", ""},
		"GPU 2 20;":                  {"", "GPU 2"},
		"GPU 10;GPU 2 10;GPU 10 10;": {"", "GPU 10", "GPU 2"},
	} {
		r := newTimeRig()
		for i, gpu := range gpus {
			track := r.AddTrack(model.Track{Kind: model.TrackQueue, GPU: gpu})
			r.span(track, model.CategoryKernel, "k", model.Time(100*i), model.Time(100*i+10))
		}
		got := ""
		for _, d := range r.summary().Devices {
			got += fmt.Sprintf("%s %d;", d.Name, d.Busy)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", gpus, got, want)
		}
	}
}

func TestAGapNamesTheInnermostSpanThatCoversMostOfIt(t *testing.T) {
	r := newTimeRig()
	r.kernel("before", 100, 200)
	r.kernel("after", 1200, 1300)
	r.span(r.threads[1], model.CategoryAPI, "sleeps throughout", 1, 9000)
	r.span(r.threads[0], model.CategoryMarker, "step", 50, 1400)
	r.span(r.threads[0], model.CategoryAPI, "launch", 1150, 1160)
	r.span(r.threads[0], model.CategoryAPI, "malloc", 150, 400)
	r.span(r.threads[0], model.CategoryAPI, "malloc", 500, 1100)
	at := func(line int64) model.Position { return model.Position{File: "log", Line: line} }
	want := []model.Gap{{
		Start: 200, Duration: 1000, Next: model.Event{Name: "after", Position: at(2)}, HostTime: 1000,
		Host: []model.Activity{
			{Category: "api", Name: "malloc", Count: 2, Overlap: 800, Position: at(7)},
			{Category: "marker", Name: "step", Count: 1, Overlap: 1000, Position: at(4)},
		},
	}}
	if diff := cmp.Diff(want, r.summary().Devices[0].Gaps); diff != "" {
		t.Error(diff)
	}
}

func TestALongCallOutlastsVeryManyShortOnes(t *testing.T) {
	r := newTimeRig()
	var sum model.Summarizer
	r.span(r.threads[0], model.CategoryAPI, "malloc", 20, 900)
	for i := range model.Time(70000) {
		r.span(r.threads[0], model.CategoryAPI, "short", 2000+10*i, 2005+10*i)
	}
	sum.Add(r.Build())
	r.kernel("before", 1, 10)
	r.kernel("after", 1000, 1010)
	sum.Add(r.Build())
	if g := sum.Summary().Devices[0].Gaps[0]; g.Host[0].Name != "malloc" || g.HostFloor != 8 {
		t.Errorf("%+v", g)
	}
}

func TestStragglers(t *testing.T) {
	for name, c := range map[string]struct {
		arrivals []model.Time // of each rank, in a step that ends at 1000
		extra    bool         // the last rank has one more collective
		want     []int
	}{
		"one is late":             {arrivals: []model.Time{300, 310, 900, 305}, want: []int{2}},
		"two are late":            {arrivals: []model.Time{880, 310, 900, 305}, want: []int{2, 0}},
		"they keep pace":          {arrivals: []model.Time{300, 310, 320, 305}},
		"one is a little behind":  {arrivals: []model.Time{300, 301, 350, 302}},
		"all are scattered":       {arrivals: []model.Time{300, 400, 750, 500}},
		"two differ a little":     {arrivals: []model.Time{300, 420}},
		"two differ much":         {arrivals: []model.Time{300, 600}, want: []int{1}},
		"the wait is trifling":    {arrivals: []model.Time{995, 990}},
		"one is early":            {arrivals: []model.Time{100, 900, 900, 900}},
		"a lone rank":             {arrivals: []model.Time{900}},
		"the counts do not agree": {arrivals: []model.Time{900, 300}, extra: true},
	} {
		r := new(timeRig)
		for rank, arrival := range c.arrivals {
			r.addRank(rank)
			for step := range model.Time(5) {
				zero := 1e9*model.Time(rank) + 1000*step // the clocks are unrelated
				r.kernel("gemm", zero+1, zero+arrival)
				r.kernel("ncclDevKernel_AllReduce", zero+arrival, zero+1000)
				r.span(r.threads[0], model.CategoryCollective, "queues it", zero, zero+arrival)
			}
		}
		if c.extra {
			r.kernel("ncclDevKernel_AllReduce", 1e9+5000, 1e9+5100)
		}
		var got []int
		for _, s := range r.summary().Stragglers {
			got = append(got, s.Rank)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got ranks %v, want %v", name, got, c.want)
		}
	}
}

func TestRunsAreCounted(t *testing.T) {
	rank := func(n int, start model.Time) model.Process {
		return model.Process{Rank: n, HasRank: true, Start: start, End: start + 10}
	}
	for name, c := range map[string]struct {
		processes []model.Process
		want      int
	}{
		"ranks on unrelated clocks": {[]model.Process{rank(0, 1), rank(1, 500)}, 1},
		"a rank comes twice":        {[]model.Process{rank(0, 1), rank(1, 1), rank(0, 1)}, 2},
		"side by side":              {[]model.Process{{Start: 1, End: 10}, {Start: 5, End: 20}}, 1},
		"one after the other":       {[]model.Process{{Start: 1, End: 10}, {Start: 15, End: 20}}, 2},
	} {
		var b model.Builder
		for _, p := range c.processes {
			b.AddProcess(p)
		}
		if got := model.Summarize(b.Build()).Runs; got != c.want {
			t.Errorf("%s: %d runs, want %d", name, got, c.want)
		}
	}
}
