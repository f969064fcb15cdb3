package loggen

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// A RealLog is one on which mending is scored: a row of the table of real lines in docs/mending.md.
type RealLog struct {
	Title, Path string // the path is within the folder of real logs
	Dialect     *Dialect
	// Named says that its lines carry a pid or a thread.
	Named bool
}

// RealLogs lists them.
var RealLogs = []RealLog{
	{"HIP 6.2", "hip/13_rocm62_vectoradd_complete.log", hipDialect, true},
	{"HIP 6.3, MIOpen", "hip/15_rocm63_miopen_signal_times.log", hipDialect, true},
	{"HIP 7.2, PyTorch", "hip/19_rocm72_pytorch_copy_hang_level5.log", hipDialect, true},
	{"HIP 4.3, some pids", "hip/03_rocm43_square_worker_thread.log", hipDialect, true},
	{"HIP 7.2, no pids", "hip/21_rocm72_stdpar_no_pid.log", hipDialect, false},
	{"HIP 7.2, Windows, no pids", "hip/22_rocm72_windows_comfyui_no_pid.log", hipDialect, false},
	{"ROCTracer tool", "roctracer/tool-2023-10_hip_flush_kernel_names.txt", toolDialect, true},
	{"ROCTracer callbacks", "roctracer/callback-2020-07_pid_tid.txt", callbackDialect, true},
	{"UR", "sycl/captured_ur_single.log", untimedDialect, false},
	{"PI", "sycl/captured_pi_single.log", untimedDialect, false},
	{"ze_tracer", "sycl/captured_zetracer_4threads.log", zeDialect, true},
	{"CLIntercept", "sycl/captured_clintercept_4threads.log", clDialect, true},
}

// DialectOf returns the dialect of a log that is not listed.
func DialectOf(log []byte) *Dialect {
	for _, d := range []*Dialect{hipDialect, zeDialect, clDialect, toolDialect} {
		switch {
		case !d.stamp.Match(log):
		case d == toolDialect && strings.Contains(string(log), "on-enter"):
			return callbackDialect
		default:
			return d
		}
	}
	return untimedDialect
}

// A Truth is what the logs of some processes give when each is read alone.
type Truth struct {
	byTime  map[timing][]values
	byName  map[naming]map[values]bool
	moments map[[2]model.Time]bool
	calls   [2]map[callID]int // by their values, and the measured ones by their times
	alarms  map[string]bool
}

type naming struct {
	category model.Category
	name     string
}

type timing struct {
	naming
	start, end model.Time
}

// values holds a span's arguments first, and then all else that it may get wrong.
type values [7]string

type callID struct {
	timing
	args, result string
}

func valuesOf(s *model.Span) values {
	size := ""
	if s.Bytes != 0 {
		size = strconv.FormatInt(s.Bytes, 10)
	}
	return values{s.Args, s.Result, s.Outputs, s.Kernel, size, s.Grid, s.Workgroup}
}

func timingOf(s *model.Span) timing { return timing{naming{s.Category, s.Name}, s.Start, s.End} }

func isTimed(s *model.Span) bool { return s.Timing == model.TimingMeasured && s.End != model.NoEnd }

func isScored(s *model.Span) bool {
	return s.Category == model.CategoryAPI || s.Category == model.CategoryKernel || s.Category == model.CategoryCopy
}

// NewTruth gathers the spans and the alarms of some traces.
func NewTruth(traces ...*model.Trace) *Truth {
	t := &Truth{
		byTime: map[timing][]values{}, byName: map[naming]map[values]bool{}, moments: map[[2]model.Time]bool{},
		calls: [2]map[callID]int{{}, {}}, alarms: map[string]bool{},
	}
	for _, trace := range traces {
		for s := range trace.Spans() {
			if isScored(&s) {
				t.add(&s)
			}
		}
		addAlarms(t.alarms, trace)
	}
	return t
}

func (t *Truth) add(s *model.Span) {
	when := timingOf(s)
	t.byTime[when] = append(t.byTime[when], valuesOf(s))
	t.moments[[2]model.Time{s.Start, s.End}] = true
	if t.byName[when.naming] == nil {
		t.byName[when.naming] = map[values]bool{}
	}
	t.byName[when.naming][valuesOf(s)] = true
	countCall(t.calls, s)
}

func countCall(calls [2]map[callID]int, s *model.Span) {
	if s.Category != model.CategoryAPI {
		return
	}
	calls[0][callID{timing{naming: naming{name: s.Name}}, s.Args, s.Result}]++
	if isTimed(s) {
		calls[1][callID{timing: timingOf(s)}]++
	}
}

// addAlarms adds each alarming verdict, with the first word of what it says.
func addAlarms(alarms map[string]bool, trace *model.Trace) {
	const alarming = 2
	for _, f := range model.Summarize(trace).Findings {
		if f.Urgency < alarming {
			continue
		}
		_, text, found := strings.Cut(f.Text, ": ")
		if !found {
			text = f.Text
		}
		alarms[string(f.Verdict)+" "+text[:strings.IndexAny(text+" ", " ,;")]] = true
	}
}

