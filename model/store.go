package model

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/internal/intern"
)

// A store keeps spans without pointers, so the collector never scans them.
// Bytes in blocks are written once, which lets loaded strings point into them.
type store struct {
	rows   chunked.List[row]
	blocks [][]byte
	used   int // bytes of the last block
	pool   chunked.Pool[byte]
	names  *intern.Table            // span names, kernel names and files
	recent *[1 << recentBits]uint32 // by hash: where a text was last written
	file   string                   // the last one, and its number
	fileID uint32
	size   int64 // bytes in blocks and names
}

// A row is the fixed part of a span. Its line and the fields named
// in has follow each other in a block.
type row struct {
	start, end    Time
	id            SpanID
	block, offset uint32
	name          uint32
	track         TrackID
	has           uint16
	category      Category
	timing        Timing
	status        Status
	direction     Direction
}

const (
	hasFile = 1 << iota // other than the first
	hasArgs
	hasResult
	hasText
	hasOutputs
	hasGrid
	hasWorkgroup
	hasStream
	hasKernel
	hasBytes
	hasCorrelation
	hasExternal
	hasDoneBy
	hasLists
)

// firstBlock is the size of the first block. They double up to 1 MiB.
const firstBlock = 4 << 10

func (st *store) intern(s string) uint32 {
	if st.names == nil {
		st.names = new(intern.Table)
	}
	id, added := st.names.ID(s)
	if added {
		st.size += int64(len(s))
	}
	return id
}

// room returns a packer for the last block, after starting a new one if s might not fit.
func (st *store) room(s *Span) packer {
	need := 24*maxUint + len(s.Args) + len(s.Result) + len(s.Text) + len(s.Outputs) + len(s.Grid) + len(s.Workgroup) + len(s.Stream)
	for i := range s.Extra {
		need += 4*maxUint + len(s.Extra[i].Text)
	}
	need += 3 * maxUint * len(s.Memory)
	if n := len(st.blocks); n == 0 || len(st.blocks[n-1])-st.used < need {
		st.addBlock(need)
	}
	return packer{b: st.blocks[len(st.blocks)-1], at: st.used, recent: st.recent}
}

func (st *store) addBlock(need int) {
	if st.recent == nil {
		st.recent = new([1 << recentBits]uint32)
	}
	size := max(need, firstBlock<<min(len(st.blocks), 8))
	st.blocks, st.used = append(st.blocks, st.pool.Take(size)), 0
	st.size += int64(size)
}

// A packer writes the fields that are present, and notes which.
type packer struct {
	b      []byte
	at     int
	has    uint16
	recent *[1 << recentBits]uint32
}

const (
	recentBits = 11
	// lookBack keeps comparisons within the processor's cache. Further back, copying is faster.
	lookBack = 1 << 16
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

func (st *store) add(id SpanID, s *Span) {
	if st.names == nil || s.File != st.file {
		st.fileID = st.intern(s.File)
		st.file = st.names.Texts()[st.fileID]
	}
	p := st.room(s)
	p.uint(uint64(s.Line))
	p.number(hasFile, int64(st.fileID))
	p.text(hasArgs, s.Args)
	p.text(hasResult, s.Result)
	p.text(hasText, s.Text)
	p.text(hasOutputs, s.Outputs)
	p.text(hasGrid, s.Grid)
	p.text(hasWorkgroup, s.Workgroup)
	p.text(hasStream, s.Stream)
	if s.Kernel != "" {
		p.has |= hasKernel
		p.uint(uint64(st.intern(s.Kernel)))
	}
	p.number(hasBytes, s.Bytes)
	p.number(hasCorrelation, s.CorrelationID)
	p.number(hasExternal, s.ExternalID)
	p.number(hasDoneBy, s.DoneBy)
	if len(s.Extra)+len(s.Memory) > 0 {
		st.addLists(&p, s)
	}
	r := st.rows.Add()
	r.start, r.end, r.id, r.block, r.offset = s.Start, s.End, id, uint32(len(st.blocks)-1), uint32(st.used)
	r.name, r.track, r.has = st.intern(s.Name), s.Track, p.has
	r.category, r.timing, r.status, r.direction = s.Category, s.Timing, s.Status, s.Direction
	st.used = p.at
}

func (st *store) addLists(p *packer, s *Span) {
	p.has |= hasLists
	p.uint(uint64(len(s.Extra)))
	for _, a := range s.Extra {
		p.uint(uint64(st.intern(a.Name)))
		if p.uint(uint64(min(len(a.Text), 1))); a.Text != "" {
			p.string(a.Text)
			continue
		}
		binary.LittleEndian.PutUint64(p.b[p.at:], math.Float64bits(a.Number))
		p.at += 8
	}
	p.uint(uint64(len(s.Memory)))
	for _, m := range s.Memory {
		p.uint(uint64(st.intern(m.Name)))
		p.uint(m.Address)
		p.uint(m.Size)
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

// load fills s, which must be zero.
func (st *store) load(i int, s *Span) {
	r := st.rows.At(i)
	names := st.names.Texts()
	s.ID, s.Track, s.Name, s.Start, s.End = r.id, r.track, names[r.name], r.start, r.end
	s.Category, s.Timing, s.Status, s.Direction = r.category, r.timing, r.status, r.direction
	u := unpacker{st.blocks[r.block], int(r.offset)}
	s.Line = int64(u.uint())
	if s.File = names[0]; r.has&hasFile != 0 {
		s.File = names[u.uint()]
	}
	if r.has&hasArgs != 0 {
		s.Args = u.string()
	}
	if r.has&hasResult != 0 {
		s.Result = u.string()
	}
	if r.has&hasText != 0 {
		s.Text = u.string()
	}
	if r.has&(hasOutputs|hasGrid|hasWorkgroup|hasStream|hasKernel) != 0 {
		loadRare(&u, r.has, names, s)
	}
	if r.has&hasBytes != 0 {
		s.Bytes = int64(u.uint())
	}
	if r.has&hasCorrelation != 0 {
		s.CorrelationID = int64(u.uint())
	}
	if r.has&hasExternal != 0 {
		s.ExternalID = int64(u.uint())
	}
	if r.has&hasDoneBy != 0 {
		s.DoneBy = int64(u.uint())
	}
	if r.has&hasLists != 0 {
		loadLists(&u, names, s)
	}
}

func loadRare(u *unpacker, has uint16, names []string, s *Span) {
	if has&hasOutputs != 0 {
		s.Outputs = u.string()
	}
	if has&hasGrid != 0 {
		s.Grid = u.string()
	}
	if has&hasWorkgroup != 0 {
		s.Workgroup = u.string()
	}
	if has&hasStream != 0 {
		s.Stream = u.string()
	}
	if has&hasKernel != 0 {
		s.Kernel = names[u.uint()]
	}
}

func loadLists(u *unpacker, names []string, s *Span) {
	if n := u.uint(); n > 0 {
		s.Extra = make([]Arg, n)
	}
	for i := range s.Extra {
		a := &s.Extra[i]
		if a.Name = names[u.uint()]; u.uint() != 0 {
			a.Text = u.string()
		} else {
			a.Number = math.Float64frombits(binary.LittleEndian.Uint64(u.b[u.at:]))
			u.at += 8
		}
	}
	for range u.uint() {
		s.Memory = append(s.Memory, Region{names[u.uint()], u.uint(), u.uint()})
	}
}
