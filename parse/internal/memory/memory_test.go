package memory_test

import (
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/memory"
	"github.com/tracemend/tracemend/parse/internal/store"
)

func TestDirectionNeedsBothEnds(t *testing.T) {
	const onDevice, onHost, unseen = 0x1000, 0x9000, 0x5000
	heap := memory.NewHeap(store.New(0, 0).Canvas(0, 0))
	heap.Allocate(onDevice, 256, true, &clock.At{})
	heap.Allocate(onHost, 256, false, &clock.At{})
	check := func(to, from uint64, lost clock.Lost, want model.Direction) {
		t.Helper()
		if got := heap.Direction(to, from, lost); got != want {
			t.Errorf("a copy to %#x from %#x goes %v, want %v", to, from, got, want)
		}
	}
	check(onDevice+8, onHost, 0, model.DirectionHostToDevice)
	check(onHost, onDevice, 0, model.DirectionDeviceToHost)
	check(onDevice, unseen, 0, model.DirectionUnknown)

	heap.SawStart = true // so memory that was never allocated is the host's, unless lines are missing
	check(onDevice, unseen, 0, model.DirectionHostToDevice)
	check(onDevice, unseen, 1, model.DirectionUnknown)
}
