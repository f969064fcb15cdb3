package parse_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

// digestsOfOutputs returns a digest of each thing that a user can get from a trace.
func digestsOfOutputs(t *testing.T, trace *model.Trace) map[string][sha256.Size]byte {
	t.Helper()
	digests := map[string][sha256.Size]byte{}
	for name, write := range map[string]tracetest.Writer{
		"Perfetto trace": export.Perfetto,
		"Chrome trace":   export.Chrome,
		"summary": func(w io.Writer, trace *model.Trace) error {
			return export.SummaryJSON(w, model.Summarize(trace))
		},
		"list of damage": func(w io.Writer, trace *model.Trace) error {
			_, err := fmt.Fprint(w, slices.Collect(trace.Damage()))
			return err
		},
	} {
		digests[name] = sha256.Sum256(tracetest.Bytes(t, trace, write))
	}
	return digests
}

// Work is shared out only in large logs: a torn one is judged and mended side by side after its first 8 MB,
// and a trace is written in segments of up to 32,768 events.
func TestCoresChangeNothing(t *testing.T) {
	mixed := func(format loggen.Format, megabytes int, damage loggen.Damage) []byte {
		return loggen.Interleave(loggen.Config{Format: format, Seed: 13, Bytes: megabytes << 20}, 4, damage).Text
	}
	hiddenKernel := strings.Repeat("progress ", 200) + "43557950841000:43557950842000 0:0 KernelExecution:1:700\n"
	logs := map[string][]byte{
		"blocks":                           mixed(loggen.HIP, 12, loggen.Blocks),
		"pieces":                           mixed(loggen.HIP, 10, loggen.Pieces),
		"tagged lines":                     mixed(loggen.HIPNoPID, 2, loggen.Wrapped),
		"a table":                          loggen.Generate(loggen.Config{Format: loggen.CSV, Seed: 13, Calls: 70_000}).Text,
		"a format that only mending finds": slices.Concat(mixed(loggen.HIP, 9, loggen.WholeLines), []byte(hiddenKernel), mixed(loggen.UR, 1, loggen.Blocks)),
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, log := range logs {
		t.Run(name, func(t *testing.T) {
			runtime.GOMAXPROCS(1)
			onOne := digestsOfOutputs(t, read(t, log))
			runtime.GOMAXPROCS(8)
			for output, digest := range digestsOfOutputs(t, read(t, log)) {
				if digest != onOne[output] {
					t.Errorf("the %s differs between one core and eight", output)
				}
			}
		})
	}
}
