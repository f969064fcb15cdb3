package format_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

const threeSteps = `100.000000 [7] step 1 begin
101.000000 [7] step 1 end
110.000000 [7] step 2 begin
112.000000 [7] step 2 end
120.000000 [7] step 3 begin
123.000000 [7] step 3 end
`

var threeMarkers = []string{"7 step 1 1s", "7 step 2 2s", "7 step 3 3s"}

// stepsWith returns the format of the example, with more done to each record.
func stepsWith(change func(r *format.Record, line *format.Line, out *format.Records)) *format.Format {
	f := steps
	f.Decode = func(line *format.Line, out *format.Records) {
		steps.Decode(line, out)
		change(out.All()[len(out.All())-1], line, out)
	}
	return &f
}

func TestAFormatIsKnownOnlyWhereItIsPassed(t *testing.T) {
	wantMarkers(t, read(t, &steps, threeSteps), threeMarkers...)
	if _, err := parse.Read(t.Context(), strings.NewReader(threeSteps)); err == nil {
		t.Error("the log was read without its format")
	}
}

func TestWrappersAreTakenOff(t *testing.T) {
	for _, wrapper := range []string{"[1,%d]<stderr>:", "%d: ", "[rank%d]: ", "2027-01-02T06:14:00.0000000Z [1,%d]<stdout>:"} {
		t.Run(wrapper, func(t *testing.T) {
			var log strings.Builder
			for line := range strings.Lines(threeSteps) {
				for rank := range 2 {
					log.WriteString(fmt.Sprintf(wrapper, rank) + line)
				}
			}
			trace := read(t, &steps, log.String())
			wantMarkers(t, trace, slices.Concat(threeMarkers, threeMarkers)...)
			if names := processNames(trace); len(names) != 2 || !strings.Contains(names[1], "rank 1") {
				t.Errorf("the processes are %q", names)
			}
		})
	}
}

func TestArchivesAreOpened(t *testing.T) {
	for name, contents := range packings(t, "train.log", threeSteps) {
		t.Run(name, func(t *testing.T) {
			wantMarkers(t, readFiles(t, &steps, map[string]string{name: contents}), threeMarkers...)
		})
	}
}

func TestWindowsApply(t *testing.T) {
	wantMarkers(t, read(t, &steps, threeSteps, parse.From(5*time.Second), parse.To(15*time.Second)), "7 step 2 2s")
	wantMarkers(t, read(t, &steps, threeSteps, parse.From(-5*time.Second)), "7 step 3 3s")
}

func TestSummaryFindsTheOpenCall(t *testing.T) {
	calls := stepsWith(func(r *format.Record, _ *format.Line, _ *format.Records) { r.Category = model.CategoryAPI })
	calls.Runtime = "Trainer"
	log := strings.NewReader(threeSteps + "130.000000 [7] step 4 begin\nwaiting for data\n")
	summary, err := parse.Summarize(t.Context(), []string{"-"}, parse.Stdin(log), parse.Formats(calls))
	if err != nil {
		t.Fatal(err)
	}
	p := summary.Processes[0]
	if p.Verdict != model.VerdictOpen || p.OpenCalls[0].Name != "step 4" || p.Runtime != "Trainer" {
		t.Errorf("got %+v", p)
	}
	in := summary.Inputs[0]
	if !slices.Equal(in.Formats, []string{steps.Name}) || in.Lines != (model.Lines{Total: 8, Records: 7, Output: 1}) {
		t.Errorf("got %+v", in)
	}
}

func TestRanksAndHostsTellProcessesApart(t *testing.T) {
	const log = `100.000000 [7] step 0 begin
100.000001 [7] step 1 begin
101.000000 [7] step 0 end
102.000001 [7] step 1 end
`
	numberOf := func(r *format.Record) int { return int(r.Name[len(r.Name)-1] - '0') }
	for want, change := range map[string]func(*format.Record){
		"rank 1": func(r *format.Record) { r.Rank = format.RankOf(numberOf(r)) },
		"node1":  func(r *format.Record) { r.Host = []string{"node0", "node1"}[numberOf(r)] },
	} {
		trace := read(t, stepsWith(func(r *format.Record, _ *format.Line, _ *format.Records) { change(r) }), log)
		wantMarkers(t, trace, "7 step 0 1s", "7 step 1 2s")
		if names := processNames(trace); len(names) != 2 || !strings.Contains(names[1], want) {
			t.Errorf("the processes are %q, want two, and %q in the second", names, want)
		}
	}
}

