package timeline

import (
	"fmt"

	"github.com/tracemend/tracemend/model"
)

// memory is the live allocations of a process.
type memory struct {
	blocks    map[uint64]block
	homes     map[uint64]home // by address
	sawStart  bool            // so no block is unknown
	allocated int64           // device bytes
	counter   [2]trackID
	free      map[uint64]*trackID // by device
}

type block struct {
	size   uint64
	line   int64
	device bool
}

// Allocated takes a message that reports an allocation.
func (t *Timeline) Allocated(r *Record, address, size uint64, onDevice bool) {
	p, th := t.begin(&r.Source)
	t.message(p, th, r)
	t.allocate(p, address, size, onDevice)
}

// Freed takes a message that reports a release.
func (t *Timeline) Freed(r *Record, address uint64) {
	p, th := t.begin(&r.Source)
	t.message(p, th, r)
	t.free(p, address, r.Line)
}

// FreeMemory takes a message that says how many bytes a device has left.
func (t *Timeline) FreeMemory(r *Record, device uint64, bytes int64) {
	p, th := t.begin(&r.Source)
	t.message(p, th, r)
	name := "free device memory"
	if p.memory.free[device] == nil {
		if p.memory.free == nil {
			p.memory.free = map[uint64]*trackID{}
		} else {
			name = fmt.Sprintf("device %#x: %s", device, name)
		}
		p.memory.free[device] = new(trackID)
	}
	t.b.AddCounter(model.Counter{Track: t.processTrack(p, p.memory.free[device], model.TrackBytes, name, false), Time: r.Time, Value: bytes})
}

// allocate records a block once, although a message and its call may both report it.
func (t *Timeline) allocate(p *process, address, size uint64, onDevice bool) {
	old, known := p.blocks[address]
	if address == 0 || size == 0 || size > 1<<56 || known && old.size >= size && old.size-size < 4<<20 {
		return
	}
	if known {
		t.free(p, address, old.line+1)
	}
	if p.blocks == nil || len(p.blocks) >= 4*maxHandles {
		p.blocks = map[uint64]block{}
	}
	b := block{size, t.line, onDevice}
	p.blocks[address] = b
	t.account(p, address, b, false)
}

// free releases a block that was allocated before the given line. A later one
// at the same address belongs to another thread.
func (t *Timeline) free(p *process, address uint64, line int64) {
	if b, known := p.blocks[address]; known && b.line < line {
		delete(p.blocks, address)
		t.account(p, address, b, true)
	}
}

func (t *Timeline) account(p *process, address uint64, b block, freed bool) {
	t.b.AddAllocation(model.Allocation{
		Position: model.Position{File: t.file, Line: t.line},
		Process:  p.info.ID, Device: b.device, Freed: freed, Address: address, Size: b.size,
	})
	if !b.device {
		return
	}
	p.allocated += int64(b.size) * int64(1-2*index(freed))
	ticks := !t.now.timed
	track := t.processTrack(p, &p.counter[index(ticks)], model.TrackBytes, "allocated device memory", ticks)
	t.b.AddCounter(model.Counter{Track: track, Time: t.now.on(ticks), Value: p.allocated})
}

func (p *process) isDevice(address uint64) bool {
	onDevice, _ := p.locate(address)
	return onDevice
}

// maxSearch is the most blocks that are searched for an address.
const maxSearch = 64

// locate says whether an address is device memory, if the log can tell.
func (p *process) locate(address uint64) (onDevice, known bool) {
	if b, ok := p.blocks[address]; ok || address == 0 || len(p.blocks) > maxSearch {
		return b.device, ok
	}
	for start, b := range p.blocks {
		if address-start < b.size {
			onDevice, known = onDevice || b.device, true
		}
	}
	return onDevice, known || p.sawStart && p.w.lost == 0
}

// direction tells a copy's direction from where its ends lie.
func (p *process) direction(to, from uint64) model.Direction {
	dst, knowsDst := p.locate(to)
	src, knowsSrc := p.locate(from)
	switch {
	case !knowsDst || !knowsSrc || !dst && !src:
		return model.DirectionUnknown
	case !src:
		return model.DirectionHostToDevice
	case !dst:
		return model.DirectionDeviceToHost
	}
	return model.DirectionDeviceToDevice
}
