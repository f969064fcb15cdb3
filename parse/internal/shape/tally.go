package shape

// A filter is a set of hashes that may seem to hold others too. The zero value is empty.
type filter struct{ words *[1 << 15]uint64 }

// place returns the word of a hash, and its two bits there.
func (f filter) place(hash uint64) (word *uint64, bits uint64) {
	hash *= hashPrime
	return &f.words[hash>>32%uint64(len(f.words))], 1<<(hash>>58) | 1<<(hash>>52%64)
}

func (f filter) has(hash uint64) bool {
	if f.words == nil {
		return false
	}
	word, bits := f.place(hash)
	return *word&bits == bits
}

func (f *filter) add(hash uint64) {
	if f.words == nil {
		f.words = new([len(f.words)]uint64)
	}
	word, bits := f.place(hash)
	*word |= bits
}

// A tally counts hashes, up to twice. Mending spends much of its time here, and a map takes several times as long.
type tally struct {
	slots []uint64 // open addressing: a hash, with its count in place of its two low bits
	keys  int
}

const twice = 2

// slot returns the one that holds hash, or the empty one that would.
func (t *tally) slot(hash uint64) *uint64 {
	hash &^= 3
	for i := hash * hashPrime >> 32; ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == 0 || *slot&^3 == hash {
			return slot
		}
	}
}

func (t *tally) of(hash uint64) uint8 {
	if t.keys == 0 {
		return 0
	}
	return uint8(*t.slot(mix(hash, 0)) & 3)
}

// add counts hash once more, and returns the count it had.
func (t *tally) add(hash uint64) uint8 {
	if old := t.slots; 3*t.keys >= len(old) { // most hashes that are asked for are absent, which is quick to see in a sparse table
		t.slots = make([]uint64, max(2*len(old), 256))
		for _, entry := range old {
			if entry != 0 {
				*t.slot(entry) = entry
			}
		}
	}
	hash = mix(hash, 0) // shapes that differ in their last byte differ in their low bits
	slot := t.slot(hash)
	n := *slot & 3
	*slot = hash&^3 | min(n+1, twice)
	if n == 0 {
		t.keys++
	}
	return uint8(n)
}
