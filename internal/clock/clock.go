// Package clock finds the processes whose times can be compared.
package clock

import (
	"cmp"
	"slices"
)

// A Process has events from Start to End, or none if End is 0.
type Process struct {
	ID         uint32
	Clock      int // shared by those that read one clock
	Start, End int64
}

// A Group is some processes and the time they cover. They are known to share
// a clock, or their times overlap.
type Group struct {
	Processes  []uint32
	Start, End int64
}

// Groups groups the processes, earliest first. Several
// groups mean that the clocks may be unrelated, as they are on different hosts.
func Groups(processes []Process) (groups []Group) {
	var clocks []Group
	index := map[int]int{}
	for _, p := range processes {
		if p.End == 0 {
			continue // it has no events
		}
		i, ok := index[p.Clock]
		if !ok {
			i, index[p.Clock] = len(clocks), len(clocks)
			clocks = append(clocks, Group{Start: p.Start})
		}
		clocks[i].add(Group{[]uint32{p.ID}, p.Start, p.End})
	}
	slices.SortStableFunc(clocks, func(a, b Group) int { return cmp.Compare(a.Start, b.Start) })
	for _, c := range clocks {
		if n := len(groups); n > 0 && c.Start <= groups[n-1].End {
			groups[n-1].add(c)
		} else {
			groups = append(groups, c)
		}
	}
	return groups
}

func (g *Group) add(other Group) {
	g.Processes = append(g.Processes, other.Processes...)
	g.Start, g.End = min(g.Start, other.Start), max(g.End, other.End)
}
