package parse_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

var jobMishaps = []loggen.Mishap{
	loggen.OutOfMemory, loggen.Killed, loggen.Stalls, loggen.StallsInPart, loggen.OtherSize, loggen.OtherCall,
}

// jobOf returns the verdict on a log. That is empty if the log has no records or shows no ranks.
func jobOf(t *testing.T, log []byte) model.Job {
	t.Helper()
	trace, err := parse.Read(t.Context(), bytes.NewReader(log))
	if errors.Is(err, parse.ErrNoRecords) {
		return model.Job{}
	}
	if err != nil {
		t.Fatal(err)
	}
	if job := model.Summarize(trace).Job; job != nil {
		return *job
	}
	return model.Job{}
}

func jobWantCulprit(t *testing.T, planted loggen.Training, got model.Job) {
	t.Helper()
	if !slices.Equal(got.Culprits, []int{planted.Rank}) || len(got.Suspects) > 0 || got.Ranks != planted.Ranks || got.Urgency != 3 {
		t.Errorf("%+v: got %+v", planted, got)
	}
}

func TestJobBlamesThePlantedRank(t *testing.T) {
	for _, mishap := range jobMishaps {
		for _, rank := range []int{0, 6, 13} {
			for _, buffered := range []bool{false, true} {
				planted := loggen.Training{Ranks: 16, Steps: 40, Mishap: mishap, Rank: rank, Buffered: buffered, Seed: uint64(rank)}
				jobWantCulprit(t, planted, jobOf(t, planted.Console()))
			}
		}
	}
}

func TestJobWithoutDebugLines(t *testing.T) {
	for _, mishap := range jobMishaps {
		planted := loggen.Training{Ranks: 16, Steps: 40, Mishap: mishap, Rank: 6}
		got := jobOf(t, []byte(planted.Stderr()))
		if mishap != loggen.OtherSize {
			jobWantCulprit(t, planted, got)
		} else if len(got.Culprits)+len(got.Suspects) > 0 || got.Urgency != 2 { // the watchdog does not show it
			t.Errorf("%+v: got %+v", planted, got)
		}
	}
}

func TestJobOf1024Ranks(t *testing.T) {
	for _, mishap := range []loggen.Mishap{loggen.OutOfMemory, loggen.StallsInPart, loggen.OtherSize} {
		planted := loggen.Training{Ranks: 1024, Steps: 3, Mishap: mishap, Rank: 777}
		jobWantCulprit(t, planted, jobOf(t, planted.Console()))
	}
}

func TestJobSentences(t *testing.T) {
	for mishap, want := range map[loggen.Mishap]string{
		loggen.NoMishap:     "no fault in a collective seen among 8 ranks",
		loggen.OutOfMemory:  "rank 5 ran out of GPU memory; 7 ranks wait for it in all-reduce 9",
		loggen.Killed:       "rank 5 was killed by SIGKILL; 7 ranks wait for it in all-reduce 9",
		loggen.Stalls:       "rank 5 never joined all-reduce 9; 7 ranks wait for it there",
		loggen.StallsInPart: "rank 5 never joined all-reduce 9; 7 ranks wait for it",
		loggen.OtherSize:    "rank 5 called all-gather of 2049 float32 where ranks 4, 6 and 7 called all-gather of 2048 float32, at collective 9",
		loggen.OtherCall:    "rank 5 called broadcast where ranks 0-4, 6 and 7 called all-reduce, at collective 9",
		loggen.NeverStarts:  "the set-up of a communicator of 8 ranks is unfinished when the log ends; it has no sign that rank 5 began it",
		loggen.Straggles:    "no fault in a collective seen among 8 ranks; rank 5 was 60ms late for all-reduce 2, and last for 7 more collectives",
	} {
		got := jobOf(t, loggen.Training{Ranks: 8, Steps: 9, Mishap: mishap, Rank: 5}.Console())
		if got.Text != want {
			t.Errorf("%s:\n got %s\nwant %s", mishap, got.Text, want)
		}
		isUnproven := mishap == loggen.NeverStarts || mishap == loggen.Straggles
		if isUnproven && (len(got.Culprits) > 0 || !slices.Equal(got.Suspects, []int{5}) || got.Rerun == "") {
			t.Errorf("%s: got %+v", mishap, got)
		}
	}
}

func TestCutHealthyJobHasNoCulprit(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 0))
	for _, buffered := range []bool{false, true} {
		log := loggen.Training{Ranks: 8, Steps: 30, Mishap: loggen.NoMishap, Buffered: buffered}.Console()
		for range 40 {
			from, to := random.IntN(len(log)), random.IntN(len(log))
			from, to = min(from, to), max(from, to)
			hole := min(from+random.IntN(600), len(log))
			for name, cut := range map[string][]byte{
				"head": log[:to], "tail": log[from:], "middle": log[from:to], "hole": slices.Concat(log[:from], log[hole:]),
			} {
				if got := jobOf(t, cut); len(got.Culprits) > 0 || got.Urgency > 2 {
					t.Errorf("the %s from %d to %d or %d, buffered %t: got %+v", name, from, to, hole, buffered, got)
				}
			}
		}
	}
}

