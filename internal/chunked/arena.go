package chunked

// An Arena hands out zeroed values that never move, and takes them all back at once.
// The zero value is empty.
type Arena[T any] struct {
	pages []*[pageSize]T
	used  int
}

// New returns a zero value that is valid until Reset.
func (a *Arena[T]) New() *T {
	page, slot := a.used>>pageBits, a.used&(pageSize-1)
	if page == len(a.pages) {
		a.pages = append(a.pages, new([pageSize]T))
	}
	a.used++
	return &a.pages[page][slot]
}

// Reset takes back all the values.
func (a *Arena[T]) Reset() {
	for _, page := range a.pages {
		n := min(a.used, pageSize)
		clear(page[:n])
		a.used -= n
	}
}
