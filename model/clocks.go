package model

import (
	"cmp"
	"slices"
)

// A ClockGroup is a set of processes whose times can be compared: they are
// known to share a clock, or their time ranges overlap.
type ClockGroup struct {
	Processes  []ProcessID
	Start, End Time
}

// ClockGroups groups the given processes, earliest first. Several groups mean
// that the clocks may be unrelated, as they are on different hosts.
func ClockGroups(processes []Process) []ClockGroup {
	var clocks []ClockGroup
	index := map[int]int{}
	for _, p := range processes {
		if p.End == 0 {
			continue // it has no events
		}
		i, ok := index[p.Clock]
		if !ok {
			i, index[p.Clock] = len(clocks), len(clocks)
			clocks = append(clocks, ClockGroup{Start: p.Start})
		}
		clocks[i].add(ClockGroup{[]ProcessID{p.ID}, p.Start, p.End})
	}
	slices.SortStableFunc(clocks, func(a, b ClockGroup) int { return cmp.Compare(a.Start, b.Start) })
	var groups []ClockGroup
	for _, c := range clocks {
		if n := len(groups); n > 0 && c.Start <= groups[n-1].End {
			groups[n-1].add(c)
		} else {
			groups = append(groups, c)
		}
	}
	return groups
}

func (g *ClockGroup) add(other ClockGroup) {
	g.Processes = append(g.Processes, other.Processes...)
	g.Start, g.End = min(g.Start, other.Start), max(g.End, other.End)
}
