package console

import (
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse/format"
)

func TestEachSampleIsOfItsShape(t *testing.T) {
	if len(shapes) > 255 {
		t.Fatalf("a Form cannot number %d shapes", len(shapes))
	}
	for i, sh := range shapes {
		var found []format.Match
		if sh.reach != inOutput {
			found = append(found, scan(sh.sample))
		}
		if sh.reach != interrupts {
			found = append(found, sift(sh.sample))
		}
		for _, m := range found {
			if int(m.Form) != i+1 {
				t.Errorf("shape %d gets the form %d: %s", i+1, m.Form, sh.sample)
			}
		}
	}
}

func TestCuesAreFoundAtAnyOffset(t *testing.T) {
	for i, sh := range shapes {
		for text := range strings.SplitSeq(sh.cues, "|") {
			x := table.anywhere
			switch {
			case sh.strikes():
				x = table.striking
			case sh.reach == interrupts || text == anyType || strings.HasPrefix(text, atStart):
				continue
			case len(text) < shortestCue:
				t.Errorf("the cue %q would slow the search for all", text)
			}
			for at := range 2 * x.stride {
				found := false
				for _, h := range x.appendHits(make([]hit, 0, maxHits), strings.Repeat("~", at)+text) {
					found = found || h == hit{i, at}
				}
				if !found {
					t.Errorf("%q is missed at %d", text, at)
				}
			}
		}
	}
}

// ordinary is what a healthy job prints, with the words of failures in it.
var ordinary = []string{
	" iteration      120/    1000 | consumed samples:        61440 | elapsed time per iteration (ms): 912.4 | lm loss: 6.9E+00 |",
	"[2024-05-27 21:52:36,118] [INFO] [logging.py:96:log_dist] [Rank 0] step=120, skipped=0, lr=[0.0001], mom=[(0.9, 0.95)]",
	"INFO 09-23 12:00:01 [metrics.py:345] Avg prompt throughput: 812.3 tokens/s, Running: 4 reqs, GPU KV cache usage: 3.1%",
	"node1:4242:4301 [3] NCCL INFO Channel 02/0 : 3[3] -> 4[4] via P2P/CUMEM",
	"parm:           lockup_timeout:GPU lockup timeout in ms (default: 10000), VM fault and GPU recovery (string)",
	"amdgpu 0000:dd:00.0: {1}socket: 6, die: 1, 15 correctable hardware errors detected in total in xgmi_wafl block",
	"amdgpu 0000:dd:00.0: amdgpu: 0 uncorrectable hardware errors detected in umc block",
	"Exception caught: map::at",
	`    raise RuntimeError("CUDA error: out of memory")`,
	`    if "CUDA out of memory" in str(e):`,
	`+ dmesg | grep -c 'GPU reset begin!'`,
	"Killed 3 idle workers",
	"Epoch: 3",
}

func TestOrdinaryLinesHaveNoShape(t *testing.T) {
	for _, line := range ordinary {
		if sift(line).Form != 0 || scan(strings.TrimSpace(line)).Form != 0 || find(line) >= 0 {
			t.Errorf("%s: has the form %d", line, sift(line).Form)
		}
	}
}

func TestOrdinaryLinesAllocateNothing(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		for _, line := range ordinary[:4] {
			_, _, _ = scan(line), find(line), sift(line)
		}
	})
	if allocations > 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func BenchmarkOrdinaryLine(b *testing.B) {
	for name, reject := range map[string]func(string){
		"scan": func(s string) { scan(s) },
		"find": func(s string) { find(s) },
		"sift": func(s string) { sift(s) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				reject(ordinary[i%4])
			}
		})
	}
}
