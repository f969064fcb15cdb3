package model

import "math"

// A Sample is the spans of one name in one run. Only measured lengths count toward its times.
type Sample struct {
	Count    int64   `json:"count"`
	Measured int64   `json:"measured"`
	Total    Time    `json:"total_ns"`
	Min      Time    `json:"min_ns"`
	Max      Time    `json:"max_ns"`
	StdDev   float64 `json:"stddev_ns"`
	Position         // of the longest, or else the first
}

// Mean returns the time per measured span, or 0 if there is none.
func (s *Sample) Mean() float64 { return float64(s.Total) / float64(max(s.Measured, 1)) }

func (s *Sample) lacksTimes() bool { return s.Count > 0 && s.Measured == 0 }

func (s *Sample) untimed() int64 { return s.Count - s.Measured }

// squares returns the sum of the squared distances from the mean.
func (s *Sample) squares() float64 { return s.StdDev * s.StdDev * float64(max(s.Measured-1, 0)) }

func sampleOf(st *Statistic) Sample {
	return Sample{st.Count, st.Measured, st.Total, st.Min, st.Max, st.StdDev, st.Position}
}

// pooled returns the sample that has the spans of both.
func pooled(a, b Sample) Sample {
	if a.Count == 0 || b.Measured > 0 && b.Max >= a.Max {
		a, b = b, a
	}
	a.Count += b.Count
	if b.Measured == 0 {
		return a
	}
	n, apart := float64(a.Measured+b.Measured), a.Mean()-b.Mean()
	squares := a.squares() + b.squares() + apart*apart*float64(a.Measured)*float64(b.Measured)/n
	a.Measured, a.Total, a.Min = a.Measured+b.Measured, a.Total+b.Total, min(a.Min, b.Min)
	a.StdDev = math.Sqrt(squares / (n - 1))
	return a
}

// isNoise reports whether the spread of two measured samples explains the difference of their means.
func isNoise(a, b *Sample) bool {
	// The calls of one run are not independent, so among thousands of them
	// the test would find a drift of clocks or temperature, which is about this large.
	const drift = 0.05
	apart := math.Abs(b.Mean() - a.Mean())
	switch {
	case apart == 0:
		return true
	case a.Measured+b.Measured == 2: // two single calls have no spread to go by
		return false
	case allGrew(a, b) || allGrew(b, a):
		return false
	case apart <= max(a.StdDev, b.StdDev) && apart <= drift*a.Mean():
		return true
	}
	standardError, freedom := welch(a, b)
	return apart <= criticalT(freedom)*standardError
}

// allGrew reports whether the shortest call, the mean and the longest all grew by half. A kernel
// that runs on inputs of many sizes has so wide a spread that the test would miss even that.
func allGrew(from, to *Sample) bool {
	const factor = 1.5
	grew := func(a, b float64) bool { return b > factor*a }
	return grew(float64(from.Min), float64(to.Min)) && grew(from.Mean(), to.Mean()) && grew(float64(from.Max), float64(to.Max))
}

// welch returns the standard error of the difference of the means, and its degrees of freedom, by Welch's t-test.
func welch(a, b *Sample) (standardError, freedom float64) {
	na, nb := float64(a.Measured), float64(b.Measured)
	if min(na, nb) == 1 { // the single call is taken to have the spread of the other side
		return max(a.StdDev, b.StdDev) * math.Sqrt(1/na+1/nb), na + nb - 2
	}
	va, vb := a.StdDev*a.StdDev/na, b.StdDev*b.StdDev/nb
	if va+vb == 0 {
		return 0, 1
	}
	return math.Sqrt(va + vb), (va + vb) * (va + vb) / (va*va/(na-1) + vb*vb/(nb-1))
}

// criticalT returns the value that Student's t passes by chance one time in twenty, which is benchstat's level.
func criticalT(freedom float64) float64 {
	few := [...]float64{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26}
	if whole := max(int(math.Round(freedom)), 1); whole <= len(few) {
		return few[whole-1]
	}
	return 1.96 + 2.6/freedom // within 0.01 from there on
}