func TestArgumentsKeepTheirTypes(t *testing.T) {
	want := []model.Arg{
		model.TextArg("phase", "warm-up"), model.IntArg("offset", -1<<53-1), model.UintArg("seed", 1<<64-1), model.FloatArg("rate", 2),
	}
	f := stepsWith(func(r *format.Record, _ *format.Line, _ *format.Records) {
		if r.Kind == format.Enter {
			r.Extra = want
		}
	})
	trace := read(t, f, threeSteps)
	wantMarkers(t, trace, threeMarkers...)
	for _, s := range tracetest.Select(trace, model.CategoryMarker, "") {
		if diff := cmp.Diff(want, s.Extra); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCountersMayBeFractional(t *testing.T) {
	f := stepsWith(func(r *format.Record, line *format.Line, out *format.Records) {
		if r.Kind == format.Exit {
			loss := out.Add(format.Counter, line)
			loss.Name, loss.Extra = "loss", []model.Arg{model.FloatArg("value", 2-float64(line.Number)/4)}
		}
	})
	samples := func(options ...parse.Option) (all []string) {
		trace := read(t, f, threeSteps, options...)
		for c := range trace.Counters() {
			if track := trace.Track(c.Track); track.Kind == model.TrackNumber {
				all = append(all, fmt.Sprint(track.Name, " ", c.Number, " at ", time.Duration(c.Time).Seconds()))
			}
		}
		return all
	}
	if diff := cmp.Diff([]string{"loss 1.5 at 101", "loss 1 at 112", "loss 0.5 at 123"}, samples()); diff != "" {
		t.Error(diff)
	}
	// A counter enters a window with its last value.
	want := []string{"loss 1.5 at 105", "loss 1 at 112", "loss 0.5 at 123"}
	if diff := cmp.Diff(want, samples(parse.From(5*time.Second))); diff != "" {
		t.Error(diff)
	}
}

// An epochFolder adds one range over all the steps, which no single line states.
type epochFolder struct {
	epoch format.Record
	begun bool
}

func (f *epochFolder) Fold(r *format.Record, out *format.Records) {
	if !f.begun {
		f.epoch, f.begun = *r, true
		f.epoch.Kind, f.epoch.Name = format.Span, "epoch"
	}
	f.epoch.End = r.Time
	out.Pass(r)
}

func (f *epochFolder) Flush(why format.Break, out *format.Records) bool {
	if why == format.RunEnd && f.begun {
		*out.New(format.Span) = f.epoch
	}
	return false
}

func TestAFolderSeesTheRecordsInOrder(t *testing.T) {
	f := steps
	f.Fold = func() format.Folder { return new(epochFolder) }
	wantMarkers(t, read(t, &f, threeSteps), append([]string{"7 epoch 23s"}, threeMarkers...)...)
}

func TestAGroupJoinsFiles(t *testing.T) {
	f := steps
	f.Group = func(name string, _ []byte) format.Member {
		if path.Ext(name) != ".steps" {
			return format.Member{}
		}
		return format.Member{Run: path.Join(path.Dir(name), "training")}
	}
	half := strings.Index(threeSteps, "120.")
	files := map[string]string{"1.steps": threeSteps[:half], "2.steps": threeSteps[half:]}
	for want, f := range map[int]*format.Format{1: &f, 2: &steps} {
		trace := readFiles(t, f, files)
		wantMarkers(t, trace, threeMarkers...)
		if names := processNames(trace); len(names) != want {
			t.Errorf("the processes are %q, want %d", names, want)
		}
	}
}
