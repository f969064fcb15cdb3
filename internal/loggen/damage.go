package loggen

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Damage is a way of putting several processes' logs into one file.
type Damage string

// The kinds of damage.
const (
	WholeLines    Damage = "whole lines"
	Wrapped       Damage = "wrappers"
	GluedOutput   Damage = "glued output"
	Blocks        Damage = "4096-byte blocks"
	BlocksOutput  Damage = "blocks, banner and output"
	BlocksMidRun  Damage = "blocks, from mid-run"
	Pieces        Damage = "128-byte pieces"
	Holes         Damage = "cuts, holes and junk"
	UnevenBlocks  Damage = "blocks of uneven size"
	DeletedLines  Damage = "cleanly deleted lines"
	pieceSize            = 128
	blockSize            = 4096
	linesPerFault        = 150
)

// Damages lists them all.
var Damages = []Damage{WholeLines, Wrapped, GluedOutput, Blocks, BlocksOutput, BlocksMidRun, Pieces, Holes, UnevenBlocks, DeletedLines}

// A Mix is a damaged file, with the calls that it should still give.
type Mix struct {
	Text []byte
	Logs []*Log
	// Touched[w][i] is true if something was removed or added between the enter and the exit of Logs[w].Calls[i].
	Touched [][]bool
}

// A write is some bytes that one writer put on the pipe at once.
type write struct {
	time     int64
	writer   int
	from, to int
}

// Interleave generates the logs of several processes, with c.Calls calls in all, and mixes them.
func Interleave(c Config, writers int, damage Damage) *Mix {
	m := &Mix{}
	r := rand.New(rand.NewPCG(c.Seed, 1)) //nolint:gosec // it has to repeat
	var writes []write
	for w := range writers {
		own := c
		own.Seed, own.Calls, own.Bytes = c.Seed*64+uint64(w), c.Calls/writers, c.Bytes/writers
		log := Generate(own)
		m.Logs, m.Touched = append(m.Logs, log), append(m.Touched, make([]bool, len(log.Calls)))
		writes = append(writes, cut(r, log, w, damage)...)
	}
	slices.SortStableFunc(writes, func(a, b write) int { return int(a.time - b.time) })
	if damage == BlocksOutput {
		m.Text = append(m.Text, "Loading modules for job 81723\nWelcome to the cluster\n"...)
	}
	switch damage {
	case GluedOutput:
		m.glue(r, writes)
	case Holes, DeletedLines:
		m.remove(r, writes, damage == Holes)
	case BlocksMidRun:
		m.startLate(r, writes)
	default:
		for _, w := range writes {
			if damage == Wrapped {
				m.Text = fmt.Appendf(m.Text, "2027-01-02T06:14:%02d.%07dZ [1,%d]<stderr>:", w.time/1e9%60, w.time/100%1e7, w.writer)
			}
			if m.add(w); damage == BlocksOutput && r.IntN(4) == 0 {
				m.Text = append(m.Text, output(r)...)
			}
		}
	}
	return m
}

func (m *Mix) bytes(w write) []byte { return m.Logs[w.writer].Text[w.from:w.to] }
func (m *Mix) add(w write)          { m.Text = append(m.Text, m.bytes(w)...) }

// cut splits a log into the writes that the damage calls for.
func cut(r *rand.Rand, log *Log, writer int, damage Damage) (writes []write) {
	size := func() int {
		if damage == UnevenBlocks {
			return 1024 + r.IntN(6144)
		}
		return blockSize
	}
	from, limit := 0, size()
	for _, line := range log.Lines {
		switch damage {
		case Blocks, BlocksOutput, BlocksMidRun, UnevenBlocks:
			for ; limit <= line.End; from, limit = limit, limit+size() {
				writes = append(writes, write{line.Time, writer, from, limit})
			}
		case Pieces: // a write takes some tenths of a microsecond
			for at := line.Time + r.Int64N(1000); from < line.End; at += r.Int64N(500) {
				if n := len(writes); n > 0 {
					at = max(at, writes[n-1].time)
				}
				writes = append(writes, write{at, writer, from, min(from+pieceSize, line.End)})
				from = writes[len(writes)-1].to
			}
		default:
			writes, from = append(writes, write{line.Time, writer, from, line.End}), line.End
		}
	}
	if from < len(log.Text) {
		writes = append(writes, write{log.Lines[len(log.Lines)-1].Time, writer, from, len(log.Text)})
	}
	return writes
}

func output(r *rand.Rand) string {
	switch n := r.IntN(1000); n % 4 {
	case 0:
		return fmt.Sprintf("Epoch %d: loss %.4f\n", n, r.Float64())
	case 1:
		return fmt.Sprintf("[step %d] saving checkpoint\n", n)
	case 2:
		return fmt.Sprintf("%d%% of batches done\n", n/10)
	}
	return "done\n"
}

// glue writes program output before and inside some lines. The rest of a line follows it.
func (m *Mix) glue(r *rand.Rand, writes []write) {
	for _, w := range writes {
		line, at, text := m.bytes(w), 0, ""
		switch r.IntN(linesPerFault) {
		case 0:
			text = "Working... "
		case 1:
			at, text = r.IntN(len(line)), output(r)
		}
		m.Text = append(append(append(m.Text, line[:at]...), text...), line[at:]...)
	}
}

// touch marks the calls of any writer that are open while writes[from:to] happen.
func (m *Mix) touch(writes []write, from, to int, reached []int) {
	lost := slices.Clone(reached)
	for _, w := range writes[from:to] {
		lost[w.writer] = w.to
	}
	for w, log := range m.Logs {
		i, _ := slices.BinarySearchFunc(log.Calls, reached[w], func(c Call, at int) int { return c.To - at - 1 })
		for ; i < len(log.Calls) && (log.Calls[i].From < lost[w] || log.Calls[i].From < reached[w]); i++ {
			m.Touched[w][i] = true
		}
	}
	copy(reached, lost)
}

// remove takes out runs of lines, with or without leaving a trace.
func (m *Mix) remove(r *rand.Rand, writes []write, visibly bool) {
	reached := make([]int, len(m.Logs))
	for i := 0; i < len(writes); i++ {
		end := i + 2 + r.IntN(12)
		if r.IntN(linesPerFault) > 0 || end >= len(writes) {
			m.add(writes[i])
			reached[writes[i].writer] = writes[i].to
			continue
		}
		first, last := m.bytes(writes[i]), m.bytes(writes[end-1])
		head, tail := first[:r.IntN(len(first))], last[min(1+r.IntN(len(last)), len(last)-1):]
		junk := make([]byte, 24+r.IntN(300))
		switch kind := r.IntN(4); {
		case !visibly:
		case kind == 0:
			m.Text = append(m.Text, "...\n"...)
		case kind == 1: // a line cut within its prefix or first words, and then the next that was kept
			m.Text = append(m.Text, first[:min(24+r.IntN(16), len(first)/2)]...)
		case kind == 2:
			for k := range junk {
				junk[k] = byte(r.Uint32())
			}
			fallthrough
		default:
			m.Text = append(append(append(m.Text, head...), junk...), tail...)
		}
		m.touch(writes, i, end, reached)
		i = end - 1
	}
}

// startLate drops the first blocks, up to a random byte.
func (m *Mix) startLate(r *rand.Rand, writes []write) {
	skip := min(4*len(m.Logs), len(writes)-1)
	reached := make([]int, len(m.Logs))
	m.touch(writes, 0, skip+1, reached)
	for _, w := range writes[skip:] {
		m.add(w)
	}
	m.Text = bytes.Clone(m.Text[r.IntN(len(m.bytes(writes[skip]))):])
}
