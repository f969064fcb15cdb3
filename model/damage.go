package model

import (
	"cmp"
	"slices"
)

// A damageTally counts damage by kind and file. Damage does not come in the order
// of the input, so which case is the first is settled only when all have been seen.
type damageTally struct {
	sums  []DamageSummary // each at the earliest line of its file
	index map[damageClass]int
}

type damageClass struct {
	kind DamageKind
	file string
}

func (t *damageTally) add(d Damage) {
	i, seen := t.index[damageClass{d.Kind, d.File}]
	if !seen {
		if t.index == nil {
			t.index = map[damageClass]int{}
		}
		i = len(t.sums)
		t.index[damageClass{d.Kind, d.File}] = i
		t.sums = append(t.sums, DamageSummary{Kind: d.Kind, Position: d.Position})
	}
	sum := &t.sums[i]
	sum.Count++
	sum.Line = min(sum.Line, d.Line)
}

// byKind returns a total for each kind, at the earliest line of the first of the inputs that has it.
// The totals are in the order of those lines.
func (t *damageTally) byKind(inputs []Input) []DamageSummary {
	order := make(map[string]int, len(inputs))
	for i, input := range slices.Backward(inputs) {
		order[input.Name] = i - len(inputs) // below 0, and so before a file that is no input
	}
	sums := slices.Clone(t.sums)
	slices.SortStableFunc(sums, func(a, b DamageSummary) int {
		return cmp.Or(cmp.Compare(order[a.File], order[b.File]), cmp.Compare(a.Line, b.Line))
	})

	totals := []DamageSummary{}
	for _, sum := range sums {
		i := slices.IndexFunc(totals, func(total DamageSummary) bool { return total.Kind == sum.Kind })
		if i < 0 {
			totals = append(totals, sum)
		} else {
			totals[i].Count += sum.Count
		}
	}
	return totals
}
