package model

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/tracemend/tracemend/internal/intern"
)

// A packer writes the fields that are present, and notes which.
type packer struct {
	b      []byte
	at     int
	has    uint16
	recent *[1 << recentBits]uint32 // by hash: where a text was last written
}

const (
	recentBits = 11
	// lookBack keeps the distance to an earlier copy within two bytes, and the comparison within the processor's cache.
	lookBack = 1<<16 - maxUint
)

// uint writes a count of bytes and then as many. Unlike a varint, that takes no loop.
func (p *packer) uint(v uint64) {
	b, n := p.b[p.at:p.at+maxUint], (bits.Len64(v)+7)>>3
	b[0] = byte(n)
	binary.LittleEndian.PutUint64(b[1:], v)
	p.at += 1 + n
}

const maxUint = 9

func (p *packer) text(bit uint16, s string) {
	if s != "" {
		p.has |= bit
		p.string(s)
	}
}

// string writes s, or the place of an earlier copy in this block. Most
// results, streams and sizes, and many argument lists, repeat.
func (p *packer) string(s string) {
	slot := &p.recent[intern.Hash(s)>>(64-recentBits)]
	if at := int(*slot); at+len(s) <= p.at && p.at-at < lookBack && string(p.b[at:at+len(s)]) == s {
		p.uint(uint64(len(s))<<1 | 1)
		binary.LittleEndian.PutUint16(p.b[p.at:], uint16(p.at-at))
		p.at += 2
		return
	}
	p.uint(uint64(len(s)) << 1)
	*slot = uint32(p.at)
	p.at += copy(p.b[p.at:], s)
}

func (p *packer) number(bit uint16, v int64) {
	if v != 0 {
		p.has |= bit
		p.uint(uint64(v))
	}
}

// An unpacker reads what a packer wrote.
type unpacker struct {
	b  []byte
	at int
}

func (u *unpacker) uint() uint64 {
	b := u.b[u.at : u.at+maxUint]
	u.at += 1 + int(b[0])
	return binary.LittleEndian.Uint64(b[1:]) & (1<<(8*b[0]) - 1)
}

func (u *unpacker) string() string {
	n, at := int(u.uint()), u.at
	if n&1 != 0 {
		at -= int(binary.LittleEndian.Uint16(u.b[at:]))
		u.at += 2
	} else {
		u.at += n >> 1
	}
	return unsafe.String(&u.b[at], n>>1)
}
