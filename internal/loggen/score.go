package loggen

import (
	"fmt"
	"slices"

	"github.com/tracemend/tracemend/model"
)

// A Job is some processes that write one format to one file.
type Job struct {
	Title   string
	Format  Format
	Writers int
}

// Jobs lists those on which mending is scored: the columns of the table in docs/mending.md.
var Jobs = []Job{
	{"HIP, 8 writers", HIP, 8},
	{"HIP, 2", HIP, 2},
	{"HIP without pids, 8", HIPNoPID, 8},
	{"ROCTracer, 8", Tool, 8},
	{"UR, 8", UR, 8},
}

// A Score compares a trace with the truth about a Mix.
type Score struct {
	Calls     int // that were not touched
	Recovered int // of those: name, start and duration are right
	// Invented lists each measured call that matches no real one, and each span
	// with a wrong argument, result or kernel name. An absent one is fine.
	Invented []string
	Missed   []string // the calls not recovered
}

// Percent returns the share of calls recovered.
func (s Score) Percent() float64 { return 100 * float64(s.Recovered) / float64(max(s.Calls, 1)) }

type callKey struct {
	name       string
	start, end int64
	args       string // in place of times, where a format has none
}

type truth struct {
	*Call
	touched, found bool
}

// Compare scores a trace. Where the format has no times, a call is recovered when its name and arguments are right.
func (m *Mix) Compare(t *model.Trace) (score Score) {
	calls, kernels, timed := map[callKey][]*truth{}, map[string]bool{}, m.Logs[0].Calls[0].End != 0
	for w, log := range m.Logs {
		for i := range log.Calls {
			c := &log.Calls[i]
			key := callKey{c.Name, c.Start, c.End, ""}
			if !timed {
				key.args = c.Args
			}
			if calls[key] = append(calls[key], &truth{Call: c, touched: m.Touched[w][i]}); !m.Touched[w][i] {
				score.Calls++
			}
		}
		for _, work := range log.Work {
			kernels[work.Name] = true
		}
	}
	invent := func(s *model.Span) {
		score.Invented = append(score.Invented, fmt.Sprintf("line %d: %s(%s) = %s %s, %d to %d", s.Line, s.Name, s.Args, s.Result, s.Kernel, s.Start, s.End))
	}
	for s := range t.Spans() {
		key := callKey{name: s.Name, args: s.Args}
		switch {
		case s.Category == model.CategoryKernel && !kernels[s.Name] && s.Name != "KernelExecution":
			invent(&s)
			continue
		case s.Category != model.CategoryAPI || timed && !s.Measured() || !timed && s.Args == "":
			continue
		case timed:
			key = callKey{s.Name, int64(s.Start), int64(s.End), ""}
		}
		if call := match(calls[key], &s); call == nil {
			invent(&s)
		} else if call.found = true; !call.touched {
			score.Recovered++
		}
	}
	for _, candidates := range calls {
		for _, c := range candidates {
			if !c.found && !c.touched {
				score.Missed = append(score.Missed, fmt.Sprintf("missed %s, %d to %d: %s", c.Name, c.Start, c.End, c.Args))
			}
		}
	}
	slices.Sort(score.Missed)
	return score
}

// match returns a call not yet found that s agrees with, an untouched one if possible.
func match(candidates []*truth, s *model.Span) (best *truth) {
	agrees := func(got, want string) bool { return got == "" || got == want }
	var taken *truth
	for _, c := range candidates {
		if !agrees(s.Args, c.Args) || !agrees(s.Result, c.Result) || !agrees(s.Kernel, c.Kernel) {
			continue
		}
		if c.found {
			taken = c
		} else if best == nil || best.touched && !c.touched {
			best = c
		}
	}
	if best == nil && taken != nil { // a twin without arguments took this one's place
		for _, c := range candidates {
			if !c.found {
				return c
			}
		}
	}
	return best
}
