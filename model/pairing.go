package model

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A nameKey is what the statistics of two runs must share to be compared. The zero value pairs with nothing.
type nameKey struct{ category, name string }

// pairStatistics returns a Change for each name. Formats and runs spell one thing in
// several ways, so what has no exact counterpart gets further chances with looser keys.
func pairStatistics(before, after []Statistic) (changes []Change) {
	before, after = slices.Clone(before), slices.Clone(after)
	for _, keyOf := range [...]func(*Statistic) nameKey{exactKey, spellingKey, bareKey} {
		olds, news := groupBy(before, keyOf), groupBy(after, keyOf)
		isPaired := func(st Statistic) bool {
			key := keyOf(&st)
			return olds[key].pairsWith(news[key])
		}
		for i := range after {
			key := keyOf(&after[i])
			if g := news[key]; olds[key].pairsWith(g) && g.first == after[i].Name {
				changes = append(changes, g.changeFrom(olds[key], key))
			}
		}
		before, after = slices.DeleteFunc(before, isPaired), slices.DeleteFunc(after, isPaired)
	}
	for _, st := range after {
		changes = append(changes, Change{Category: st.Category, Name: st.Name, New: sampleOf(&st)})
	}
	for _, st := range before {
		changes = append(changes, Change{Category: st.Category, Name: st.Name, Old: sampleOf(&st)})
	}
	return changes
}

// A nameGroup is the statistics of one run that share a key.
type nameGroup struct {
	Sample
	first    string // of their names
	names    int
	isKernel bool
}

func groupBy(stats []Statistic, keyOf func(*Statistic) nameKey) map[nameKey]nameGroup {
	groups := map[nameKey]nameGroup{}
	for i := range stats {
		st := &stats[i]
		key := keyOf(st)
		if key.name == "" {
			continue
		}
		g := groups[key]
		groups[key] = nameGroup{pooled(g.Sample, sampleOf(st)), cmp.Or(g.first, st.Name), g.names + 1, st.Category == CategoryKernel.String()}
	}
	return groups
}

// pairsWith reports whether two groups are the same thing. Different kernels are never added up.
func (g nameGroup) pairsWith(other nameGroup) bool {
	if g.isKernel {
		return g.names == 1 && other.names == 1
	}
	return g.names > 0 && other.names > 0
}

func (g nameGroup) changeFrom(old nameGroup, key nameKey) Change {
	c := Change{Category: key.category, Name: g.first, Old: old.Sample, New: g.Sample}
	if g.names+old.names > 2 {
		c.Name = key.name
	}
	return c
}

func exactKey(st *Statistic) nameKey { return nameKey{st.Category, cmp.Or(st.Name, " ")} }

// spellingKey is a copy's direction, a range's name with "N" for its numbers, or a kernel's name without what tools add:
//
//	void scale<float, 4>(float*, int) [clone .kd]
func spellingKey(st *Statistic) nameKey {
	key := nameKey{category: st.Category}
	switch st.Category {
	case CategoryCopy.String():
		key.name = st.Direction
	case CategoryMarker.String():
		key.name = numbersAsN(st.Name)
	case CategoryKernel.String():
		name := strings.TrimSuffix(strings.TrimSuffix(st.Name, " [clone .kd]"), ".kd")
		key.name = strings.ReplaceAll(strings.TrimPrefix(name, "void "), " ", "")
	}
	return key
}

// bareKey is a kernel's name without its parameters, which some tools leave out.
func bareKey(st *Statistic) nameKey {
	if st.Category != CategoryKernel.String() {
		return nameKey{}
	}
	key := spellingKey(st)
	depth := 0
	for i := len(key.name) - 1; i > 0 && strings.HasSuffix(key.name, ")"); i-- {
		switch key.name[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return nameKey{key.category, key.name[:i]}
		}
	}
	return key
}

// numbersAsN turns "ProfilerStep#12" into "ProfilerStep#N".
func numbersAsN(name string) string {
	var b strings.Builder
	inNumber := false
	for _, r := range name {
		switch {
		case !unicode.IsDigit(r):
			b.WriteRune(r)
		case !inNumber:
			b.WriteByte('N')
		}
		inNumber = unicode.IsDigit(r)
	}
	return b.String()
}
