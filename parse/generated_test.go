package parse_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

func TestGeneratedLogsGiveTheirSpans(t *testing.T) {
	for _, format := range loggen.Formats {
		t.Run(string(format), func(t *testing.T) {
			log := loggen.Generate(loggen.Config{Format: format, Seed: 11, Calls: 3000})
			trace := read(t, log.Text)
			mix := loggen.Mix{Logs: []*loggen.Log{log}, Touched: [][]bool{make([]bool, len(log.Calls))}}
			if score := mix.Compare(trace); len(score.Missed)+len(score.Invented) > 0 {
				t.Errorf("missed %.300q, invented %.300q", score.Missed[:min(3, len(score.Missed))], score.Invented[:min(3, len(score.Invented))])
			}
			for d := range trace.Damage() {
				t.Fatal("damage in a whole log: ", d)
			}
			// Each piece of work is named with the call that it follows from.
			work := map[string]int{}
			for _, w := range log.Work {
				work[fmt.Sprint(w.Name, w.Start, w.End, log.Calls[w.Call].Name, log.Calls[w.Call].Start)]++
			}
			spans := tracetest.ByID(trace)
			for f := range trace.Flows() {
				call, w := spans[f.From], spans[f.To]
				if w.Category == model.CategoryCopy {
					w.Name = ""
				} else if w.Category != model.CategoryKernel {
					continue
				}
				if w.Status != model.StatusOK {
					t.Fatalf("work is left %s: %+v", w.Status, w)
				}
				if w.Timing != model.TimingMeasured {
					w.Start, w.End = 0, 0
				}
				if call.Timing != model.TimingMeasured {
					call.Start = 0
				}
				work[fmt.Sprint(w.Name, w.Start, w.End, call.Name, call.Start)]--
			}
			for key, n := range work {
				if n != 0 {
					t.Fatalf("%d missing of %s", n, key)
				}
			}
		})
	}
}

// Past its first 8 MB, a torn log is judged and mended side by side.
func TestMendingALargeLog(t *testing.T) {
	for damage, least := range map[loggen.Damage]float64{loggen.Blocks: 99.9, loggen.Pieces: 99} {
		mix := loggen.Interleave(loggen.Config{Format: loggen.HIP, Seed: 13, Bytes: 12 << 20}, 8, damage)
		if score := mix.Compare(read(t, mix.Text)); score.Percent() < least || len(score.Invented) > 0 {
			t.Errorf("%s: recovered %g%%, invented %.300q", damage, score.Percent(), score.Invented)
		}
	}
}

// In the first log a block starts with a newline alone; in the second, output follows the very first block.
func TestOutputBetweenBlocksGetsIntoNoArgument(t *testing.T) {
	for _, seed := range []uint64{1005, 54} {
		mix := loggen.Interleave(loggen.Config{Format: loggen.HIP, Seed: seed, Calls: 10_000}, 8, loggen.BlocksOutput)
		if score := mix.Compare(read(t, mix.Text)); len(score.Invented) > 0 {
			t.Errorf("seed %d: invented %.300q", seed, score.Invented)
		}
	}
}

// A block ends inside a size that has more digits than any before it.
func TestLongNumberAtACutDoesNotMoveTheGrid(t *testing.T) {
	for _, damage := range []loggen.Damage{loggen.Blocks, loggen.BlocksOutput} {
		mix := loggen.Interleave(loggen.Config{Format: loggen.HIP, Seed: 211, Calls: 10_000}, 8, damage)
		if score := mix.Compare(read(t, mix.Text)); len(score.Invented)+len(score.Missed) > 0 {
			t.Errorf("%s: invented %.300q, missed %.300q", damage, score.Invented, score.Missed)
		}
	}
}

// A block ends with a kernel's name, whose newline comes only after a word of output.
func TestOutputBeforeANewlineGetsIntoNoName(t *testing.T) {
	mix := loggen.Interleave(loggen.Config{Format: loggen.HIP, Seed: 234, Calls: 10_000}, 2, loggen.BlocksOutput)
	if score := mix.Compare(read(t, mix.Text)); len(score.Invented) > 0 {
		t.Errorf("invented %.300q", score.Invented)
	}
}

