package sycl

import (
	"slices"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/format"
)

// A urFolder names the second halves of UR 0.10's calls, which print no name of their own:
//
//	---> urQueueFinishHello world
//	(.hQueue = 0xb0) -> UR_RESULT_SUCCESS;
//
// It follows the open calls, and gives such an exit their name if they all have the same.
type urFolder struct {
	open    []openCall // oldest first
	records int64      // how many it has seen
	lastGap int64      // how many it had seen at the latest gap
	names   intern.Table
}

// An openCall is an Enter whose Exit has not come.
type openCall struct {
	name   string
	key    format.Key
	number int64 // of its record
}

const (
	// maxOpenCalls bounds the searches in a log that has lost its exits. The latest call is forgotten.
	maxOpenCalls = 256
	// lostAfter is how many records a call may stay open across a gap before its exit is taken to be in the gap.
	lostAfter = 256
	// maxNames bounds the memory for a log whose names are damaged. UR has about 300.
	maxNames = 1 << 12
)

func (f *urFolder) Fold(r *format.Record, out *format.Records) {
	f.records++
	switch {
	case r.Kind == format.Enter:
		f.enter(r)
	case r.Kind == format.Exit && !r.Flags.Has(format.Alone):
		if r.Name == "" {
			f.name(r, out)
		}
		f.exit(r)
	}
	out.Pass(r)
}

func (f *urFolder) Flush(why format.Break, _ *format.Records) (more bool) {
	if why >= format.Gap {
		f.lastGap = f.records
	}
	return false
}

func (f *urFolder) enter(r *format.Record) {
	for len(f.open) > 0 && f.isLost(f.open[0]) {
		f.open = f.open[1:]
	}
	if len(f.open) == maxOpenCalls {
		f.open = f.open[:maxOpenCalls-1]
	}
	if f.names.Len() >= maxNames {
		f.names.Reset()
	}
	f.open = append(f.open, openCall{name: f.names.Keep(r.Name), key: r.Key, number: f.records})
}

func (f *urFolder) isLost(call openCall) bool {
	return call.number <= f.lastGap && f.records-call.number > lostAfter
}

// name gives a nameless exit the name of the open calls, unless that is in doubt.
func (f *urFolder) name(r *format.Record, out *format.Records) {
	if len(f.open) == 0 {
		return
	}
	name := f.open[0].name
	if slices.ContainsFunc(f.open, func(call openCall) bool { return call.name != name }) {
		return
	}
	r.Name = name
	if !r.Flags.Has(format.NoResult) {
		readUROutcome(r, out)
	}
}

// exit closes the latest call that the record fits.
func (f *urFolder) exit(r *format.Record) {
	for i, call := range slices.Backward(f.open) {
		if call.key == r.Key && (r.Name == "" || r.Name == call.name) {
			f.open = slices.Delete(f.open, i, i+1)
			return
		}
	}
}
