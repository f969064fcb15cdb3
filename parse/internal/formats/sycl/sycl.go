// Package sycl reads the traces of Intel's oneAPI stack: the SYCL runtime's PI
// and UR layers, their Level Zero adapter, the Level Zero loader, and the call
// logs of Level Zero and OpenCL tracers.
//
// It takes their lines, and gives calls with their effects on the device, messages,
// and the measured times of device work. It owns five grammars, the one table of
// effects that they share, and what must be remembered between lines, of which
// the blocks of [PI] are the most.
package sycl

import (
	"math"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

var advice = model.Advice{
	Times: "unitrace --call-logging --device-timeline --pid --tid",
	Cause: "SYCL_UR_TRACE=2 with a queue.wait() after each submission",
}

// addMessage adds the record of a line that is no call.
func addMessage(line *format.Line, text string, failed bool, out *format.Records) {
	r := out.Add(format.Instant, line)
	r.Category, r.Name, r.Text = model.CategoryLog, symbol.LeadingWords(text), text
	if failed {
		r.Status = model.StatusFailed
	}
}

// mayBeCutInName reports whether a line that may be cut ends with its call's name,
// at Mid, and so has nothing to show that the name is whole.
func mayBeCutInName(line *format.Line) bool {
	mayBeCut := line.Suspect || line.Is == format.Partial
	return mayBeCut && int(line.Mid) == len(line.Text)
}

// prefixOf returns the Prefix of a Match whose first n bytes can hide no other record.
func prefixOf(n int) uint16 { return uint16(min(n, math.MaxUint16)) }

// holdsNothing completes a Folder that passes on each record at once.
type holdsNothing struct{}

func (holdsNothing) Flush(format.Break, *format.Records) (more bool) { return false }

// find offers each place of mark in s, after the first byte, to startOf, which returns
// where the record with that mark starts, or 0. It returns the first start above 0, or -1.
func find(s, mark string, startOf func(at int) int) int {
	for at := 1; at < len(s); at++ {
		i := strings.IndexByte(s[at:], mark[0])
		if i < 0 {
			break
		}
		at += i
		if !lex.At(s, at, mark) {
			continue
		}
		if start := startOf(at); start > 0 {
			return start
		}
	}
	return -1
}

// startsWithAny reports whether one of words stands at s[i:].
func startsWithAny(s string, i int, words ...string) bool {
	for _, word := range words {
		if lex.At(s, i, word) {
			return true
		}
	}
	return false
}

// findArrow is find for the dashes of "--->" and "<---". Dates and options have dashes too, but few lines have the tip.
func findArrow(s string, startOf func(dash int) int) int {
	if !lex.HasByte(s, '>') && !lex.HasByte(s, '<') {
		return -1
	}
	return find(s, "--", startOf)
}
