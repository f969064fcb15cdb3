package parse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/pattern"
)

// A clocksLog writes the lines of one host, whose boot clock and wall clock both read 0 at a known time.
type clocksLog struct {
	strings.Builder
	wrapper func(at time.Duration) string
}

const clocksUptime = 88_000 * time.Second

func clocksDate(at time.Duration, layout string) string {
	return time.Date(2025, time.March, 1, 12, 0, 0, 0, time.UTC).Add(at).Format(layout)
}

func (l *clocksLog) line(at time.Duration, text string) {
	if l.wrapper != nil {
		l.WriteString(l.wrapper(at))
	}
	l.WriteString(text + "\n")
}

func (l *clocksLog) hip(at time.Duration, pid int, text string) {
	l.line(at, fmt.Sprintf(":3:hip_device_runtime.cpp   :720 : %010d us: [pid:%d tid:0x7f22d41f%d] %s", (clocksUptime+at).Microseconds(), pid, pid, text))
}

func (l *clocksLog) enter(at time.Duration, pid int) { l.hip(at, pid, " hipDeviceSynchronize (  )") }

func (l *clocksLog) call(at time.Duration, pid int) {
	l.enter(at, pid)
	l.hip(at+time.Millisecond, pid, "hipDeviceSynchronize: Returned hipSuccess : ")
}

func (l *clocksLog) app(at time.Duration, who, text string) {
	l.line(at, clocksDate(at, "2006-01-02 15:04:05,000")+" "+who+"INFO "+text)
}

// step writes a step of 250 ms, which has a call in it for each pid.
func (l *clocksLog) step(n int, who string, pids ...int) {
	at := time.Duration(n) * time.Second
	l.app(at, who, fmt.Sprintf("step %d begin", n))
	for _, pid := range pids {
		l.call(at+2*time.Millisecond, pid)
	}
	l.app(at+250*time.Millisecond, who, fmt.Sprintf("step %d end loss=0.5", n))
}

func clocksFormat(t *testing.T) parse.Option {
	t.Helper()
	f, err := pattern.Load("../formats/python-logging.toml")
	if err != nil {
		t.Fatal(err)
	}
	return parse.Formats(f)
}

func (l *clocksLog) read(t *testing.T, options ...parse.Option) *model.Trace {
	t.Helper()
	trace, err := parse.Read(t.Context(), strings.NewReader(l.String()), options...)
	if err == nil {
		err = trace.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// clocksSpan returns the first span whose name holds some text, with its start on the clock of a clocksLog.
func clocksSpan(t *testing.T, trace *model.Trace, text string) (model.Span, time.Duration) {
	t.Helper()
	for s := range trace.Spans() {
		if strings.Contains(s.Name, text) {
			return s, time.Duration(s.Start) - clocksUptime
		}
	}
	t.Fatalf("no span is called %q", text)
	return model.Span{}, 0
}

func clocksNames(trace *model.Trace) (names []string) {
	for _, p := range model.Summarize(trace).Processes {
		names = append(names, p.Name)
	}
	return names
}

func TestStepsStandAmongTheirCalls(t *testing.T) {
	var log clocksLog
	for n := range 3 {
		log.step(n, "rank 0 ", 41)
	}
	trace := log.read(t, clocksFormat(t))
	step, start := clocksSpan(t, trace, "step 2")
	if (start-2*time.Second).Abs() > 2*time.Millisecond || step.Duration() != 250*time.Millisecond || step.Timing != model.TimingDuration {
		t.Errorf("step 2 is at %v for %v, %v", start, step.Duration(), step.Timing)
	}
	if name := trace.Track(step.Track).Name; name != "python logging (lengths measured, places not)" {
		t.Errorf("its track is %q", name)
	}
	call, start := clocksSpan(t, trace, "hipDeviceSynchronize")
	if start != 2*time.Millisecond || call.Timing != model.TimingMeasured {
		t.Errorf("the first call is at %v, %v", start, call.Timing)
	}
	samples := slices.Collect(trace.Counters())
	if len(samples) != 3 || samples[2].Time != step.End {
		t.Errorf("the losses are %v, and the last step ends at %d", samples, step.End)
	}
}

func TestWhoseStepsTheyAre(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*clocksLog)
		want  string
	}{
		"no id, one process":   {func(l *clocksLog) { l.step(0, "", 41) }, "pid 41"},
		"one rank, one pid":    {func(l *clocksLog) { l.step(0, "rank 3 ", 41) }, "rank 3"},
		"no id, two processes": {func(l *clocksLog) { l.step(0, "", 41); l.step(1, "", 42) }, "pid 41; pid 42; python logging"},
		"one rank, two pids":   {func(l *clocksLog) { l.step(0, "rank 0 ", 41, 42) }, "pid 41; pid 42; rank 0"},
		"two ranks, one pid":   {func(l *clocksLog) { l.step(0, "rank 0 ", 41); l.step(1, "rank 1 ", 41) }, "pid 41; rank 0; rank 1"},
		"pids in both":         {func(l *clocksLog) { l.step(0, "[41] rank 0 ", 41); l.step(1, "[42] rank 1 ", 42) }, "rank 0; rank 1"},
		"another pid":          {func(l *clocksLog) { l.step(0, "[40] ", 41) }, "pid 40; pid 41"},
		"behind labels": {func(l *clocksLog) {
			for rank, pids := range [][]int{{41}, {42}, nil} {
				l.wrapper = func(time.Duration) string { return fmt.Sprintf("%d: ", rank) }
				l.step(rank, "", pids...)
			}
		}, "rank 0; rank 1; rank 2"},
	} {
		var log clocksLog
		c.write(&log)
		trace := log.read(t, clocksFormat(t))
		if got := strings.Join(clocksNames(trace), "; "); got != c.want {
			t.Errorf("%s: the processes are %s, want %s", name, got, c.want)
		}
		for _, p := range trace.Processes() {
			if (time.Duration(p.End) - clocksUptime).Abs() > 3*time.Second {
				t.Errorf("%s: %s ends at %d", name, p.Name, p.End)
			}
		}
	}
}

