package model

import (
	"slices"
	"strconv"
	"strings"
)

// ArgLines names the argument of an output span whose lines do not follow each other
// in the input. It lists their numbers, singly or as ranges: "3-5,9,12-14".
const ArgLines = "lines"

const shownLines = 5

// lastOutput is the latest lines that a process printed.
type lastOutput struct {
	lines []Message
	rows  []int // the latest output spans of the part in hand
}

func (o *lastOutput) add(row int) {
	if len(o.rows) == 2*shownLines {
		o.rows = slices.Delete(o.rows, 0, shownLines)
	}
	o.rows = append(o.rows, row)
}

// endPart copies the lines that are still wanted, since the part will be gone.
func (o *lastOutput) endPart(t *Trace) {
	var newer []Message // latest first
	for i := len(o.rows) - 1; i >= 0 && len(newer) < shownLines; i-- {
		s := t.At(o.rows[i])
		texts := strings.Split(s.Text, "\n")
		numbers := lineNumbers(&s, len(texts))
		for k := len(texts) - 1; k >= 0 && len(newer) < shownLines; k-- {
			newer = append(newer, Message{strings.Clone(texts[k]), 1, Position{s.File, numbers[k]}})
		}
	}
	slices.Reverse(newer)
	o.lines = append(o.lines, newer...)
	o.lines = slices.Delete(o.lines, 0, max(len(o.lines)-shownLines, 0))
	o.rows = nil
}

// lineNumbers returns where each of the n lines of an output span stands in the input.
func lineNumbers(s *Span, n int) []int64 {
	numbers := make([]int64, 0, n)
	for _, arg := range s.Extra {
		if arg.Name != ArgLines {
			continue
		}
		for run := range strings.SplitSeq(arg.Text, ",") {
			first, last, _ := strings.Cut(run, "-")
			from, _ := strconv.ParseInt(first, 10, 64) // 0 is an unknown line
			to, _ := strconv.ParseInt(last, 10, 64)
			for line := from; line <= max(from, to) && len(numbers) < n; line++ {
				numbers = append(numbers, line)
			}
		}
	}
	for len(numbers) < n {
		line := s.Line
		if line != 0 {
			line += int64(len(numbers))
		}
		numbers = append(numbers, line)
	}
	return numbers
}
