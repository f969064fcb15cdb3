package scan

import "slices"

// yields reports whether a match of the format with an index must give way to a record inside s. An application's
// pattern may be as loose as a stamp and any text, and so also fit a runtime's line behind a wrapper.
func (sc *Scanner) yields(matched uint8, s string) bool {
	if !sc.syntaxes[matched].Application {
		return false
	}
	for _, f := range sc.all {
		other := sc.syntaxes[f]
		if other.Find != nil && !other.Application && other.Find(s) > 0 {
			return true
		}
	}
	return false
}

// awaitsApplication reports whether an application's format has not matched yet. Its pattern
// may tell digits apart, as one for rank 0 alone does, so no output can count as usual before then.
func (sc *Scanner) awaitsApplication() bool {
	return slices.ContainsFunc(sc.all, func(f uint8) bool { return sc.syntaxes[f].Application && !slices.Contains(sc.seen, f) })
}
