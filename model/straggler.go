package model

import (
	"cmp"
	"slices"

	"github.com/tracemend/tracemend/internal/clock"
)

// A Straggler is a rank that the others wait for. A collective ends on all ranks at about the
// same time, so the last to arrive spends the least time in it. That needs no common clock.
type Straggler struct {
	Rank    int    `json:"rank"`
	Process string `json:"process"`
	// Ranks is how many ranks were compared, and Collectives how many collectives of each.
	Ranks       int   `json:"ranks"`
	Collectives int64 `json:"collectives"`
	// Own is its time in those, and Others the median time of the ranks that wait.
	Own    Time `json:"own_ns"`
	Others Time `json:"others_ns"`
}

// A timeSum is a number of spans and their total length.
type timeSum struct {
	count int64
	total Time
}

func (t timeSum) plus(other timeSum) timeSum {
	return timeSum{t.count + other.count, t.total + other.total}
}

func (u *usage) countCollective(st *stat, length Time) {
	if u.collectives == nil {
		u.collectives = map[*stat]timeSum{}
	}
	u.collectives[st] = u.collectives[st].plus(timeSum{1, length})
}

// A contender is a rank, with the collectives that can be compared with those of the others.
type contender struct {
	Process
	*usage
	compared timeSum
}

// stragglers returns the ranks that the others clearly wait for, the latest first.
func (k *timekeeper) stragglers(processes []Process) []Straggler {
	found := []Straggler{}
	ranks := k.contenders(processes)
	if len(ranks) < 2 || !compareCollectives(ranks) {
		return found
	}
	slices.SortStableFunc(ranks, func(a, b contender) int { return cmp.Compare(a.compared.total, b.compared.total) })
	late := ranks[:lateCount(ranks)]
	waiting := ranks[len(late):]
	for _, r := range late {
		found = append(found, Straggler{
			Rank: r.Rank, Process: r.Name, Ranks: len(ranks), Collectives: r.compared.count,
			Own: r.compared.total, Others: waiting[len(waiting)/2].compared.total,
		})
	}
	return found
}

// contenders returns the ranks that have collectives, or none if a rank comes twice, as it does in separate runs.
func (k *timekeeper) contenders(processes []Process) (ranks []contender) {
	seen := map[int]bool{}
	for _, p := range processes {
		u := k.processes[p.ID]
		if !p.HasRank || len(u.collectives) == 0 {
			continue
		}
		if seen[p.Rank] {
			return nil
		}
		seen[p.Rank] = true
		ranks = append(ranks, contender{Process: p, usage: u})
	}
	return ranks
}

// compareCollectives adds up the collectives that every rank has equally often.
// It reports false if those are less than half of some rank's time in collectives.
func compareCollectives(ranks []contender) bool {
	// With a GPU, the call only queues the kernel, and it is the kernel that waits.
	category := CategoryCollective
	if slices.ContainsFunc(ranks, func(r contender) bool { return len(r.gpus) > 0 }) {
		category = CategoryKernel
	}
	isCommon := map[*stat]bool{}
	for st, first := range ranks[0].collectives {
		isCommon[st] = !slices.ContainsFunc(ranks, func(r contender) bool { return r.collectives[st].count != first.count })
	}
	for i := range ranks {
		r, leftOut := &ranks[i], Time(0)
		for st, own := range r.collectives {
			switch {
			case st.category != category:
			case isCommon[st]:
				r.compared = r.compared.plus(own)
			default:
				leftOut += own.total
			}
		}
		if r.compared.count == 0 || leftOut > r.compared.total {
			return false
		}
	}
	return true
}

// lateCount returns how many of the ranks, which are in order of their time in collectives,
// stand apart from the rest. They are those before the widest step, and at most half.
func lateCount(ranks []contender) int {
	step := func(n int) Time { return ranks[n].compared.total - ranks[n-1].compared.total }
	late := 1
	for n := 2; n <= len(ranks)/2; n++ {
		if step(n) > step(late) {
			late = n
		}
	}
	if step(late) <= chanceStep(ranks[late:]) {
		return 0
	}
	return late
}

// chanceStep returns how far below the waiting ranks, which are in order, another may lie without being late.
func chanceStep(waiting []contender) Time {
	// Ranks that keep pace differ by a few percent, and a wait of under 1% of the run is not worth a search.
	const ofCollectives, ofRun = 10, 100
	next := &waiting[0]
	// On a noisy machine they differ by more, and among a few ranks a step as wide as the spread of the
	// rest is common. So it must be twice that. One rank has no spread, and a quarter of its time stands in.
	spread := 2 * (waiting[len(waiting)*3/4].compared.total - next.compared.total)
	if len(waiting) == 1 {
		spread = next.compared.total / 4
	}
	return max(spread, next.compared.total/ofCollectives, (next.End-next.Start)/ofRun)
}

// countRuns returns how many separate runs the processes seem to be of: as many as share
// one rank, or as there are groups without ranks whose times do not overlap.
func countRuns(processes []Process) int {
	var rankless []clock.Process
	runs, byRank := 0, map[int]int{}
	for i, p := range processes {
		switch {
		case p.Unowned || p.End == 0:
		case p.HasRank:
			byRank[p.Rank]++
			runs = max(runs, byRank[p.Rank])
		case p.Untimed:
			runs = max(runs, 1)
		default:
			rankless = append(rankless, clock.Process{Clock: i, Start: int64(p.Start), End: int64(p.End)})
		}
	}
	return max(runs, len(clock.Groups(rankless)))
}
