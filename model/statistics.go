package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

type statistics struct {
	all   map[statKey]*stat
	cache []*stat // by the part's own name numbers
}

type statKey struct {
	category Category
	name     string
}

type stat struct {
	Statistic
	category Category
	first    Time    // lengths are summed relative to this, to keep the variance exact
	squares  float64 // of the differences from first
	product  float64 // of the lengths, times 2 to the exponent
	exponent int
	slowest  SlowCall
}

const (
	maxStatistics = 1 << 18 // names that are told apart
	otherNames    = "(other names)"
	slowestShown  = 10
)

func (s *statistics) beginPart(t *Trace) {
	if s.all == nil {
		s.all = map[statKey]*stat{}
	}
	if t.Len() > 0 {
		s.cache = make([]*stat, len(t.spans.names.Texts()))
	}
}

func (s *statistics) find(t *Trace, i int, r *row) *stat {
	key := statKey{r.category, t.spans.names.Texts()[r.name]}
	st := s.all[key]
	if st == nil && len(s.all) >= maxStatistics {
		key.name = otherNames
		st = s.all[key]
	}
	if st == nil {
		st = &stat{Statistic: Statistic{Category: r.category.String(), Name: key.name, Position: t.At(i).Position}, category: r.category, product: 1}
		s.all[key] = st
	}
	s.cache[r.name] = st
	return st
}

func (s *statistics) add(t *Trace, i int, r *row) {
	st := s.cache[r.name]
	if st == nil || st.category != r.category {
		st = s.find(t, i, r)
	}
	if st.Count++; r.timing > TimingDuration || r.end == NoEnd {
		return
	}
	length := r.end - r.start
	if st.Measured++; st.Measured == 1 {
		st.first, st.Min, st.Max = length, length, -1
	}
	if length > st.Max {
		span := t.At(i)
		if st.Max, st.Position = length, span.Position; r.category == CategoryAPI {
			st.slowest = SlowCall{Event: eventOf(&span), Duration: length, Bytes: span.Bytes}
		}
	}
	off := float64(length - st.first)
	st.Total, st.Min, st.squares = st.Total+length, min(st.Min, length), st.squares+off*off
	if st.product *= float64(max(length, 1)); st.product > 1e250 {
		fraction, exponent := math.Frexp(st.product)
		st.product, st.exponent = fraction, st.exponent+exponent
	}
}

func (s *statistics) results() ([]Statistic, []SlowCall) {
	all := slices.SortedFunc(maps.Values(s.all), func(a, b *stat) int {
		if order := cmp.Or(cmp.Compare(a.category, b.category), cmp.Compare(b.Total, a.Total), cmp.Compare(b.Count, a.Count)); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	statistics, slowest := make([]Statistic, len(all)), []SlowCall{}
	for i, st := range all {
		statistics[i], st.slowest.Usual = st.Statistic, -1
		if n := float64(st.Measured); n > 1 {
			off := float64(st.Total - st.first*Time(st.Measured))
			statistics[i].StdDev = math.Sqrt(max(st.squares-off*off/n, 0) / (n - 1))
			logs := math.Log2(st.product) + float64(st.exponent) - math.Log2(float64(max(st.Max, 1)))
			st.slowest.Usual = Time(math.Round(math.Exp2(logs / (n - 1))))
		}
		if n := len(slowest); st.slowest.Duration > 0 && (n < slowestShown || st.Max > slowest[n-1].Duration) {
			slowest = append(slowest, st.slowest)
			slices.SortStableFunc(slowest, func(a, b SlowCall) int { return cmp.Compare(b.Duration, a.Duration) })
			slowest = slowest[:min(n+1, slowestShown)]
		}
	}
	return statistics, slowest
}
