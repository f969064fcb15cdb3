// Package intern numbers distinct strings.
package intern

import "strings"

// A Table gives each distinct string a small number, from 0 in order of first
// use. It copies what it keeps, so callers may pass text from a reused buffer.
// The zero value is empty and ready.
type Table struct {
	recent [1024]uint32 // by Hash: a number plus one, which spares most map look-ups
	index  map[string]uint32
	texts  []string
}

// ID returns the number of s, and whether this call added it.
func (t *Table) ID(s string) (id uint32, added bool) {
	slot := &t.recent[Hash(s)>>54]
	if *slot != 0 && t.texts[*slot-1] == s {
		return *slot - 1, false
	}
	id, ok := t.index[s]
	if !ok {
		if t.index == nil {
			t.index = make(map[string]uint32, 32)
		}
		s = strings.Clone(s)
		id = uint32(len(t.texts))
		t.index[s] = id
		t.texts = append(t.texts, s)
	}
	*slot = id + 1
	return id, !ok
}

// Keep returns the table's own copy of s.
func (t *Table) Keep(s string) string {
	id, _ := t.ID(s)
	return t.texts[id]
}

// Texts returns the strings by number.
func (t *Table) Texts() []string { return t.texts }

// Reset empties the table for reuse. The slice from Texts becomes invalid.
func (t *Table) Reset() {
	clear(t.recent[:])
	clear(t.index)
	t.texts = t.texts[:0]
}

// Hash mixes the length of s with its first, middle and last bytes, in
// constant time. Its high bits suit a cache whose hits are verified.
func Hash(s string) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(len(s))
	if n := len(s); n >= 8 {
		return (((h+Word(s))*odd+Word(s[n/2-4:]))*odd + Word(s[n-8:])) * odd
	}
	for i := range len(s) {
		h = h<<8 | uint64(s[i])
	}
	return h * odd
}

// Word returns the first eight bytes of s as a little-endian number.
func Word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
