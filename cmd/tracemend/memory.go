package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/tracemend/tracemend/model"
)

// tuneCollector allows some bytes of garbage and a twentieth of the live data, unless the user
// has chosen. By default the collector would run all the time on a small heap, and
// let a large one double. While it finds next to no garbage, it waits for longer.
func tuneCollector(spare uint64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	var liveBefore, takenBefore uint64
	var retune func(struct{})
	watch := func() { runtime.AddCleanup(new([64]byte), retune, struct{}{}) } // it runs after the next collection
	retune = func(struct{}) {
		metrics.Read(heap)
		live, taken := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		// A collection costs by the data that holds pointers. Spans have none, but each of very many processes has.
		costly := max(heap[2].Value.Uint64(), usualPointers) - usualPointers
		percent := 5 + int(100*(spare+costly/2)/max(live, minHeap))
		if live > liveBefore+(taken-takenBefore)*7/8 {
			percent += patience
		}
		liveBefore, takenBefore = live, taken
		debug.SetGCPercent(percent)
		watch()
	}
	debug.SetGCPercent(int(100 * spare / minHeap))
	watch()
}

const (
	spareHeap      = 10 << 20
	batchSpareHeap = 64 << 20 // each small log leaves garbage
	minHeap        = 4 << 20  // the runtime takes any heap to be at least this large
	usualPointers  = 32 << 20 // bytes that hold pointers; a log of a few hundred processes has less
	patience       = 25       // percent of the live data
)

// freeParser collects what parsing a large trace held, so that writing it can reuse that memory.
func freeParser(t *model.Trace) {
	if t.Len() > 500_000 {
		runtime.GC()
	}
}
