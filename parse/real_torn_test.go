package parse_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

// To see the scores: go run ./internal/bench real -seed 1 -seeds 1 -v
func TestRealLinesComeBackFromBlocks(t *testing.T) {
	ways := []loggen.Tearing{4096, 65536, loggen.Unevenly}
	for _, log := range loggen.RealLogs {
		if log.Title == "PI" { // docs/mending.md says what is still wrong there
			continue
		}
		t.Run(log.Title, func(t *testing.T) {
			text, err := os.ReadFile(tracetest.RealLogs(t, log.Path)[0])
			if err != nil {
				t.Fatal(err)
			}
			readText := func(text []byte) *model.Trace { return read(t, text) }
			for i, got := range loggen.NewOriginal(text, log.Dialect).Measure(1, 8, ways, readText) {
				checkRealTally(t, &got, ways[i], log.Named)
			}
		})
	}
}

func checkRealTally(t *testing.T, got *loggen.Tally, how loggen.Tearing, named bool) {
	t.Helper()
	least, falseSpans, falseInAll := 92.0, 0, got.Calls/10_000
	switch {
	case how == loggen.Unevenly:
		least, falseSpans, falseInAll = 95, got.Calls/1000, got.Calls/1000
	case named:
		least = 99
	}
	if got.Percent() < least {
		t.Errorf("%s: recovered %.2f%%, want %g%%", how, got.Percent(), least)
	}
	tooFalse := len(got.FalseSpans) > falseSpans || len(got.FalseSpans)+len(got.FalseValues) > falseInAll
	if tooFalse || len(got.WrongAlarms) > 0 {
		t.Errorf("%s: false %.300q and %.300q, alarms %q", how, got.FalseSpans, got.FalseValues, got.WrongAlarms)
	}
}

// Each folder has the logs of two processes, and the file that they made together.
func TestRealTornFilesGiveNothingThatTheirCopiesLack(t *testing.T) {
	for _, mixed := range tracetest.RealLogs(t, "../cases/damage/torn_*/mixed.log") {
		folder := filepath.Dir(mixed)
		truth := loggen.NewTruth(files(t, filepath.Join(folder, "copy0.log")), files(t, filepath.Join(folder, "copy1.log")))
		if got := truth.Compare(files(t, mixed)); len(got.FalseSpans)+len(got.FalseValues) > 0 {
			t.Errorf("%s: false %.300q and %.300q", filepath.Base(folder), got.FalseSpans, got.FalseValues)
		}
	}
}

// Results go past shuffled blocks all the time, which must not make a block that still waits for arguments end.
func TestRealPIInWholeLinesHasNoFalseValues(t *testing.T) {
	log := loggen.RealLogs[slices.IndexFunc(loggen.RealLogs, func(l loggen.RealLog) bool { return l.Title == "PI" })]
	text, err := os.ReadFile(tracetest.RealLogs(t, log.Path)[0])
	if err != nil {
		t.Fatal(err)
	}
	readText := func(text []byte) *model.Trace { return read(t, text) }
	got := loggen.NewOriginal(text, log.Dialect).Measure(1, 8, []loggen.Tearing{loggen.ByLines}, readText)[0]
	if len(got.FalseValues) > got.Calls/10_000 {
		t.Errorf("%d false values in %d calls", len(got.FalseValues), got.Calls)
	}
}
