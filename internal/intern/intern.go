// Package intern numbers distinct strings.
package intern

import (
	"hash/maphash"
	"unsafe"

	"github.com/tracemend/tracemend/internal/chunked"
)

// A Table gives each distinct string a small number, from 0 in order of first
// use. It copies what it keeps, so callers may pass text from a reused buffer.
// The zero value is empty and ready.
//
// It is no map, because a million names would be a million objects to collect.
type Table struct {
	slots []slot // open addressing, by the high bits of a hash
	texts []string
	arena []byte
}

type slot struct{ hash, number uint32 } // the number is plus one

const maxArena = 64 << 10

var seed = maphash.MakeSeed()

// ID returns the number of s, and whether this call added it.
func (t *Table) ID(s string) (id uint32, added bool) {
	if 2*len(t.texts) >= len(t.slots) {
		t.grow()
	}
	hash := uint32(maphash.String(seed, s))
	i := t.home(hash)
	for ; t.slots[i].number != 0; i = (i + 1) & (len(t.slots) - 1) {
		if at := t.slots[i]; at.hash == hash && t.texts[at.number-1] == s {
			return at.number - 1, false
		}
	}
	if len(s) > cap(t.arena)-len(t.arena) {
		t.arena = make([]byte, 0, max(len(s), min(2*cap(t.arena), maxArena), 512))
	}
	start := len(t.arena)
	t.arena = append(t.arena, s...)
	t.texts = append(t.texts, unsafe.String(unsafe.SliceData(t.arena[start:]), len(s)))
	t.slots[i] = slot{hash, uint32(len(t.texts))}
	return uint32(len(t.texts) - 1), true
}

func (t *Table) home(hash uint32) int { return int(uint64(hash) * uint64(len(t.slots)) >> 32) }

func (t *Table) grow() {
	old := t.slots
	t.slots = chunked.Make[slot](max(2*len(old), 64))
	t.texts = append(chunked.Make[string](len(t.slots) / 2)[:0], t.texts...)
	for _, at := range old {
		if at.number != 0 {
			i := t.home(at.hash)
			for t.slots[i].number != 0 {
				i = (i + 1) & (len(t.slots) - 1)
			}
			t.slots[i] = at
		}
	}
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
	clear(t.slots)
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
