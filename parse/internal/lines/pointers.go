package lines

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// pointers is a set of the memory regions that some lines mention. Address
// randomisation makes them differ from process to process.
type pointers [32]uint64

func (p *pointers) add(s string) {
	for {
		i := strings.Index(s, "0x")
		if i < 0 {
			return
		}
		v, end := lex.Hex(s, i+2)
		if end-i > 8 && end < len(s) {
			for _, region := range [...]uint64{v >> 24, v >> 16} {
				bit := region * hashPrime >> 53
				p[bit/64] |= 1 << (bit % 64)
			}
		}
		s = s[end:]
	}
}

func (p *pointers) shared(q *pointers) (n int) {
	if p == nil {
		return 0
	}
	for i := range p {
		n += bits.OnesCount64(p[i] & q[i])
	}
	return n
}

// kindred returns the heads whose blocks share most memory with the one that tail
// starts, or all of them if that shows nothing.
func (m *mender) kindred(heads []*head, tail *Line) []*head {
	const chance = 2 // regions that unrelated blocks may seem to share
	marks, lead := m.pointersAfter(tail), 0
	for _, h := range heads {
		lead = max(lead, h.marks.shared(&marks))
	}
	if lead <= chance {
		return heads
	}
	return slices.DeleteFunc(slices.Clone(heads), func(h *head) bool { return 2*h.marks.shared(&marks) <= lead })
}

// pointersBefore returns those of the block that ends with head.
func (m *mender) pointersBefore(head *Line) *pointers {
	p := new(pointers)
	p.add(head.Raw)
	from := head.Offset + int64(len(head.Raw)) - blockSize
	for i := m.at - 1; i >= max(m.at-8*nearby, 0); i-- {
		if l := &m.lines[i]; l.Writer == head.Writer {
			if l.Offset < from {
				break
			}
			p.add(l.Raw)
		}
	}
	return p
}

// pointersAfter returns those of the block that starts with tail.
func (m *mender) pointersAfter(tail *Line) (p pointers) {
	p.add(tail.Raw)
	for _, l := range m.following(m.at, 8*nearby) {
		if l.Offset+int64(len(l.Raw)) > tail.Offset+blockSize {
			break
		}
		p.add(l.Raw)
	}
	return p
}
