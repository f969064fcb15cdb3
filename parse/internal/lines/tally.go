package lines

// A filter is a set of hashes that may seem to hold others too. It has a power of two of words.
type filter []uint64

// place returns the word of a hash, and its two bits there.
func (f filter) place(hash uint64) (word *uint64, bits uint64) {
	hash *= hashPrime
	return &f[hash>>32&uint64(len(f)-1)], 1<<(hash>>58) | 1<<(hash>>52%64)
}

func (f filter) has(hash uint64) bool {
	if len(f) == 0 {
		return false
	}
	word, bits := f.place(hash)
	return *word&bits == bits
}

// add makes the filter, with the given number of words, if it is nil.
func (f *filter) add(hash uint64, words int) {
	if *f == nil {
		*f = make(filter, words)
	}
	word, bits := f.place(hash)
	*word |= bits
}

// A tally counts hashes, up to twice. Most that it is asked about are absent, and
// a filter answers for those several times faster than the map.
type tally struct {
	counts map[uint64]uint8
	seen   filter
}

const twice = 2

func (t *tally) keys() int { return len(t.counts) }

func (t *tally) of(hash uint64) uint8 {
	if !t.seen.has(hash) {
		return 0
	}
	return t.counts[hash]
}

// add counts hash once more, and returns the count it had.
func (t *tally) add(hash uint64) uint8 {
	n := t.of(hash)
	if n == twice {
		return n
	}
	if t.counts == nil {
		t.counts = map[uint64]uint8{}
	}
	t.counts[hash] = n + 1
	t.seen.add(hash, 1<<11)
	return n
}
