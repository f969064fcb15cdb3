package symbol

import (
	"strings"
	"sync"
	"sync/atomic"
)

// A Memo remembers what a pure function gives for each name. A log has few names
// and repeats them, so decoders keep one in a package variable. It is safe for concurrent use.
type Memo[T comparable] struct {
	compute func(name string) T
	values  sync.Map     // by name
	size    atomic.Int64 // about the bytes that they take
}

// maxMemoSize bounds a Memo, which starts afresh past it.
const maxMemoSize = 4 << 20

// NewMemo returns an empty memo of a function, which is given a lasting copy of each name.
func NewMemo[T comparable](compute func(name string) T) *Memo[T] { return &Memo[T]{compute: compute} }

// Get returns the value of a name. Callers share it, so they must not change what it points to.
func (m *Memo[T]) Get(name string) T {
	known, ok := m.values.Load(name)
	if ok {
		return known.(T)
	}
	const overhead = 128 // bytes of an entry
	if m.size.Add(int64(len(name)+overhead)) > maxMemoSize {
		m.size.Store(0)
		m.values.Clear()
	}
	kept := strings.Clone(name)
	value := m.compute(kept)
	m.values.Store(kept, value)
	return value
}
