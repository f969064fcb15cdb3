package main

import (
	"os"
	"runtime/debug"

	"github.com/tracemend/tracemend/model"
)

// tuneCollector allows garbage of about 16 MB and a tenth of the live data, unless
// the user has chosen. A trace holds no pointers, so collecting often is cheap,
// and keeps the peak near its size.
//
// The caller keeps the ballast alive. It is never touched, so it takes no memory, but
// it counts as live data, which keeps the collector from running all the time on a small heap.
func tuneCollector() (ballast []byte) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 160<<20)
		debug.SetGCPercent(10)
	}
	return ballast
}

// freeParser gives back the memory that parsing a large trace held, before writing it takes more.
func freeParser(t *model.Trace) {
	if t.Len() > 500_000 {
		debug.FreeOSMemory()
	}
}
