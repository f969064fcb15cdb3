package model

import "slices"

// commonLists holds the lists of integers that a store's spans have again and again, as kernels do
// their registers and sizes. A span then has only the list's number. No list changes once it is here.
type commonLists struct {
	all  [1 << listBits][]Arg  // by hash
	seen [1 << listBits]uint64 // the last hash at each place that has no list yet
}

// listBits makes room for several times the kernels of a large model.
const listBits = 10

// leastCommon is the length from which a list repays being looked up.
const leastCommon = 2

// find returns the number of a list, which is added when it comes for the second time.
func (c *commonLists) find(list []Arg, keep func(name string) string) (number uint64, found bool) {
	const mixer = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	hash := uint64(len(list))
	for i := range list {
		if list[i].Kind != ArgInt || list[i].Text != "" {
			return 0, false
		}
		hash = (hash ^ hash>>32 + uint64(list[i].Int)) * mixer
	}
	number = hash >> (64 - listBits)
	switch {
	case c.all[number] != nil:
		return number, slices.Equal(c.all[number], list)
	case c.seen[number] != hash:
		c.seen[number] = hash
		return 0, false
	}
	kept := slices.Clip(slices.Clone(list))
	for i := range kept {
		kept[i].Name = keep(kept[i].Name)
	}
	c.all[number] = kept
	return number, true
}

// addExtra packs a span's Extra: twice its length and then its arguments, or else twice its number among the common lists, plus one.
func (st *store) addExtra(p *packer, extra []Arg) {
	if len(extra) >= leastCommon && extra[0].Kind == ArgInt {
		if st.common == nil {
			st.common = new(commonLists)
		}
		number, found := st.common.find(extra, func(name string) string { return st.names.Text(st.names.ID(name)) })
		if found {
			st.blocks[st.open].common = st.common
			p.uint(number<<1 | 1)
			return
		}
	}
	p.uint(uint64(len(extra)) << 1)
	for i := range extra {
		p.uint(uint64(st.names.ID(extra[i].Name)))
		p.arg(&extra[i])
	}
}

// loadExtra unpacks what addExtra packed, and reports whether the list is a common one. Any other goes in room, if it fits.
func (b *block) loadExtra(u *unpacker, room []Arg) (extra []Arg, isCommon bool) {
	n := u.uint()
	switch {
	case n == 0:
		return nil, false
	case n&1 != 0:
		return b.common.all[n>>1], true
	}
	extra = slices.Grow(room[:0], int(n>>1))[: n>>1 : n>>1]
	for i := range extra {
		extra[i] = Arg{Name: b.names.Text(uint32(u.uint()))}
		u.arg(&extra[i])
	}
	return extra, false
}

// load fills s, which must be zero, with lists of its own.
func (st *store) load(i int, s *Span) {
	if st.peek(i, s, nil) {
		s.Extra = slices.Clone(s.Extra)
	}
}

// Peek is Load for a caller that only reads the span. It spares the copy of an Extra that many
// spans have alike, and then reports true. Such a list keeps its address, and must not be changed.
// Any other Extra is put in room, if that is long enough.
func (t *Trace) Peek(i int, s *Span, room []Arg) (sharesExtra bool) {
	*s = Span{}
	return t.spans.peek(i, s, room)
}
