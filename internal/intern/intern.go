// Package intern numbers distinct strings.
package intern

import (
	"hash/maphash"
	"math"
	"slices"
	"unsafe"

	"github.com/tracemend/tracemend/internal/chunked"
)

// A Table gives each distinct string a small number, from 0 in order of first
// use. It copies what it keeps, so callers may pass text from a reused buffer.
// The zero value is empty and ready.
//
// It is no map, because a million names would be a million objects to collect.
type Table struct {
	texts
	slots  []slot                  // open addressing, by the high bits of a hash
	recent *[1 << recentBits]entry // it spares most searches
	asked  int
}

// texts holds strings by number.
type texts struct {
	places []place
	blocks [][]byte
}

// A place is where a string lies. One of maxBlock bytes or more is all of its block.
type place struct {
	block        uint32
	offset, size uint16
}

// An entry is a string that was asked for lately.
type entry struct {
	text string
	id   uint32
}

type slot struct{ hash, number uint32 } // the number is plus one

const (
	maxBlock     = math.MaxUint16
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
	if 2*t.Len() >= len(t.slots) {
		t.grow()
	}
	i, hash := t.search(s)
	if number := t.slots[i].number; number != 0 {
		return number - 1, false
	}
	t.add(s)
	t.slots[i] = slot{hash, uint32(t.Len())}
	return uint32(t.Len() - 1), true
}

func (t *texts) add(s string) {
	last := len(t.blocks) - 1
	if last < 0 || len(s) > min(cap(t.blocks[last]), maxBlock)-len(t.blocks[last]) {
		last++
		t.blocks = slices.Grow(t.blocks, 1)[:last+1]
		if t.blocks[last] = t.blocks[last][:0]; cap(t.blocks[last]) < max(len(s), 1) { // else it is left from before a Recycle
			t.blocks[last] = make([]byte, 0, max(len(s), min(512<<min(last, 16), maxBlock)))
		}
	}
	t.places = chunked.Append(t.places, place{uint32(last), uint16(len(t.blocks[last])), uint16(min(len(s), maxBlock))})
	t.blocks[last] = append(t.blocks[last], s...)
}

// Find returns the number of s, if it has one. It changes nothing, so several goroutines may call it at once.
func (t *Table) Find(s string) (id uint32, known bool) {
	if t.Len() == 0 {
		return 0, false
	}
	i, _ := t.search(s)
	return t.slots[i].number - 1, t.slots[i].number != 0
}

// Has reports whether s has a number.
func (t *Table) Has(s string) bool {
	_, known := t.Find(s)
	return known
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
	t.slots = make([]slot, max(2*len(old), 64))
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
func (t *texts) Len() int { return len(t.places) }

// Text returns the string with a number. It stays valid after a Reset.
func (t *texts) Text(id uint32) string {
	at := t.places[id]
	b := t.blocks[at.block]
	if at.size < maxBlock {
		b = b[at.offset:][:at.size]
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Reset empties the table for reuse.
func (t *Table) Reset() {
	t.Recycle()
	t.blocks = nil
}

// Recycle is Reset, but goes on to write over the strings that the table has given out.
func (t *Table) Recycle() {
	clear(t.slots)
	if t.places, t.blocks = t.places[:0], t.blocks[:0]; t.recent != nil {
		clear(t.recent[:])
	}
}
