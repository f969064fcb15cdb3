package model

// Count returns the number of spans of a category.
func (t *Trace) Count(c Category) (n int64) {
	for i := range t.Len() {
		if t.spans.rows.At(i).category() == c {
			n++
		}
	}
	return n
}
