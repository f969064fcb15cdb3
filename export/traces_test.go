package export_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

var formats = map[string]tracetest.Writer{"perfetto": export.Perfetto, "chrome": export.Chrome}

// samples returns the trace of each case of package parse.
func samples(t *testing.T) map[string]*model.Trace {
	t.Helper()
	names, err := filepath.Glob("../parse/testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no samples: ", err)
	}
	traces := map[string]*model.Trace{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		if err := txtar.Write(&txtar.Archive{Files: archive.Files[:len(archive.Files)-1]}, dir); err != nil {
			t.Fatal(err)
		}
		if traces[filepath.Base(name)], err = parse.Files(t.Context(), []string{dir}); err != nil {
			t.Fatal(err)
		}
	}
	return traces
}

var oddTexts = []string{
	"hipMemcpy", "void f<int>(float const*, a&)", `say "hi" \ there/`, "tab\tline\nreturn\r", "\x1b[31mred\x7f\x01",
	"größe 核 😀 \u2028", "bad \xff\xfe bytes \xc3", "%s %d", strings.Repeat("long ", 60),
}

// A shape says what a generated trace is like.
type shape struct {
	seed  uint64
	spans int
	zero  model.Time // the earliest time
	tick  model.Time // times are multiples of it, but for those that are odd
	ticks int64      // spans start within so many ticks: the fewer, the more ties
	odd   int        // one end in so many lies between ticks; 0 for none
}

const epoch = 1_700_000_000_123_456_000

// large is past the size at which Perfetto times are written as steps. Its
// segments count in microseconds, and the odd ends among them do not fit that.
var large = shape{seed: 7, spans: 34000, zero: 86_400e9, tick: 1000, ticks: 200_000, odd: 50}

func generated() map[string]*model.Trace {
	traces := map[string]*model.Trace{"deep": deep()}
	for name, s := range map[string]shape{
		"ties":        {seed: 1, spans: 400, tick: 1000, ticks: 6},
		"overlaps":    {seed: 2, spans: 900, zero: 5e9, tick: 1000, ticks: 120},
		"nanoseconds": {seed: 3, spans: 600, zero: 12345, tick: 37, ticks: 2000, odd: 3},
		"epoch":       {seed: 4, spans: 600, zero: epoch, tick: 1001, ticks: 500},
	} {
		traces[name] = s.generate()
	}
	return traces
}

// addTracks adds processes whose ids are real, missing, repeated and too wide for Perfetto.
func addTracks(b *model.Builder) (rows, counters []model.TrackID) {
	for i, pid := range []int64{4242, 0, 4242, 1 << 40} {
		p := b.AddProcess(model.Process{Name: fmt.Sprint("rank ", i, " ", oddTexts[2*i]), PID: pid})
		for j, track := range []model.Track{
			{Name: "main", TID: uint64(pid)},
			{Name: "worker", TID: uint64(5000 + i)},
			{Name: "worker (not measured)", TID: uint64(5000 + i)},
			{Name: "wide", TID: 0x7f12_0000_1388},
			{Name: "widest", TID: math.MaxUint64},
			{Name: "ranges " + oddTexts[2*i+1], Kind: model.TrackHost},
			{Name: "queue", Kind: model.TrackQueue},
			{Name: "output", Kind: model.TrackNotes},
		} {
			if track.Process = p; i < 2 || j%3 == 0 {
				rows = append(rows, b.AddTrack(track))
			}
		}
		counters = append(counters, b.AddTrack(model.Track{Process: p, Kind: model.TrackBytes, Name: "free device memory"}),
			b.AddTrack(model.Track{Process: p, Kind: model.TrackCount, Name: "queued work"}))
	}
	return rows, counters
}

func (sh shape) generate() *model.Trace {
	r := rand.New(rand.NewPCG(sh.seed, 0))
	var b model.Builder
	b.SetInputs([]model.Input{{Name: "a.log"}, {Name: "b.log"}}[:1+sh.seed%2])
	rows, counters := addTracks(&b)
	when := func() model.Time { return sh.zero + sh.tick*model.Time(r.Int64N(sh.ticks)) }
	for i := range sh.spans {
		s := model.Span{
			Track: rows[r.IntN(len(rows))], Name: oddTexts[r.IntN(len(oddTexts))], Start: when(),
			Category: model.Category(r.IntN(int(model.CategoryDamage) + 1)), Position: model.Position{File: "a.log", Line: int64(i + 1)},
		}
		s.End = s.Start + sh.tick*model.Time(r.Int64N([]int64{1, 3, 10, 100}[r.IntN(4)]))
		if sh.odd > 0 && r.IntN(sh.odd) == 0 {
			s.End += model.Time(r.Int64N(int64(sh.tick)))
		}
		if r.IntN(sh.spans/20) == 0 {
			s.End, s.Status = model.NoEnd, model.StatusUnfinished
		} else if r.IntN(sh.spans/100) == 0 {
			addArguments(r, &s)
		}
		id := b.Add(&s)
		for i > 0 && r.IntN(4) == 0 {
			b.AddFlow(model.Flow{From: 1 + model.SpanID(r.IntN(i)), To: id})
		}
		if i%4 == 0 {
			b.AddCounter(model.Counter{Track: counters[r.IntN(len(counters))], Time: when(), Value: r.Int64N(1<<45) - 1<<40})
		}
	}
	return b.Build()
}

func addArguments(r *rand.Rand, s *model.Span) {
	s.Timing, s.Status = model.Timing(r.IntN(4)), model.Status(r.IntN(4))
	for _, text := range []*string{&s.Args, &s.Result, &s.Outputs, &s.Kernel, &s.Text, &s.Grid, &s.Workgroup, &s.Stream} {
		if r.IntN(2) == 0 {
			*text = oddTexts[r.IntN(len(oddTexts))]
		}
	}
	for _, number := range []*int64{&s.Bytes, &s.CorrelationID, &s.ExternalID, &s.DoneBy} {
		*number = []int64{0, 1, 300, -7, math.MaxInt64}[r.IntN(5)]
	}
	s.Extra = []model.Arg{
		{Name: "SQ_WAVES", Number: 4096}, {Name: "line", Text: "not ours"}, {Name: "busy", Number: 0.375},
		{Name: "idle"}, {Name: "ratio", Number: math.NaN()}, {Name: `a "b"`, Number: math.Inf(-1)},
	}[:r.IntN(7)]
}

// deep nests further than Perfetto can on one track, with spans and with instants.
func deep() *model.Trace {
	var b model.Builder
	track := b.AddTrack(model.Track{Process: b.AddProcess(model.Process{Name: "deep", PID: 7}), Name: "main", TID: 7})
	for i := range model.Time(600) {
		b.Add(&model.Span{Track: track, Name: "call", Start: 1000 * i, End: 1000 * (2000 - i)})
		b.Add(&model.Span{Track: track, Name: "mark", Start: 3e6, End: 3e6, Position: model.Position{Line: int64(i + 1)}})
	}
	return b.Build()
}
