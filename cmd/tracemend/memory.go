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
// let a large one double. A trace holds no pointers, so collecting it often is cheap.
func tuneCollector(spare uint64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var retune func(struct{})
	watch := func() { runtime.AddCleanup(new([64]byte), retune, struct{}{}) } // it runs after the next collection
	retune = func(struct{}) {
		metrics.Read(live)
		debug.SetGCPercent(5 + int(100*spare/max(live[0].Value.Uint64(), minHeap)))
		watch()
	}
	debug.SetGCPercent(int(100 * spare / minHeap))
	watch()
}

const (
	spareHeap      = 10 << 20
	batchSpareHeap = 64 << 20 // each small log leaves garbage
	minHeap        = 4 << 20  // the runtime takes any heap to be at least this large
)

// freeParser gives back the memory that parsing a large trace held, before writing it takes more.
func freeParser(t *model.Trace) {
	if t.Len() > 500_000 {
		debug.FreeOSMemory()
	}
}