// A Tally compares the trace of a torn file with a Truth.
type Tally struct {
	// A call is Recovered if its name, start and length are right or, in a log without times, its name, arguments and result.
	Calls, Recovered int
	// FalseSpans lists the measured spans at a time that no true one has, and the names that none has.
	FalseSpans []string
	// FalseValues lists the spans with a value that none of their name has.
	FalseValues []string
	// WrongAlarms lists those that are raised or missed.
	WrongAlarms []string
}

// Add adds other to t.
func (t *Tally) Add(other Tally) {
	t.Calls, t.Recovered = t.Calls+other.Calls, t.Recovered+other.Recovered
	t.FalseSpans = append(t.FalseSpans, other.FalseSpans...)
	t.FalseValues = append(t.FalseValues, other.FalseValues...)
	t.WrongAlarms = append(t.WrongAlarms, other.WrongAlarms...)
}

// Percent returns the share of calls recovered.
func (t *Tally) Percent() float64 { return 100 * float64(t.Recovered) / float64(max(t.Calls, 1)) }

// Compare scores a trace.
func (t *Truth) Compare(trace *model.Trace) (tally Tally) {
	found := [2]map[callID]int{{}, {}}
	for s := range trace.Spans() {
		if !isScored(&s) {
			continue
		}
		countCall(found, &s)
		switch exists, agrees := t.check(&s); {
		case !exists:
			tally.FalseSpans = append(tally.FalseSpans, describe(&s))
		case !agrees:
			tally.FalseValues = append(tally.FalseValues, describe(&s))
		}
	}
	by := min(len(t.calls[1]), 1)
	for id, n := range t.calls[by] {
		tally.Calls, tally.Recovered = tally.Calls+n, tally.Recovered+min(n, found[by][id])
	}
	raised := map[string]bool{}
	addAlarms(raised, trace)
	tally.WrongAlarms = append(missingFrom(t.alarms, raised, "raised: "), missingFrom(raised, t.alarms, "missed: ")...)
	return tally
}

func describe(s *model.Span) string {
	return fmt.Sprintf("line %d: %s %s, %d to %d: %q", s.Line, s.Category, s.Name, s.Start, s.End, valuesOf(s))
}

func missingFrom(set, wanted map[string]bool, label string) (missing []string) {
	for text := range wanted {
		if !set[text] {
			missing = append(missing, label+text)
		}
	}
	slices.Sort(missing)
	return missing
}

var (
	// Device work whose own name is withheld goes by one of these, or by the name of its call.
	genericNames = []string{"KernelExecution", "kernel", "Copy", "CopyHostToDevice", "CopyDeviceToHost", "CopyDeviceToDevice"}
	callName     = regexp.MustCompile(`^(hip|ur|pi|ze|cl)[A-Z]`)
	shortened    = regexp.MustCompile(`\[ [^]]*\.\.\. \]`)
)

// check reports whether there is such a span, and whether one of those has its values.
func (t *Truth) check(s *model.Span) (exists, agrees bool) {
	own, when := valuesOf(s), timingOf(s)
	isGeneric := slices.Contains(genericNames, s.Name)
	if isTimed(s) {
		if same := t.byTime[when]; len(same) > 0 {
			return true, slices.ContainsFunc(same, own.isPartOf)
		}
		return isGeneric && t.moments[[2]model.Time{s.Start, s.End}], true
	}
	same := t.byName[when.naming]
	if same == nil {
		return s.Category != model.CategoryAPI && (isGeneric || callName.MatchString(s.Name)), true
	}
	if same[own] {
		return true, true
	}
	for other := range same {
		if own.isPartOf(other) {
			return true, true
		}
	}
	return true, false
}

// isPartOf reports whether v is other, but for values that are left out.
func (v values) isPartOf(other values) bool {
	for i := 1; i < len(v); i++ {
		if v[i] != "" && v[i] != other[i] {
			return false
		}
	}
	return v[0] == "" || v[0] == other[0] || areAmong(v[0], other[0])
}

// areAmong reports whether all of some arguments are among others, in order. PI names them only when some are missing.
func areAmong(some, others string) bool {
	list := func(args string) []string {
		if strings.Contains(args, "... ]") {
			args = shortened.ReplaceAllString(args, "")
		}
		return strings.Split(args, ", ")
	}
	value := func(arg string) string { return arg[strings.LastIndex(" = "+arg, " = "):] }
	rest := list(others)
	for _, arg := range list(some) {
		i := slices.IndexFunc(rest, func(other string) bool { return value(other) == value(arg) })
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

// Measure tears copies of the log in each of some ways, and scores what read makes of the file.
func (o *Original) Measure(seed uint64, writers int, ways []Tearing, read func([]byte) *model.Trace) (tallies []Tally) {
	copies := o.Copies(seed, writers)
	var traces []*model.Trace
	for _, c := range copies {
		traces = append(traces, read(c.Text))
	}
	truth := NewTruth(traces...)
	for _, how := range ways {
		tallies = append(tallies, truth.Compare(read(Tear(copies, how, seed))))
	}
	return tallies
}
