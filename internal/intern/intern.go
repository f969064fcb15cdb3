// Package intern numbers distinct strings.
package intern

import (
	"encoding/binary"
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
	slots  []slot // open addressing, by the high bits of a hash
	texts  []text
	blocks [][]byte
	recent *[1 << recentBits]entry // by Hash; it spares most searches
	asked  int
}

type entry struct {
	text string
	id   uint32
}

// A text is the place of a string in the blocks.
type text struct{ block, offset, size uint32 }

type slot struct{ hash, number uint32 } // the number is plus one

const (
	maxBlock     = 64 << 10
	recentBits   = 10
	worthCaching = 1 << 10 // look-ups
)

var seed = maphash.MakeSeed()

// ID returns the number of s, and whether this call added it.
func (t *Table) ID(s string) (id uint32, added bool) {
	if t.recent == nil {
		if t.asked++; t.asked < worthCaching {
			return t.find(s)
		}
		t.recent = new([1 << recentBits]entry)
	}
	last := &t.recent[Hash(s)>>(64-recentBits)]
	if last.text != s || s == "" {
		last.id, added = t.find(s)
		last.text = t.Text(last.id)
	}
	return last.id, added
}

func (t *Table) find(s string) (id uint32, added bool) {
	if 2*len(t.texts) >= len(t.slots) {
		t.grow()
	}
	i, hash := t.search(s)
	if number := t.slots[i].number; number != 0 {
		return number - 1, false
	}
	last := len(t.blocks) - 1
	if last < 0 || len(s) > cap(t.blocks[last])-len(t.blocks[last]) {
		last++
		t.blocks = append(t.blocks, make([]byte, 0, max(len(s), min(512<<min(last, 16), maxBlock))))
	}
	t.texts = chunked.Append(t.texts, text{uint32(last), uint32(len(t.blocks[last])), uint32(len(s))})
	t.blocks[last] = append(t.blocks[last], s...)
	t.slots[i] = slot{hash, uint32(len(t.texts))}
	return uint32(len(t.texts) - 1), true
}

// Has reports whether s has a number.
func (t *Table) Has(s string) bool {
	if len(t.texts) == 0 {
		return false
	}
	i, _ := t.search(s)
	return t.slots[i].number != 0
}

// search returns the slot that holds s, or the empty one that would.
func (t *Table) search(s string) (i int, hash uint32) {
	hash = uint32(maphash.String(seed, s))
	for i = t.home(hash); ; i = (i + 1) & (len(t.slots) - 1) {
		if at := t.slots[i]; at.number == 0 || at.hash == hash && t.Text(at.number-1) == s {
			return i, hash
		}
	}
}

func (t *Table) home(hash uint32) int { return int(uint64(hash) * uint64(len(t.slots)) >> 32) }

func (t *Table) grow() {
	old := t.slots
	t.slots = chunked.Make[slot](max(2*len(old), 64))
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
	return t.Text(id)
}

// Len returns the number of strings.
func (t *Table) Len() int { return len(t.texts) }

// Text returns the string with a number. It stays valid after a Reset.
func (t *Table) Text(id uint32) string {
	at := t.texts[id]
	b := t.blocks[at.block][at.offset:][:at.size]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Reset empties the table for reuse.
func (t *Table) Reset() {
	clear(t.slots)
	t.texts, t.blocks, t.recent, t.asked = t.texts[:0], nil, nil, 0
}

// Hash mixes the length of s with its first, middle and last bytes, in
// constant time. Its high bits suit a cache whose hits are verified.
func Hash(s string) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(len(s))
	if n := len(s); n >= 8 {
		return (((h+Word(s, 0))*odd+Word(s, n>>1-4))*odd + Word(s, n-8)) * odd
	}
	for i := range len(s) {
		h = h<<8 | uint64(s[i])
	}
	return h * odd
}

// Word returns the eight bytes at s[i:] as a little-endian number.
func Word(s string, i int) uint64 {
	_, _ = s[i], s[i+7] // the bounds; slicing would cost more than the load
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}
