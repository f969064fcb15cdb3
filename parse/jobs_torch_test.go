package parse_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

// A torchRun is a run of testdata/jobs/collective-workload.py on four ranks.
type torchRun struct {
	name    string // of the case
	rank    int    // that misbehaves
	checked bool   // with PyTorch's debug settings
}

var torchCases = []string{"healthy", "slow", "stall", "absent", "raise", "kill", "size", "op", "skip", "order"}

func (r torchRun) fails() bool { return r.name != "healthy" && r.name != "slow" }

// showsRank reports whether the log can tell the rank. In "skip" and "order" every rank waits, and two explanations fit.
// Gloo notices another size or operation on any rank, and PyTorch's times are too coarse for "slow".
func (r torchRun) showsRank() bool {
	return slices.Contains([]string{"stall", "absent", "raise", "kill"}, r.name) || r.checked && (r.name == "size" || r.name == "op")
}

// check reports whether the job names the planted rank, and fails the test if it names another or is wrong to alarm.
func (r torchRun) check(t *testing.T, job model.Job) (isRight bool) {
	t.Helper()
	named := job.Culprits
	if len(named) == 0 && len(job.Suspects) == 1 {
		named = job.Suspects
	}
	isRight = slices.Equal(named, []int{r.rank})
	if !isRight && (len(named) > 0 || r.showsRank()) || job.Alarms() != r.fails() {
		t.Errorf("%+v: got %+v", r, job)
	}
	return isRight
}

func TestCapturedTorchRuns(t *testing.T) {
	names, err := filepath.Glob("testdata/jobs/*.log.gz")
	if err != nil || len(names) == 0 {
		t.Fatal("no logs", err)
	}
	for _, name := range names {
		words := strings.Split(filepath.Base(name), "_") // case_rank_settings
		rank, err := strconv.Atoi(words[1])
		if err != nil {
			t.Fatal(err)
		}
		torchRun{words[0], rank, strings.HasPrefix(words[2], "detail")}.check(t, *model.Summarize(files(t, name)).Job)
	}
}

var torchRootCause = regexp.MustCompile(`(?s)Root Cause \(first observed failure\).*?rank +: (\d+)`)

// TestRealTorchRuns needs TRACEMEND_TORCHRUN, the path of torchrun. Its 40 runs take about a quarter of an hour.
func TestRealTorchRuns(t *testing.T) {
	torchrun := os.Getenv("TRACEMEND_TORCHRUN")
	if torchrun == "" {
		t.Skip("TRACEMEND_TORCHRUN is not set")
	}
	failures, ours, theirs := 0, 0, 0
	for i, name := range torchCases {
		for _, run := range []torchRun{{name, i % 4, false}, {name, (i + 1) % 4, true}, {name, (i + 2) % 4, false}, {name, (i + 3) % 4, true}} {
			log := run.start(t, torchrun)
			job := jobOf(t, log)
			isRight := run.check(t, job)
			blamed := torchRootCause.FindSubmatch(log)
			t.Logf("%+v: %s; torchrun says %s", run, job.Text, blamed[min(1, len(blamed)):])
			if !run.fails() {
				continue
			}
			failures++
			if isRight {
				ours++
			}
			if blamed != nil && string(blamed[1]) == strconv.Itoa(run.rank) {
				theirs++
			}
		}
	}
	t.Logf("of %d failures, we name the planted rank in %d, and torchrun in %d", failures, ours, theirs)
}

// start runs the workload, and returns its console.
func (r torchRun) start(t *testing.T, torchrun string) []byte {
	t.Helper()
	args := fmt.Sprintf("--nproc-per-node 4 --master-addr 127.0.0.1 testdata/jobs/collective-workload.py %s --rank %d --step 1 --steps 3", r.name, r.rank)
	command := exec.CommandContext(t.Context(), torchrun, strings.Fields(args)...)
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	if r.checked {
		command.Env = append(command.Env, "TORCH_DISTRIBUTED_DEBUG=DETAIL", "TORCH_CPP_LOG_LEVEL=INFO", "NCCL_DEBUG=INFO", "NCCL_DEBUG_SUBSYS=INIT,COLL,DESTROY")
	}
	log, err := command.CombinedOutput()
	if (err != nil) != r.fails() {
		t.Errorf("%+v: torchrun ended with %v:\n%s", r, err, log)
	}
	return log
}
