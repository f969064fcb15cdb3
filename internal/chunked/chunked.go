// Package chunked holds collections that grow without copying, so that their
// peak memory is their size.
package chunked

import "iter"

const (
	pageBits = 9
	pageSize = 1 << pageBits
)

// A List is an append-only sequence. The zero value is empty.
type List[T comparable] struct {
	pages [][]T
	n     int
}

// Len returns the number of elements.
func (l *List[T]) Len() int { return l.n }

// At returns element i. The pointer is valid until the next Append.
func (l *List[T]) At(i int) *T { return &l.pages[i>>pageBits][i&(pageSize-1)] }

// Append adds v at the end.
func (l *List[T]) Append(v T) {
	if l.n&(pageSize-1) == 0 {
		size := pageSize
		if l.n == 0 {
			size = 32 // most lists of a small log stay short
		}
		l.pages = append(l.pages, make([]T, 0, size))
	}
	page := &l.pages[len(l.pages)-1]
	*page = append(*page, v)
	l.n++
}

// All iterates over the elements in order.
func (l *List[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, page := range l.pages {
			for _, v := range page {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// An Index maps keys to non-zero values. It is much faster than a map when
// most keys are near others, as serial numbers are. The zero value is empty.
// Get is not safe for concurrent use.
type Index struct {
	pages map[uint64]*[indexPage]uint32
	last  *[indexPage]uint32
	at    uint64
}

const indexPage = 64

func (x *Index) page(key uint64) *[indexPage]uint32 {
	if n := key / indexPage; x.last == nil || x.at != n {
		x.last, x.at = x.pages[n], n
	}
	return x.last
}

// Get returns the value of key, or 0.
func (x *Index) Get(key uint64) uint32 {
	if page := x.page(key); page != nil {
		return page[key%indexPage]
	}
	return 0
}

// Set stores the value of key.
func (x *Index) Set(key uint64, value uint32) {
	if x.page(key) == nil {
		if x.pages == nil {
			x.pages = map[uint64]*[indexPage]uint32{}
		}
		x.last = new([indexPage]uint32)
		x.pages[x.at] = x.last
	}
	x.last[key%indexPage] = value
}
