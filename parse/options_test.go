package parse_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

func TestWindows(t *testing.T) {
	hang := ":3:hip_api.cpp              :100 : 5000000015 us: [pid:700   tid:0x7f0000002000]  hipDeviceSynchronize (  ) \n"
	text := []byte(call(0, 10, "hipA") + hang + call(20, 30, "hipB") + call(40, 50, "hipC") + call(90, 100, "hipD"))
	for want, options := range map[string][]parse.Option{
		"hipDeviceSynchronize hipB hipC": {parse.From(25 * time.Microsecond), parse.To(45 * time.Microsecond)},
		"hipDeviceSynchronize hipD":      {parse.From(-20 * time.Microsecond)},
		"hipA":                           {parse.To(5 * time.Microsecond)},
		"":                               {parse.Exclude(model.CategoryAPI)},
	} {
		var names []string
		for _, s := range tracetest.Select(read(t, text, options...), model.CategoryAPI, "") {
			names = append(names, s.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPartsHoldEachSpanOnce(t *testing.T) {
	for _, format := range loggen.Formats {
		text := loggen.Generate(loggen.Config{Format: format, Seed: 15, Calls: 2000}).Text
		describe := func(trace *model.Trace) (list []string) {
			for s := range trace.Spans() {
				s.CorrelationID = 0 // only parts need one for every flow
				list = append(list, tracetest.Describe(&s, 0))
			}
			return list
		}
		var got []string
		for part, err := range parse.Parts(t.Context(), []string{"-"}, 500, parse.Stdin(bytes.NewReader(text))) {
			if err != nil {
				t.Fatal(err)
			}
			if err := part.Check(); err != nil || part.Len() > 1000 {
				t.Fatal(format, ": ", part.Len(), " spans, ", err)
			}
			got = append(got, describe(part)...)
		}
		want := describe(read(t, text))
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %.1000s", format, diff)
		}
	}
}

func TestSummarizeEqualsTheSummaryOfTheTrace(t *testing.T) {
	text := loggen.Generate(loggen.Config{Format: loggen.HIP, Seed: 16, Calls: 30_000}).Text
	text = text[:len(text)*9/10]
	got, err := parse.Summarize(t.Context(), []string{"-"}, parse.Stdin(bytes.NewReader(text)), parse.Name("log"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(model.Summarize(read(t, text, parse.Name("log"))), got); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}

func TestNestedArchives(t *testing.T) {
	data := zipped(t, "job.tar.gz", gzipped(t, tarred(t, "rank0.log.gz", gzipped(t, []byte(call(0, 7, "hipInit"))))))
	calls := tracetest.Select(read(t, data, parse.Name("ci.zip")), model.CategoryAPI, "hipInit")
	if len(calls) != 1 || calls[0].Duration() != 7*time.Microsecond || calls[0].File != "ci.zip/job.tar.gz/rank0.log.gz" {
		t.Errorf("%+v", calls)
	}
}

// Each file holds one call of 7 us, and its name has no ending to go by.
func TestCompression(t *testing.T) {
	for _, name := range []string{"bzip2", "xz", "zstd"} {
		calls := tracetest.Select(files(t, "testdata/compressed/"+name), model.CategoryAPI, "hipInit")
		if len(calls) != 1 || calls[0].Duration() != 7*time.Microsecond {
			t.Errorf("%s: %+v", name, calls)
		}
	}
}

func TestRefusals(t *testing.T) {
	log := []byte(strings.Repeat(call(0, 0, "hipInit"), 20_000))
	for name, c := range map[string]struct {
		data   []byte
		limits parse.Limits
		want   error
	}{
		"empty":   {want: parse.ErrNoRecords},
		"prose":   {data: []byte("Epoch 1: loss 0.25\n"), want: parse.ErrNoRecords},
		"sqlite":  {data: append([]byte("SQLite format 3\x00"), make([]byte, 4096)...), want: parse.ErrNoRecords},
		"trace":   {data: []byte("\n\x04\x50\x01\x68\x01"), want: parse.ErrIsTrace},
		"events":  {log, parse.Limits{Events: 100}, parse.ErrLimit},
		"size":    {gzipped(t, log), parse.Limits{Size: 1000}, parse.ErrLimit},
		"nesting": {gzipped(t, gzipped(t, gzipped(t, log))), parse.Limits{Nesting: 2}, parse.ErrLimit},
	} {
		if _, err := parse.Read(t.Context(), bytes.NewReader(c.data), parse.WithLimits(c.limits)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if _, err := parse.Files(t.Context(), []string{"absent.log"}); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := parse.Read(ctx, bytes.NewReader(log)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// The ratio is to what has been read, so a long file cannot make room for a bomb at its start.
func TestRatioCountsOnlyWhatWasRead(t *testing.T) {
	name := filepath.Join(t.TempDir(), "bomb.gz")
	if err := os.WriteFile(name, bytes.Repeat(gzipped(t, make([]byte, 16<<20)), 600), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := parse.Files(t.Context(), []string{name}, parse.WithLimits(parse.Limits{Size: 300 << 20}))
	if !errors.Is(err, parse.ErrLimit) || !strings.Contains(err.Error(), "Limits.Ratio") {
		t.Error(err)
	}
}

func TestManyProcessesCountTowardTheLimit(t *testing.T) {
	var text []byte
	for pid := 1; pid <= 2000; pid++ {
		text = fmt.Appendf(text, "1000000000:1000000900 %d:%[1]d hipStreamSynchronize(stream=0x10) :1\n", pid)
	}
	if _, err := parse.Read(t.Context(), bytes.NewReader(text), parse.WithLimits(parse.Limits{Events: 10_000})); !errors.Is(err, parse.ErrLimit) {
		t.Error(err)
	}
}

func TestOverflowIsReportedOnce(t *testing.T) {
	for _, line := range []string{"   ---> urQueueFinish\n", "1000000000 7:7 1:0:\"level\"\n"} {
		damage := slices.Collect(read(t, []byte(strings.Repeat(line, 3000))).Damage())
		if len(damage) != 1 || damage[0].Kind != model.DamageOverflow {
			t.Errorf("%q 3,000 times: %d cases of damage", line, len(damage))
		}
	}
}

func TestHeaderAloneIsRefusedAsSuch(t *testing.T) {
	_, err := parse.Read(t.Context(), strings.NewReader("Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"))
	if !errors.Is(err, parse.ErrNoRecords) || !strings.Contains(err.Error(), "header of a rocprof table") {
		t.Error(err)
	}
}

func TestManyShortLinesKeepTheirNumbers(t *testing.T) {
	const blank = 300_000
	trace := read(t, []byte(strings.Repeat("\n", blank)+call(0, 5, "hipInit")+strings.Repeat("x\n", blank)))
	if n := trace.Inputs()[0].Lines; trace.At(0).Line != blank+1 || n != (model.Lines{Total: 2*blank + 2, Records: 2, Output: blank, Wrapper: blank}) {
		t.Errorf("the call is at line %d, among %+v", trace.At(0).Line, n)
	}
}

func TestLinksNoProtobufOrCobra(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || bytes.Contains(out, []byte("protobuf")) || bytes.Contains(out, []byte("cobra")) {
		t.Errorf("%v\n%s", err, out)
	}
}
