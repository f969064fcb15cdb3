// Package tracetest is support for tests: checks, readable dumps, real logs and real Perfetto.
package tracetest

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

// A T is a *testing.T, or a property test's stand-in for one.
type T interface {
	Helper()
	Fatal(args ...any)
	Skip(args ...any)
}

// Check fails unless a whole trace is valid, each flow has both ends, and each line is accounted for.
func Check(t T, trace *model.Trace) {
	t.Helper()
	if err := trace.Check(); err != nil {
		t.Fatal(err)
	}
	spans := ByID(trace)
	for f := range trace.Flows() {
		if spans[f.From].ID == 0 || spans[f.To].ID == 0 {
			t.Fatal("a flow lacks an end: ", f)
		}
	}
	for _, in := range trace.Inputs() {
		if n := in.Lines; n.Records+n.Output+n.Damaged+n.Wrapper != n.Total {
			t.Fatal(fmt.Sprintf("the lines of %s do not add up: %+v", in.Name, n))
		}
	}
}

// ByID returns the spans of a trace by id.
func ByID(trace *model.Trace) map[model.SpanID]model.Span {
	spans := map[model.SpanID]model.Span{}
	for s := range trace.Spans() {
		spans[s.ID] = s
	}
	return spans
}

// Select returns the spans of one category whose names start with prefix, in time order.
func Select(trace *model.Trace, category model.Category, prefix string) (spans []model.Span) {
	for s := range trace.Spans() {
		if s.Category == category && strings.HasPrefix(s.Name, prefix) {
			spans = append(spans, s)
		}
	}
	slices.SortStableFunc(spans, func(a, b model.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID)) })
	return spans
}

// Dump describes a trace track by track. Each span has its line, category, name,
// start and length in microseconds, what else it holds, and the lines of the spans that point to it.
func Dump(trace *model.Trace) string {
	spans, from, zero := ByID(trace), map[model.SpanID][]string{}, model.NoEnd
	for f := range trace.Flows() {
		from[f.To] = append(from[f.To], fmt.Sprint(spans[f.From].Line))
	}
	rows := map[model.TrackID][]model.Span{}
	for s := range trace.Spans() {
		rows[s.Track], zero = append(rows[s.Track], s), min(zero, s.Start)
	}
	var b strings.Builder
	for _, p := range trace.Processes() {
		for _, track := range trace.Tracks() {
			row := rows[track.ID]
			if track.Process != p.ID || len(row) == 0 {
				continue
			}
			fmt.Fprintf(&b, "%s: %s\n", p.Name, track.Name)
			slices.SortFunc(row, func(a, b model.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID)) })
			for _, s := range row {
				fmt.Fprintf(&b, "  %d %s %s", s.Line, s.Category, Describe(&s, zero))
				if sources := from[s.ID]; sources != nil {
					fmt.Fprintf(&b, " from=%s", strings.Join(sources, ","))
				}
				b.WriteByte('\n')
			}
		}
	}
	return b.String()
}

// Describe gives all of a span but its category, position and track, with times counted from zero.
func Describe(s *model.Span, zero model.Time) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s @%s", s.Name, micros(s.Start-zero))
	if s.End == model.NoEnd {
		b.WriteString("+open")
	} else if s.End > s.Start {
		b.WriteString("+" + micros(s.End-s.Start))
	}
	if s.Timing != model.TimingMeasured {
		b.WriteString(" " + s.Timing.String())
	}
	if s.Status != model.StatusOK {
		b.WriteString(" " + s.Status.String())
	}
	text := s.Text
	if text == s.Name || s.Category == model.CategoryLog || s.Category == model.CategoryDamage || s.Category == model.CategoryFault {
		text = ""
	}
	for _, field := range [][2]string{
		{"args", s.Args}, {"result", s.Result}, {"outputs", s.Outputs}, {"kernel", s.Kernel}, {"text", text},
		{"grid", s.Grid}, {"workgroup", s.Workgroup}, {"stream", s.Stream},
	} {
		if field[1] != "" {
			fmt.Fprintf(&b, " %s=%q", field[0], field[1])
		}
	}
	for i, n := range []int64{s.Bytes, s.CorrelationID, s.ExternalID, s.DoneBy} {
		if n != 0 {
			fmt.Fprintf(&b, " %s=%d", [...]string{"bytes", "id", "external", "done_by"}[i], n)
		}
	}
	for _, a := range s.Extra {
		fmt.Fprintf(&b, " %s=%s", a.Name, a.Value())
	}
	return b.String()
}

func micros(t model.Time) string { return strconv.FormatFloat(float64(t)/1e3, 'f', -1, 64) }

// Env returns an environment variable that switches a test on, and skips the test if it is not set.
func Env(t T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skip("set ", name, " to run this; see docs/architecture.md")
	}
	return value
}

// RealLogs returns the real logs that match a pattern such as "hip/15_*".
func RealLogs(t T, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(Env(t, "TRACEMEND_LOGS"), pattern))
	if names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "LICENSES") }); len(names) == 0 {
		t.Fatal("no real log matches ", pattern, err)
	}
	return names
}

// RunSeeded runs a package's tests with a fixed seed for its properties. A flag on the command line overrides it.
func RunSeeded(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}
