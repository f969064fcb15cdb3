package chrome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// ranges pairs begins with ends: B and E on their thread, and the asynchronous ones by their id.
//
//	{"ph": "B", "name": "load", "pid": 1, "tid": 2, "ts": 10}, {"ph": "E", "pid": 1, "tid": 2, "ts": 15}
//	{"ph": "b", "cat": "net", "name": "fetch", "id": "0x10", "pid": 1, "ts": 10}
type ranges struct {
	stacks map[rangeKey][]begin
	begun  int
}

type rangeKey struct {
	address
	category, id, scope string
}

type begin struct {
	*event
	number int
}

func isAsynchronous(phase string) bool {
	return len(phase) == 1 && strings.Contains("benSTpF", phase)
}

func keyOf(e *event) rangeKey {
	if !isAsynchronous(e.phase) {
		return rangeKey{address: address{e.pid, e.tid}}
	}
	key := rangeKey{category: e.category, id: "#" + e.id, scope: e.scope}
	if e.isLocal {
		key.pid = e.pid
	}
	return key
}

func (rs *ranges) open(e *event) {
	if rs.stacks == nil {
		rs.stacks = map[rangeKey][]begin{}
	}
	e = e.kept()
	key := keyOf(e)
	rs.stacks[key] = append(rs.stacks[key], begin{e, rs.begun})
	rs.begun++
}

// close returns the whole event that an end completes, with the arguments of both, or nil.
func (rs *ranges) close(end *event) *event {
	key := keyOf(end)
	stack := rs.stacks[key]
	if len(stack) == 0 {
		return nil
	}
	i := beginOf(end, stack)
	whole := stack[i].event
	if len(stack) == 1 {
		delete(rs.stacks, key)
	} else {
		rs.stacks[keyOf(whole)] = slices.Delete(stack, i, i+1)
	}
	whole.length = unreadable
	if min(whole.time, end.time) > unreadable {
		whole.length = end.time - whole.time
	}
	whole.args = slices.DeleteFunc(whole.args, func(a model.Arg) bool { return end.arg(a.Name) != &noArg })
	whole.args = append(whole.args, end.args...)
	return whole
}

// beginOf picks the innermost begin with the name of an end, or else the innermost of all.
// Several writers that share an id begin and end in any order, so a process is given its own.
func beginOf(end *event, stack []begin) int {
	const maxSearched = 256 // deeper than programs nest
	last := len(stack) - 1
	named := -1
	for i := last; i >= max(last-maxSearched, 0); i-- {
		sameName := end.name == "" || stack[i].name == end.name
		if sameName && stack[i].pid == end.pid {
			return i
		}
		if sameName && named < 0 {
			named = i
		}
	}
	if named < 0 {
		return last
	}
	return named
}

// unfinished returns the begins that had no end, in their order.
func (rs *ranges) unfinished() (events []*event) {
	var open []begin
	for _, stack := range rs.stacks {
		open = append(open, stack...)
	}
	slices.SortFunc(open, func(a, b begin) int { return cmp.Compare(a.number, b.number) })
	for _, b := range open {
		b.length = absent
		events = append(events, b.event)
	}
	return events
}
