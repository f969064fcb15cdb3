package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/tracemend/tracemend/internal/display"
)

// Shares of a memory cap, in percent.
const (
	// collectedShare is what the collector tries to stay under.
	collectedShare = 80
	// refusedShare leaves room for the command's code, for the kernel, and for what is taken between two looks.
	refusedShare = 88
)

// A memoryCap is the limit that a container or a scheduler has put on the process. The
// system enforces it by killing the process without a word, so the command stops before that.
type memoryCap struct {
	bytes uint64
	// looks ticks whenever the memory in use should be looked at. It is nil if there is no cap.
	looks <-chan time.Time
}

func findMemoryCap() memoryCap {
	bytes, err := memlimit.FromCgroup()
	if err != nil {
		return memoryCap{}
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(bytes / 100 * collectedShare))
	}
	return memoryCap{bytes, time.Tick(5 * time.Millisecond)}
}

// isNear reports whether the process is about to reach the cap.
func (c memoryCap) isNear() bool {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	return memory[0].Value.Uint64()-memory[1].Value.Uint64() > c.bytes/100*refusedShare
}

func (c memoryCap) refusal() error {
	const advice = "ask for more, keep less with --from, --to or --exclude, or write several traces with --split"
	return failed(fmt.Errorf("this needs more memory than its cap of %s: %s", display.Bytes(int64(c.bytes)), advice))
}
