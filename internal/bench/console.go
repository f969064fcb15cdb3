package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// consoleLog returns the console of a job of eight ranks. A quarter of its bytes are NCCL's lines, and the
// rest is what training programs print: progress, metrics, warnings, samples of text and caught exceptions.
func consoleLog(s *settings, megabytes float64) []byte {
	const ncclShare = 4
	p := printer{random: rand.New(rand.NewPCG(s.seed, 3)), now: time.Date(2026, time.March, 1, 11, 0, 0, 0, time.UTC)}
	nccl := 0
	for line := range bytes.Lines(trainingLog(8, false)(s, megabytes/ncclShare)) {
		if bytes.Contains(line, []byte(" NCCL ")) {
			for nccl += len(line); len(p.text) < nccl*ncclShare; {
				p.printSomething()
			}
		}
		p.text = append(p.text, line...)
	}
	return p.text
}

// A printer makes up a program's output.
type printer struct {
	random *rand.Rand
	now    time.Time
	step   int
	text   []byte
}

var vocabulary = strings.Fields(`the of a to in is for with on that model layer batch token loading saved shard cache found using
	attention weights optimizer gradient checkpoint dataset skipped resumed evaluation memory worker request finished (default) config:`)

func (p *printer) words(most int) string {
	words := make([]string, 1+p.random.IntN(most))
	for i := range words {
		words[i] = vocabulary[p.random.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func (p *printer) printf(format string, values ...any) {
	p.text = fmt.Appendf(p.text, format+"\n", values...)
}

func (p *printer) printSomething() {
	r := p.random
	p.step++
	p.now = p.now.Add(time.Duration(r.IntN(2000)) * time.Microsecond)
	rank, percent := r.IntN(8), r.IntN(100)
	switch kind := r.IntN(100); {
	case kind < 25:
		p.printf("%s - INFO - trainer - %s", p.now.Format("2006-01-02 15:04:05,000"), p.words(14))
	case kind < 45:
		p.printf("{'loss': %.4g, 'grad_norm': %v, 'learning_rate': %.3g, 'epoch': %.2f}", r.ExpFloat64(), r.Float32(), r.Float64()/1e4, float64(p.step)/1e5)
	case kind < 60:
		p.printf("[rank %d] step %d | lm loss: %.6E | tokens/s: %d | elapsed (ms): %.1f", rank, p.step, r.ExpFloat64(), r.IntN(200000), r.ExpFloat64()*300)
	case kind < 70:
		p.printf("%3d%%|%-10s| %d/%d [00:%02d<01:%02d, %.2fit/s]", percent, strings.Repeat("█", percent/10), percent*50, 5000, r.IntN(60), r.IntN(60), r.ExpFloat64()*9)
	case kind < 80:
		p.printf("INFO %s [engine.py:%d] Request %016x: %s", p.now.Format("01-02 15:04:05"), r.IntN(900), r.Uint64(), p.words(8))
	case kind < 95:
		p.printf("%s", p.words(24))
	case kind < 99:
		p.printf("/opt/venv/lib/python3.12/site-packages/torch/utils/data.py:%d: UserWarning: %s\n  warnings.warn(", r.IntN(900), p.words(20))
	default:
		p.printf("Traceback (most recent call last):")
		for range 2 + r.IntN(6) {
			p.printf("  File \"/workspace/data/loader.py\", line %d, in fetch\n    return self.read(index + %d)", r.IntN(900), r.IntN(9))
		}
		p.printf("OSError: cannot read sample %d\nRetrying with the next sample", p.step)
	}
}