// Output cuts a line that names a kernel. In the first two logs, the line before names one for the
// first time, and could take the rest. In the third, the cut name and the output demangle together.
func TestOutputInAKernelNameMakesNoOtherName(t *testing.T) {
	for _, seed := range []uint64{335, 347, 233} {
		mix := loggen.Interleave(loggen.Config{Format: loggen.HIP, Seed: seed, Calls: 10_000}, 8, loggen.GluedOutput)
		if score := mix.Compare(read(t, mix.Text)); len(score.Invented) > 0 {
			t.Errorf("seed %d: invented %.300q", seed, score.Invented)
		}
	}
}

// In each of these healthy runs, a tear goes through the last exit of a writer, or through an exit's name.
func TestTearingMakesNoHang(t *testing.T) {
	for _, c := range []struct {
		format loggen.Format
		damage loggen.Damage
		seeds  []uint64
	}{
		{loggen.HIP, loggen.Blocks, []uint64{11, 20, 33}},
		{loggen.HIP, loggen.BlocksOutput, []uint64{69, 72}},
		{loggen.HIPNoPID, loggen.Blocks, []uint64{1, 3, 4}},
		{loggen.UR, loggen.Blocks, []uint64{1, 3, 4}},
		{loggen.UR, loggen.GluedOutput, []uint64{39, 46}},
	} {
		for _, seed := range c.seeds {
			mix := loggen.Interleave(loggen.Config{Format: c.format, Seed: seed, Calls: 1000}, 8, c.damage)
			if f := model.Summarize(read(t, mix.Text)).MostUrgent(); f.Verdict != model.VerdictFine {
				t.Errorf("%s, %s, seed %d: %s", c.format, c.damage, seed, f.Text)
			}
		}
	}
}

func TestTruncatedGzipKeepsWhatDecodes(t *testing.T) {
	log := loggen.Generate(loggen.Config{Format: loggen.HIP, Seed: 14, Calls: 2000})
	data := gzipped(t, log.Text)
	trace := read(t, data[:len(data)/2])
	if n := len(tracetest.Select(trace, model.CategoryAPI, "")); n < len(log.Calls)/3 {
		t.Errorf("%d calls of %d", n, len(log.Calls))
	}
	if len(tracetest.Select(trace, model.CategoryDamage, string(model.DamageTruncated))) != 1 {
		t.Error("the truncation is not shown")
	}
}

func TestDamageDoesNotFloodTheTimeline(t *testing.T) {
	trace := read(t, bytes.Repeat([]byte(call(0, 0, "hipInit")+"...\n"), 1000))
	recorded := 0
	for range trace.Damage() {
		recorded++
	}
	if shown := len(tracetest.Select(trace, model.CategoryDamage, "")); recorded < 999 || shown > 101 {
		t.Errorf("%d recorded, %d shown", recorded, shown)
	}
}

// In each of these logs the place of a cut is in doubt, and a wrong guess spoils the blocks after it.
func TestDoubtfulCutsDoNotLoseTheStep(t *testing.T) {
	for _, c := range []struct {
		why              string
		format           loggen.Format
		damage           loggen.Damage
		seed             uint64
		missed, invented int // at most
	}{
		{"the step is lost and has to be found again", loggen.UR, loggen.BlocksMidRun, 8, 22, 1},
		{"no waiting line fits a possible cut", loggen.HIP, loggen.BlocksMidRun, 6, 0, 0},
		{"lines that output tore seem to keep a step", loggen.HIP, loggen.GluedOutput, 68, 0, 0},
	} {
		mix := loggen.Interleave(loggen.Config{Format: c.format, Seed: c.seed, Calls: 1000}, 4, c.damage)
		if score := mix.Compare(read(t, mix.Text)); len(score.Missed) > c.missed || len(score.Invented) > c.invented {
			t.Errorf("%s: missed %d, invented %d", c.why, len(score.Missed), len(score.Invented))
		}
	}
}

// The program printed nothing. One piece starts inside a stamp, with a digit that no whole line starts with.
func TestCutStartOfAStampIsNoOutput(t *testing.T) {
	mix := loggen.Interleave(loggen.Config{Format: loggen.Tool, Seed: 27, Calls: 1000}, 4, loggen.BlocksMidRun)
	for _, s := range tracetest.Select(read(t, mix.Text), model.CategoryOutput, "") {
		t.Errorf("line %d counts as output: %s", s.Line, s.Name)
	}
}
