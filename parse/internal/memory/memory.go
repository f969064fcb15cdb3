// Package memory follows the allocations of one process. It takes allocations and
// releases, gives the counter of allocated device memory, and owns the live blocks,
// by which it can tell the direction of a copy.
package memory

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A Heap is the live allocations of a process.
type Heap struct {
	// SawStart says that the log saw the process start, so that it shows every block.
	SawStart bool
	// Mixed says that the blocks are those of several processes, so that their sum means nothing.
	Mixed bool

	canvas   *store.Canvas
	blocks   map[uint64]block // by address
	onDevice int64            // bytes
	tracks   store.Slots
}

type block struct {
	size     uint64
	made     clock.Mark
	onDevice bool
}

const (
	maxBlocks = 1 << 21 // past this many, all are forgotten
	maxSize   = 1 << 56 // a larger size is a misprint
	// maxRounding is how much larger a runtime may make a block than its call asked for.
	maxRounding = 4 << 20
	// maxSearch is the most blocks that are searched for an address inside one.
	maxSearch = 64
)

// NewHeap returns an empty heap.
func NewHeap(canvas *store.Canvas) *Heap { return &Heap{canvas: canvas} }

// Allocate records a block. It counts once although a message and its call may both report it.
func (h *Heap) Allocate(address, size uint64, onDevice bool, at *clock.At) {
	if address == 0 || size == 0 || size > maxSize {
		return
	}
	old, known := h.blocks[address]
	if known && old.size >= size && old.size-size < maxRounding {
		return
	}
	if known {
		h.release(address, old, at)
	}
	if h.blocks == nil || len(h.blocks) >= maxBlocks {
		h.blocks = map[uint64]block{}
	}
	b := block{size, at.Mark(), onDevice}
	h.blocks[address] = b
	h.record(address, b, false, at)
}

// Free releases a block that was allocated before the release began. A later one at the same address is another thread's.
func (h *Heap) Free(address uint64, began, at *clock.At) {
	b, known := h.blocks[address]
	if known && b.made.Precedes(began) {
		h.release(address, b, at)
	}
}

func (h *Heap) release(address uint64, b block, at *clock.At) {
	delete(h.blocks, address)
	h.record(address, b, true, at)
}

// record notes that a block was allocated or freed, and samples the counter of device memory if that has changed.
func (h *Heap) record(address uint64, b block, freed bool, at *clock.At) {
	h.canvas.AddAllocation(model.Allocation{Position: at.Position, Device: b.onDevice, Freed: freed, Address: address, Size: b.size})
	if !b.onDevice {
		return
	}
	if freed {
		h.onDevice -= int64(b.size)
	} else {
		h.onDevice += int64(b.size)
	}
	if h.Mixed { // a sum over several processes would mislead
		return
	}
	ticks := !at.Timed
	track := h.canvas.Track(h.tracks.For(ticks), model.Track{Kind: model.TrackBytes, Name: "allocated device memory"}, ticks)
	h.canvas.AddCounter(model.Counter{Track: track, Time: at.Drawn(), Value: h.onDevice})
}

// locate says whether an address is device memory, if the log can tell.
func (h *Heap) locate(address uint64, lost clock.Lost) (onDevice, known bool) {
	b, isStart := h.blocks[address]
	if isStart || address == 0 || len(h.blocks) > maxSearch {
		return b.onDevice, isStart
	}
	for start, b := range h.blocks {
		if address-start < b.size {
			onDevice, known = onDevice || b.onDevice, true
		}
	}
	sawEveryBlock := h.SawStart && lost == 0
	return onDevice, known || sawEveryBlock
}

// Direction tells a copy's direction from where its ends lie.
func (h *Heap) Direction(to, from uint64, lost clock.Lost) model.Direction {
	toDevice, knowsTo := h.locate(to, lost)
	fromDevice, knowsFrom := h.locate(from, lost)
	switch {
	case !knowsTo || !knowsFrom:
		return model.DirectionUnknown
	case toDevice && fromDevice:
		return model.DirectionDeviceToDevice
	case toDevice:
		return model.DirectionHostToDevice
	case fromDevice:
		return model.DirectionDeviceToHost
	}
	return model.DirectionUnknown
}
