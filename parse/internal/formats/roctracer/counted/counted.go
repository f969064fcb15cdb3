// Package counted finds the call that caused each operation, in logs where operations print an
// id and calls do not. The id is then the call's place among the calls of its process,
// from 1. One lost line would shift every later link, so each link is checked by kind
// and time, and the shift is found again when a check fails.
//
// It takes notes on the calls and operations of one process, in any order, and owns
// them until the end. It then gives each operation its call, or none if that is in doubt.
package counted

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A Call is a call that may have caused device work.
type Call struct {
	Key        format.Key // rises in the order that calls are added
	Start, End model.Time
	Thread     uint64
	Kernel     Name // of a launch
	Op         format.Op
	Direction  model.Direction
	Blocking   bool
}

// An Operation is a piece of device work.
type Operation struct {
	Key        format.Key // rises in the order that operations are added
	ID         int64      // the place of its call, if no line is lost
	Cause      format.Key // the Key of that call, which Link sets
	Start, End model.Time
	Kernel     Name
	Line       int64
	File       format.FileNumber
	Category   model.Category
	Direction  model.Direction
}

// A Name stands for the name of a kernel, or is 0 if that is unknown.
// It is a hash, so that millions of notes hold no pointers and no text.
type Name uint64

var nameSeed = maphash.MakeSeed()

// NameOf returns the Name of a kernel, which is 0 for "".
func NameOf(kernel string) Name {
	if kernel == "" {
		return 0
	}
	return Name(maphash.String(nameSeed, kernel))
}

// Notes holds the calls and the operations that share one count. The zero value is empty.
type Notes struct {
	calls      chunked.List[Call]
	others     chunked.List[model.Time]
	operations chunked.List[Operation]
}

// AddCall notes a call that may have caused device work.
func (n *Notes) AddCall(c Call) { n.calls.Append(c) }

// AddOther notes the start of a call that takes a place, and causes no work.
func (n *Notes) AddOther(start model.Time) { n.others.Append(start) }

// AddOperation notes a piece of device work.
func (n *Notes) AddOperation(op Operation) { n.operations.Append(op) }

// Link empties the notes and returns the operations by id, each with its Cause unless that is in doubt.
// It returns none if there are no calls. It calls report for each operation that shows lines to be missing.
func (n *Notes) Link(report func(op *Operation, text string)) []Operation {
	if n.calls.Len() == 0 || n.operations.Len() == 0 {
		*n = Notes{}
		return nil
	}
	calls := drainSorted(&n.calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Key, b.Key))
	})
	ops := drainSorted(&n.operations, func(a, b Operation) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Key, b.Key))
	})
	others := drainSorted(&n.others, cmp.Compare[model.Time])

	l := linker{sequence: newSequence(calls, others, ops), report: report}
	l.linkAll()
	return ops
}

func drainSorted[T comparable](list *chunked.List[T], compare func(a, b T) int) []T {
	all := make([]T, 0, list.Len())
	for note := range list.Drain() {
		all = append(all, *note)
	}
	slices.SortFunc(all, compare)
	return all
}
