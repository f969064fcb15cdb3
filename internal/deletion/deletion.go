// Package deletion measures how verdicts stand up to lost lines. It takes a log, deletes
// random lines from it, and gives the count of hangs that this makes up or hides. It owns nothing.
package deletion

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// Logs lists the real logs that are measured, as paths in the folder of real logs.
var Logs = []string{
	"hip/13_rocm62_vectoradd_complete.log",
	"hip/15_rocm63_miopen_signal_times.log",
	"hip/19_rocm72_pytorch_copy_hang_level5.log",
	"hip/03_rocm43_square_worker_thread.log",
	"hip/21_rocm72_stdpar_no_pid.log",
	"hip/22_rocm72_windows_comfyui_no_pid.log",
	"roctracer/tool-2023-10_hip_flush_kernel_names.txt",
	"roctracer/callback-2020-07_pid_tid.txt",
	"sycl/captured_ur_single.log",
	"sycl/captured_pi_single.log",
	"sycl/captured_zetracer_4threads.log",
	"sycl/captured_clintercept_4threads.log",
}

// mostDeleted is how many lines a trial deletes at most.
const mostDeleted = 20

// A Score counts the trials on one log.
type Score struct {
	// Hangs says that the whole log ends inside a call. A trial is then wrong if it hides that.
	Hangs bool
	// Trials leaves out those whose deletions no reader could tell from the truth.
	Trials int
	Wrong  []string // a line on each wrong trial
}

// Percent returns the share of the trials that are wrong.
func (s *Score) Percent() float64 { return 100 * float64(len(s.Wrong)) / float64(max(s.Trials, 1)) }

// Measure runs the given number of trials that count.
func Measure(ctx context.Context, log []byte, seed uint64, trials int) (*Score, error) {
	open, err := openCalls(ctx, log)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(log))
	spared := telling(lines)
	for _, call := range open {
		spared[int(call.Line)-1] = true
	}
	score, random := &Score{Hangs: len(open) > 0}, rand.New(rand.NewPCG(seed, 0))
	for score.Trials < trials {
		deleted := random.Perm(len(lines))[:1+random.IntN(min(mostDeleted, len(lines)/2))]
		if slices.ContainsFunc(deleted, func(i int) bool { return spared[i] }) {
			continue
		}
		found, err := openCalls(ctx, without(lines, deleted))
		if err != nil {
			return nil, err
		}
		score.add(open, found)
	}
	return score, nil
}

func (s *Score) add(truth, found []model.OpenCall) {
	s.Trials++
	switch {
	case !s.Hangs && len(found) > 0:
		s.Wrong = append(s.Wrong, fmt.Sprintf("a false hang in %s, near line %d", found[0].Name, found[0].Line))
	case s.Hangs && !slices.ContainsFunc(found, func(c model.OpenCall) bool { return c.Name == truth[0].Name }):
		s.Wrong = append(s.Wrong, "the hang in "+truth[0].Name+" is hidden")
	}
}

func without(lines [][]byte, deleted []int) (text []byte) {
	for i, line := range lines {
		if !slices.Contains(deleted, i) {
			text = append(text, line...)
		}
	}
	return text
}

func openCalls(ctx context.Context, log []byte) (open []model.OpenCall, err error) {
	trace, err := parse.Read(ctx, bytes.NewReader(log))
	if err != nil {
		return nil, err
	}
	for _, p := range model.Summarize(trace).Processes {
		open = append(open, p.OpenCalls...)
	}
	return open, nil
}

var (
	isReturn = regexp.MustCompile(`: Returned |<--- |<<<< |on-exit|^\) ---> `)
	callName = regexp.MustCompile(`\b(?:hip|ur|pi|ze|cl)(?:ext)?[A-Z]\w+`)
	isWait   = regexp.MustCompile(`Synchronize$|Finish$|^(?:urEventWait|piEventsWait|clWaitForEvents)$`)
)

// telling returns the lines without which a healthy log of one process looks hung: its last return, and those of its waits.
func telling(lines [][]byte) map[int]bool {
	found, last := map[int]bool{}, -1
	var name []byte // PI's returns have none, and belong to the call before
	for i, line := range lines {
		if own := callName.Find(line); own != nil {
			name = own
		}
		if isReturn.Match(line) {
			found[i], last = isWait.Match(name), i
		}
	}
	found[last] = true
	return found
}
