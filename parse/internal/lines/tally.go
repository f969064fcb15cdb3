package lines

// A tally counts hashes, up to twice. Most that it is asked about are absent, and
// a table of bits answers for those several times faster than the map.
type tally struct {
	counts map[uint64]uint8
	seen   *[1 << 11]uint64 // a bit for the low bits of each hash
	keys   int
}

const twice = 2

func (t *tally) of(hash uint64) uint8 {
	if t.seen == nil || t.seen[hash>>6%uint64(len(t.seen))]>>(hash%64)&1 == 0 {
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
	if t.seen == nil {
		t.counts, t.seen = map[uint64]uint8{}, new([1 << 11]uint64)
	}
	t.counts[hash], t.keys = n+1, t.keys+int(1-n)
	t.seen[hash>>6%uint64(len(t.seen))] |= 1 << (hash % 64)
	return n
}
