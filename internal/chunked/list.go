// Package chunked holds collections that grow without copying, so that their
// peak memory is their size.
package chunked

import (
	"iter"
	"unsafe"
)

const (
	pageBits = 9
	pageSize = 1 << pageBits
)

// A List is an append-only sequence. The zero value is empty.
type List[T comparable] struct {
	pages [][]T
	pool  Pool[T]
	n     int
}

// Len returns the number of elements.
func (l *List[T]) Len() int { return l.n }

// At returns element i. The pointer is valid until the next Add or Append.
func (l *List[T]) At(i int) *T { return &l.pages[i>>pageBits][i&(pageSize-1)] }

// Add adds a zero element at the end, and returns it to be filled in place.
func (l *List[T]) Add() *T {
	if l.n&(l.n-1) == 0 || l.n&(pageSize-1) == 0 {
		l.grow()
	}
	l.n++
	return l.At(l.n - 1)
}

// Append adds v at the end.
func (l *List[T]) Append(v T) { *l.Add() = v }

// grow makes room for one more. The first page starts short, as most lists of a small log stay.
func (l *List[T]) grow() {
	switch {
	case l.n == 0:
		l.pages = [][]T{make([]T, 16)}
	case l.n >= pageSize:
		l.pages = append(l.pages, l.pool.Take(pageSize))
	case l.n == len(l.pages[0]):
		l.pages[0] = append(l.pages[0], make([]T, l.n)...)
	}
}

// All iterates over the elements in order.
func (l *List[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range l.n {
			if !yield(*l.At(i)) {
				return
			}
		}
	}
}

// A Pool hands out zeroed slices that will be dropped together. Once it has
// given much, it cuts them from slabs large enough for [Make] to speed up.
// The zero value is ready.
type Pool[T comparable] struct {
	slab  []T
	given int // bytes
}

const maxSlab = 8 << 20

// Take returns n zero elements.
func (p *Pool[T]) Take(n int) []T {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if p.given += n * size; n > len(p.slab) {
		if p.given < 2*hugePage {
			return make([]T, n)
		}
		p.slab = Make[T](n * max(min(p.given, maxSlab)/(n*size), 1))
	}
	taken := p.slab[:n:n]
	p.slab = p.slab[n:]
	return taken
}

const hugePage = 2 << 20

// Make is make, for a slice that may be large and will be filled. Taking its
// memory from the system in small pages would cost a tenth of a conversion.
func Make[T comparable](n int) []T {
	s := make([]T, n)
	if n > 0 && n*int(unsafe.Sizeof(s[0])) >= hugePage {
		preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), n*int(unsafe.Sizeof(s[0]))))
	}
	return s
}