func TestOpenForNeverMixesClocks(t *testing.T) {
	openFor := func(log *clocksLog, options ...parse.Option) time.Duration {
		return time.Duration(model.Summarize(log.read(t, options...)).Processes[0].OpenCalls[0].OpenFor)
	}
	for _, options := range [][]parse.Option{nil, {clocksFormat(t)}} {
		// The first line may have been written at any time before the call, so only the last two are known to be inside it.
		var log clocksLog
		log.app(0, "", "starting")
		log.enter(20*time.Second, 41)
		log.app(30*time.Second, "", "still waiting")
		log.app(50*time.Second, "", "still waiting")
		if got := openFor(&log, options...); (got - 20*time.Second).Abs() > time.Millisecond {
			t.Errorf("open for at least %v, want 20s", got)
		}
	}
}

func TestOutputIsPlacedByItsOwnStamp(t *testing.T) {
	for _, layout := range []string{
		"2006-01-02 15:04:05,000 INFO ", "[2006/01/02 15:04:05] ", "2006-01-02T15:04:05.000000Z ", "I0102 15:04:05.000000 41 a.cc:7] ",
		"[W102 15:04:05.000000000 a.cpp:7] ", "INFO 01-02 15:04:05 ", "Mon Jan _2 15:04:05 2006: ", "[15:04:05] ",
	} {
		var log clocksLog
		log.line(0, "2019-05-05 01:02:03 is when this was built")
		log.line(0, clocksDate(0, layout)+"starting")
		log.call(0, 41)
		log.line(0, clocksDate(30*time.Second, layout)+"saving")
		log.line(0, "  the rest of that message, due at 23:00:00")
		log.line(0, clocksDate(45*time.Second, layout)+"saved")
		trace := log.read(t)
		for text, want := range map[string]time.Duration{"built": 0, "starting": 0, "saving": 30 * time.Second, "saved": 45 * time.Second} {
			if _, got := clocksSpan(t, trace, text); (got - want).Abs() > time.Millisecond {
				t.Errorf("%s: %s is at %v, want %v", layout, text, got, want)
			}
		}
	}
}

func TestOutputIsPlacedByItsWrapper(t *testing.T) {
	for _, layout := range []string{"2006-01-02T15:04:05.0000000Z ", "2006-01-02T15:04:05.000000000Z stderr F ", "Jan _2 15:04:05 host app[77]: "} {
		log := clocksLog{wrapper: func(at time.Duration) string { return clocksDate(at, layout) }}
		log.call(0, 41)
		log.enter(time.Second, 41)
		log.line(31*time.Second, "saving")
		log.line(46*time.Second, "saved")
		log.line(61*time.Second, "Segmentation fault (core dumped)")
		trace := log.read(t)
		for text, want := range map[string]time.Duration{"saving": 31 * time.Second, "saved": 46 * time.Second} {
			if _, got := clocksSpan(t, trace, text); (got - want).Abs() > 2*time.Millisecond {
				t.Errorf("%s: %s is at %v, want %v", layout, text, got, want)
			}
		}
		if got := time.Duration(model.Summarize(trace).Processes[0].OpenCalls[0].OpenFor); (got - time.Minute).Abs() > 2*time.Millisecond {
			t.Errorf("%s: open for %v, want a minute", layout, got)
		}
	}
}