func TestCutFailedJobBlamesNoOtherRank(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 1))
	for _, mishap := range jobMishaps {
		planted := loggen.Training{Ranks: 8, Steps: 4, Mishap: mishap, Rank: 2}
		log := planted.Console()
		for range 20 {
			at := len(log) - random.IntN(2*len(planted.Stderr()))
			for _, cut := range [][]byte{log[:at], log[at:]} {
				if got := jobOf(t, cut); len(got.Culprits) > 0 && !slices.Equal(got.Culprits, []int{planted.Rank}) {
					t.Errorf("%s, cut at %d: got %+v", mishap, at, got)
				}
			}
		}
	}
}

// jobPlaces returns where each collective is drawn on each rank.
func jobPlaces(trace *model.Trace) map[string][]model.Time {
	places := map[string][]model.Time{}
	for s := range trace.Spans() {
		if s.Category == model.CategoryCollective {
			key := jobArg(s, model.ArgCommunicator) + " call " + jobArg(s, model.ArgSequence)
			places[key] = append(places[key], s.Start)
		}
	}
	return places
}

func jobArg(s model.Span, name string) string {
	for _, a := range s.Extra {
		if a.Name == name {
			return a.Value()
		}
	}
	return ""
}

func TestCollectivesAreAligned(t *testing.T) {
	const steps = 60
	for _, buffered := range []bool{false, true} {
		trace := read(t, loggen.Training{Ranks: 16, Steps: steps, Mishap: loggen.NoMishap, Buffered: buffered, Seed: 3}.Console())
		places := jobPlaces(trace)
		if len(places) != 5*steps {
			t.Errorf("buffered %t: %d collectives", buffered, len(places))
		}
		for key, starts := range places {
			ranks := 16
			if strings.Contains(key, "split") {
				ranks = 4
			}
			if len(starts) != ranks || slices.Min(starts) != slices.Max(starts) {
				t.Fatalf("buffered %t: %s is at %v", buffered, key, starts)
			}
		}
	}
}

func TestCollectiveHasItsValues(t *testing.T) {
	var got []string
	for s := range read(t, []byte(loggen.Training{Ranks: 8, Steps: 1}.DebugFile(6))).Spans() {
		if s.Category == model.CategoryCollective {
			got = append(got, fmt.Sprintf("%s %d bytes of %s, number %s as %s of %s in %s", s.Name, s.Bytes, jobArg(s, model.ArgDataType),
				jobArg(s, model.ArgSequence), jobArg(s, model.ArgGroupRank), jobArg(s, model.ArgGroupSize), jobArg(s, model.ArgCommunicator)))
		}
	}
	want := []string{
		"AllGather 8192 bytes of float32, number 1 as 2 of 4 in 0x9419ffc51c422e05 split 1 color 1",
		"AllReduce 4194304 bytes of float32, number 1 as 6 of 8 in 0x9419ffc51c422e05",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFilesOfAJobAreJoined(t *testing.T) {
	planted := loggen.Training{Ranks: 16, Steps: 5, Mishap: loggen.OutOfMemory, Rank: 9}
	contents := map[string]string{"job/console.txt": planted.Stderr()}
	for rank := range planted.Ranks {
		contents[fmt.Sprintf("job/nccl.%s.%d", planted.HostOf(rank), planted.PIDOf(rank))] = planted.DebugFile(rank)
	}
	inFolder(t, contents)
	trace := files(t, "job")
	s := model.Summarize(trace)
	jobWantCulprit(t, planted, *s.Job)
	for rank, p := range slices.DeleteFunc(s.Processes, func(p model.ProcessSummary) bool { return p.Rank == nil }) {
		want := fmt.Sprint("rank ", rank, rank, planted.HostOf(rank), planted.PIDOf(rank))
		if got := fmt.Sprint(p.Name, " ", *p.Rank, p.Host, p.PID); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for key, starts := range jobPlaces(trace) {
		if slices.Min(starts) != slices.Max(starts) {
			t.Fatalf("%s is at %v", key, starts)
		}
	}
}

func TestTwoJobsAreNotMixed(t *testing.T) {
	failed := loggen.Training{Ranks: 8, Steps: 5, Mishap: loggen.Stalls, Rank: 3}
	inFolder(t, map[string]string{
		"a.log": string(loggen.Training{Ranks: 8, Steps: 2, Mishap: loggen.NoMishap}.Console()),
		"b.log": string(failed.Console()),
	})
	s := model.Summarize(files(t, "a.log", "b.log"))
	jobWantCulprit(t, failed, *s.Job)
	if s.Job.File != "b.log" || !slices.Equal(s.Findings[0].Processes, []string{"rank 3 (b.log)"}) {
		t.Errorf("got %+v", s.Findings[0])
	}
}

func TestJobInParts(t *testing.T) {
	planted := loggen.Training{Ranks: 8, Steps: 1500, Mishap: loggen.OtherSize, Rank: 3}
	inFolder(t, map[string]string{"job.log": string(planted.Console())})
	var summarizer model.Summarizer
	for part, err := range parse.Parts(t.Context(), []string{"job.log"}, 2000) {
		if err != nil {
			t.Fatal(err)
		}
		summarizer.Add(part)
	}
	jobWantCulprit(t, planted, *summarizer.Summary().Job)
}
