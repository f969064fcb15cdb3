package device

import (
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A queue is a stream, a queue or a command list.
type queue struct {
	identity
	placed  bool // its GPU is from the call that made it
	inOrder bool
	joins   bool // it and the default queue wait for each other
	active  bool // it is in the list of those that may have work pending
	joined  bool // and in the list of those among them that join

	works  []workRef // in the order submitted; those before head are proved, and others may be
	head   int
	waits  []queueWait
	proved uint64 // all the work up to here has finished
	last   target // the last kernel or copy, until a wait points at it

	lastKernel, lastCopy workRef
	tracks               [rowCount]store.Slots
}

// An identity says which queue one is.
type identity struct {
	name      string // of its tracks
	stream    string // as the argument of that name
	gpu       int    // or unknownGPU
	isDefault bool
}

// A queueWait makes the work after a point of a queue depend on other work.
type queueWait struct {
	after uint64
	on    target
}

// add appends work, and drops what is proved whenever the list is about to grow.
func (q *queue) add(w workRef) {
	const worthTidying = 16
	if len(q.works) == cap(q.works) && len(q.works) >= worthTidying {
		pending := slices.DeleteFunc(q.works[q.head:], func(ref workRef) bool { return ref.pending() == nil })
		q.works, q.head = slices.Grow(append(q.works[:0], pending...), len(pending)), 0
	}
	q.works = append(q.works, w)
}

func (q *queue) isIdle() bool { return q.head == len(q.works) && len(q.waits) == 0 }

// lastOnRow returns the place of the last kernel, or of the last copy.
func (q *queue) lastOnRow(category model.Category) *workRef {
	if category == model.CategoryCopy {
		return &q.lastCopy
	}
	return &q.lastKernel
}

// A row is one of the tracks of a queue.
type row int

const (
	rowKernels row = iota
	rowCopies
	rowBarriers
	rowMeasured
	rowDurations
	rowCount
)

var rowSuffixes = [rowCount]string{
	rowKernels:   " kernels" + label.NotMeasured,
	rowCopies:    " copies" + label.NotMeasured,
	rowBarriers:  " barriers" + label.NotMeasured,
	rowDurations: label.NotPlaced,
}

// unmeasuredRow returns the row for work of a category that the log does not time.
func unmeasuredRow(category model.Category) row {
	switch category {
	case model.CategoryKernel:
		return rowKernels
	case model.CategoryCopy:
		return rowCopies
	default:
		return rowBarriers
	}
}

func (q *queue) track(canvas *store.Canvas, r row, ticks bool) model.TrackID {
	slot := q.tracks[r].For(ticks)
	if slot.Made {
		return slot.ID
	}
	return canvas.Track(slot, model.Track{Kind: model.TrackQueue, Name: q.name + rowSuffixes[r], GPU: label.GPU("", int64(q.gpu))}, ticks)
}
