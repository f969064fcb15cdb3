package parse_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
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

// A torchScore counts the runs that fail, and those in which we and torchrun name the planted rank.
type torchScore struct{ failures, ours, torchruns int }

var torchRootCause = regexp.MustCompile(`(?s)Root Cause \(first observed failure\).*?rank +: (\d+)`)

func (s *torchScore) add(t *testing.T, run torchRun, log []byte) {
	t.Helper()
	job := jobOf(t, log)
	isRight := run.check(t, job)
	t.Logf("%+v: %s", run, job.Text)
	if !run.fails() {
		return
	}
	s.failures++
	if isRight {
		s.ours++
	}
	if blamed := torchRootCause.FindSubmatch(log); blamed != nil && string(blamed[1]) == strconv.Itoa(run.rank) {
		s.torchruns++
	}
}

func TestCapturedTorchRuns(t *testing.T) {
	names, err := filepath.Glob("testdata/jobs/*.log.gz")
	if err != nil || len(names) == 0 {
		t.Fatal("no logs", err)
	}
	var score torchScore
	for _, name := range names {
		words := strings.Split(filepath.Base(name), "_") // case_rank_settings
		rank, err := strconv.Atoi(words[1])
		if err != nil {
			t.Fatal(err)
		}
		score.add(t, torchRun{words[0], rank, strings.HasPrefix(words[2], "detail")}, torchLog(t, name))
	}
	t.Logf("%+v", score)
}

// Before version 2.2, PyTorch prints no rank before its lines.
func TestTorchRunsWithoutPrefixes(t *testing.T) {
	for name, want := range map[string][]int{"stall_2_detail": {2}, "op_0_detail": {0}, "order_2_detail": nil, "skip_1_detail": nil, "absent_2_plain": nil} {
		log := regexp.MustCompile(`(?m)^\[rank\d\]: ?`).ReplaceAll(torchLog(t, "testdata/jobs/"+name+".log.gz"), nil)
		if job := jobOf(t, log); !slices.Equal(slices.Concat(job.Culprits, job.Suspects), want) {
			t.Errorf("%s: got %+v", name, job)
		}
	}
}

func TestLastAttemptOfATorchRun(t *testing.T) {
	log := slices.Concat(torchLog(t, "testdata/jobs/stall_1_plain.log.gz"), torchLog(t, "testdata/jobs/stall_2_detail.log.gz"))
	if job := jobOf(t, log); !slices.Equal(job.Culprits, []int{2}) {
		t.Errorf("got %+v", job)
	}
}

func torchLog(t *testing.T, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	log, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// TestRealTorchRuns needs TRACEMEND_TORCHRUN, the path of torchrun. Its 40 runs take about a quarter of an hour.
func TestRealTorchRuns(t *testing.T) {
	torchrun := os.Getenv("TRACEMEND_TORCHRUN")
	if torchrun == "" {
		t.Skip("TRACEMEND_TORCHRUN is not set")
	}
	var score torchScore
	for i, name := range torchCases {
		for _, run := range []torchRun{{name, i % 4, false}, {name, (i + 1) % 4, true}, {name, (i + 2) % 4, false}, {name, (i + 3) % 4, true}} {
			score.add(t, run, run.start(t, torchrun))
		}
	}
	t.Logf("%+v", score)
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
