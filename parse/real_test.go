package parse_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// callRules count the calls of a log without the parser, each for one form of line.
var callRules = []func(log string) int{
	// The HIP runtime: "hipX ( " and "hipX: Returned ". ihipModuleLaunchKernel returns as ihipLaunchKernel.
	pairs(`(?:[ \]]|\[32m)(ihip|_*hip[A-Z]\w+)\w* \( |(ihip|\w+)\w*: Returned `),
	callbackCalls,
	// ROCTracer's tool: a line with two times, two ids and a call.
	matches(`\d{9}:\d+ \d+:\d+ (__hip|hip|hsa)\w+\(`),
	// rocprof: a row of an API, or of an allocation.
	matches(`(?m)^"((HIP|HSA|RCCL)_\w*API\w*|MEMORY_ALLOCATION|SCRATCH_MEMORY)",`),
	// PI blocks, and the calls that adapters announce.
	matches(`(UR|ZE|PI) ---> |---> pi[A-Za-z]`),
	// UR: enters or exits, whichever are more, since a tear or a kill hides some.
	func(log string) int { return max(matches(`  ---> ur`)(log), matches(`  <--- ur`)(log)) },
	// urtrace: a begin, or a call in one line.
	matches(`(?m)^(begin\(\d+\) - )?ur\w+\(\.`),
	// Call logs: ">>>>" and "<<<<".
	pairs(`>>>> .*?\b((?:ze|cl)[A-Z]\w+)|<<<< .*?\b((?:ze|cl)[A-Z]\w+)`),
	// The Level Zero loader: an enter.
	matches(`\[trace\] ze\w+\(`),
}

func matches(pattern string) func(string) int {
	re := regexp.MustCompile(pattern)
	return func(log string) int { return len(re.FindAllStringIndex(log, -1)) }
}

// pairs counts enters, and the returns that follow no enter of their name.
// The pattern's first group is the name of an enter, and its second that of a return.
func pairs(pattern string) func(string) int {
	re := regexp.MustCompile(pattern)
	return func(log string) (n int) {
		open := map[string]int{}
		for _, m := range re.FindAllStringSubmatch(log, -1) {
			switch {
			case m[1] != "":
				open[m[1]]++
				n++
			case open[m[2]] > 0:
				open[m[2]]--
			default:
				n++
			}
		}
		return n
	}
}

// callbackCalls counts KFD enters, and the ids that a HIP callback or a call's activity record has.
func callbackCalls(log string) int {
	ids := map[string]bool{}
	for _, m := range regexp.MustCompile(`\b_*hip\w+(?: id\(\d+\))?[\s:]+correlation_id\((\d+)\)`).FindAllStringSubmatch(log, -1) {
		ids[m[1]] = true
	}
	return len(ids) + matches(`correlation_id\(0\) on-enter`)(log)
}

// damagedLogs gives the reason for each real log that is not whole.
var damagedLogs = map[string]string{
	"02_rocm3_hipinfo_100ns_stamps.log":         "an ellipsis stands for lines",
	"04_rocm5_windows_hipinfo_full_paths.log":   "ellipses stand for lines",
	"07_rocm5_pytorch_terminal_wrapped.log":     "a terminal wrapped its lines",
	"12_rocm6_jax_graph_errors.log":             "grep left lines out",
	"v2-results_rounded_timestamps.csv":         "a spreadsheet rounded its times",
	"callback-2020-01_heads_stripped.txt":       "activity records lack their heads",
	"tool-2020-07_hip_flush_orphans.txt":        "its operations have no call lines",
	"tool-2022-08_hip_period_marks_deleted.txt": "its MARK lines were deleted",
	"captured_pi_2procs.log":                    "two processes shuffle their blocks",
	"captured_ur_2procs_torn.log":               "two processes tear each other's lines",
	"captured_ur_killed_noflush.log":            "it ends inside a line",
}

func isStatistics(path string) bool { return strings.HasSuffix(path, "stats.csv") }

func TestRealLogsGiveTheirCalls(t *testing.T) {
	for _, path := range slices.DeleteFunc(tracetest.RealLogs(t, "*/*"), isStatistics) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			log, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			trace, want := files(t, path), 0
			for _, count := range callRules {
				want += count(string(log))
			}
			if got := len(tracetest.Select(trace, model.CategoryAPI, "")); got != want {
				t.Errorf("%d calls, but its lines show %d", got, want)
			}
			switch damage, reason := slices.Collect(trace.Damage()), damagedLogs[filepath.Base(path)]; {
			case reason == "" && len(damage) > 0:
				t.Errorf("damage in a whole log: %+v", damage[0])
			case reason != "" && len(damage) == 0:
				t.Errorf("no damage, though %s", reason)
			}
		})
	}
}

func TestRealStatisticsAreRefused(t *testing.T) {
	for _, path := range tracetest.RealLogs(t, "*/*stats.csv") {
		_, err := parse.Files(t.Context(), []string{path})
		if !errors.Is(err, parse.ErrNoRecords) || !strings.Contains(err.Error(), "statistics") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
