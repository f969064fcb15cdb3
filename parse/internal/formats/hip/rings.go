package hip

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A hardware queue is a ring of packets. A packet with the barrier bit starts only when
// all before it have finished. So once the device has read past such a packet, the
// kernels before it are done, and the log shows how far the device has read.

// A slot is where a packet stands in its ring.
type slot struct {
	ring    uint64 // the address of the hardware queue
	index   uint64
	read    uint64 // the index up to which the device had read by then
	barrier bool
}

// stow carries the slot from Decode to the folder, in fields that a packet's record has no other use for.
func (s slot) stow(r *format.Record) {
	r.Key, r.Out, r.ExternalID = format.Key(s.ring), s.index, int64(s.read)
	r.Form = formRingPacket
	if s.barrier {
		r.Form = formRingBarrier
	}
}

// unstow takes the slot out of r again.
func unstow(r *format.Record) slot {
	s := slot{ring: uint64(r.Key), index: r.Out, read: uint64(r.ExternalID), barrier: r.Form == formRingBarrier}
	r.Key, r.Out, r.ExternalID = 0, 0, 0
	return s
}

const (
	// maxDisorder is how far out of order packets can be logged: by one for each thread that submits.
	maxDisorder = 1 << 8
	// maxUnfinished bounds a ring that never proves anything. Real ones have far fewer slots.
	maxUnfinished = 1 << 17
)

// A ring is the packets of one hardware queue that are not known to have finished, as they were logged.
type ring struct {
	entries []entry
	first   int // those before it have finished
}

type entry struct {
	index   uint64
	alias   format.Key // 0 unless it is a kernel's
	barrier bool
}

// advance takes the next packet, and calls done with the alias of each kernel that it proves finished.
func (rg *ring) advance(s slot, alias format.Key, done func(format.Key)) {
	if rg.isStale(s) {
		rg.first = len(rg.entries)
	}
	open := rg.entries[rg.first:]
	passed := lastBarrierBefore(open, s.read)
	for _, e := range open[:passed] {
		if e.alias != 0 && e.index < open[passed].index {
			done(e.alias)
		}
	}
	rg.first += passed
	if rg.first > len(rg.entries)/2 { // moving the rest down costs no more than finishing these did
		rg.entries = append(rg.entries[:0], rg.entries[rg.first:]...)
		rg.first = 0
	}
	rg.entries = append(rg.entries, entry{s.index, alias, s.barrier})
}

// isStale reports whether the entries are to be given up, above all because s is on a new ring at the same address.
func (rg *ring) isStale(s slot) bool {
	open := rg.entries[rg.first:]
	if len(open) == 0 {
		return false
	}
	return s.index+maxDisorder < open[len(open)-1].index || len(open) > maxUnfinished
}

// lastBarrierBefore returns the position of the last entry with the barrier bit that the device has read past, or 0.
func lastBarrierBefore(entries []entry, read uint64) (last int) {
	for i, e := range entries {
		// The second test keeps a long run without barriers from being searched for each packet.
		if e.index >= read || i > last+maxDisorder {
			break
		}
		if e.barrier {
			last = i
		}
	}
	return last
}

// rings follows the hardware queues of a writer's processes.
type rings struct {
	byPID   map[int64]map[uint64]*ring // and by address
	aliases aliases
}

// fold gives the packet r an alias if it is a kernel's, and adds a Done for each kernel that it proves finished.
func (rs *rings) fold(r *format.Record, out *format.Records) {
	s := unstow(r)
	if r.Work.Category == model.CategoryKernel {
		r.Work.Alias = rs.aliases.take()
	}
	rs.of(r.PID, s.ring).advance(s, r.Work.Alias, func(alias format.Key) {
		done := out.New(format.Done)
		done.Key = alias
		done.File, done.Line, done.Place = r.File, r.Line, r.Place
		done.PID, done.TID = r.PID, r.TID
		done.Time, done.Clock = r.Time, r.Clock
		rs.aliases.release(alias)
	})
}

func (rs *rings) of(pid int64, address uint64) *ring {
	own := rs.byPID[pid]
	if own == nil {
		if rs.byPID == nil {
			rs.byPID = map[int64]map[uint64]*ring{}
		}
		own = map[uint64]*ring{}
		rs.byPID[pid] = own
	}
	rg := own[address]
	if rg == nil {
		rg = new(ring)
		own[address] = rg
	}
	return rg
}

// aliases hands out keys for kernels in flight. It reuses them, so that the tables of the later
// stages stay small, but only after a Done: until then a key still stands for its kernel.
type aliases struct {
	made     uint64
	released []format.Key
}

func (as *aliases) take() format.Key {
	last := len(as.released) - 1
	if last < 0 {
		as.made++
		return format.KeyIn(aliasSpace, as.made)
	}
	alias := as.released[last]
	as.released = as.released[:last]
	return alias
}

func (as *aliases) release(alias format.Key) { as.released = append(as.released, alias) }