func TestUnrelatedClocksStayApart(t *testing.T) {
	var steps, calls clocksLog
	steps.step(0, "rank 0 ")
	calls.wrapper = func(time.Duration) string { return "0: " }
	calls.call(0, 41)
	calls.enter(time.Second, 41)
	// A profiler's buffer is written at no set time, so its place among the steps says nothing.
	const buffered = "88000002000000:88000003000000 41:41 hipDeviceSynchronize()\n"
	for _, logs := range [][]string{{steps.String(), calls.String()}, {steps.String() + buffered}} {
		dir := t.TempDir()
		for i, log := range logs {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("abc"[i:i+1], ".log")), []byte(log), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		trace, err := parse.Files(t.Context(), []string{dir}, clocksFormat(t))
		if err != nil {
			t.Fatal(err)
		}
		step, _ := clocksSpan(t, trace, "step 0")
		summary := model.Summarize(trace)
		if summary.ClockGroups != 2 || len(summary.Processes) != 2 || step.Timing != model.TimingMeasured {
			t.Errorf("%d groups of %q, and the step is %v", summary.ClockGroups, clocksNames(trace), step.Timing)
		}
	}
}

// If steps have gone out in a part before the runtime's first line, it is the calls that are moved.
func TestPartsKeepToOneClock(t *testing.T) {
	const steps = 40_000
	var log clocksLog
	for n := range steps {
		log.step(n, "")
	}
	log.step(steps, "", 41)
	log.enter((steps+1)*time.Second, 41)
	log.call((steps+6)*time.Second, 42)
	summary, err := parse.Summarize(t.Context(), []string{"-"}, parse.Stdin(strings.NewReader(log.String())), clocksFormat(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range summary.Processes {
		if length := time.Duration(p.End - p.Start); length > (steps+2)*time.Second {
			t.Errorf("%s lasts %v", p.Name, length)
		}
	}
	if summary.ClockGroups != 1 {
		t.Errorf("%d groups of clocks", summary.ClockGroups)
	}
}

func TestALoosePatternHidesNoCall(t *testing.T) {
	const events = "\n[[event]]\nis = 'instant'\nmatch = '^saved$'"
	for line, layout := range map[string]string{
		`line = '^(?P<text>.*)$'`: "",
		`line = '^(?P<time>\S+) (?P<text>.*)$'` + "\ntime = '%Y-%m-%dT%H:%M:%S.%fZ'": "2006-01-02T15:04:05.000000Z ",
	} {
		f, err := pattern.Parse("loose.toml", []byte("name = 'loose'\n"+line+events))
		if err != nil {
			t.Fatal(err)
		}
		log := clocksLog{wrapper: func(at time.Duration) string { return clocksDate(at, layout) }}
		log.line(0, "saved")
		log.call(time.Second, 41)
		log.line(2*time.Second, "saved")
		log.enter(3*time.Second, 41)
		trace := log.read(t, parse.Formats(f))
		summary := model.Summarize(trace)
		saved, _ := clocksSpan(t, trace, "saved")
		if summary.Findings[0].Verdict != model.VerdictOpen || len(summary.Damage) > 0 || saved.Category != model.CategoryMarker {
			t.Errorf("%s: %s, with the damage %v; saved is %v", line, summary.Findings[0].Text, summary.Damage, saved.Category)
		}
	}
}

func TestAFormatFileHidesNoError(t *testing.T) {
	var log clocksLog
	log.step(0, "", 41)
	log.app(time.Second, "", "loss=1 torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB.")
	plain, trace := model.Summarize(log.read(t)), log.read(t, clocksFormat(t))
	got := model.Summarize(trace).Findings[0]
	if got.Urgency == 0 || got.Verdict != plain.Findings[0].Verdict || len(slices.Collect(trace.Counters())) != 2 {
		t.Errorf("with the format: %s; without: %s", got.Text, plain.Findings[0].Text)
	}
}
