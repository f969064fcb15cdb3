package chunked

// Spares holds values that are done with, so that their buffers serve again. The zero value is empty.
type Spares[T any] struct{ free []*T }

// Get returns a value as it was put, or else a new one.
func (s *Spares[T]) Get() *T {
	n := len(s.free) - 1
	if n < 0 {
		return new(T)
	}
	v := s.free[n]
	s.free = s.free[:n]
	return v
}

// Put keeps v for a later Get.
func (s *Spares[T]) Put(v *T) { s.free = append(s.free, v) }
