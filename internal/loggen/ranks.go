package loggen

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// A Mishap is what happens to one rank of a job.
type Mishap string

// The mishaps.
const (
	NoMishap     Mishap = "healthy"
	OutOfMemory  Mishap = "out of memory"
	Killed       Mishap = "killed"
	Stalls       Mishap = "stalls"          // before the all-reduce of all ranks
	StallsInPart Mishap = "stalls in part"  // before the all-gather of its part, for which the others then wait
	OtherSize    Mishap = "other size"      // in the all-gather of its part
	OtherCall    Mishap = "other operation" // in place of the all-reduce
	NeverStarts  Mishap = "never starts"
	Straggles    Mishap = "straggles" // the lines have times
)

// A Training is a data-parallel job on NCCL and PyTorch, with eight ranks to a host. Its communicator is split into parts
// of four ranks. Each step has an all-gather in each part, whose size depends on the part, and an all-reduce of all ranks.
type Training struct {
	Ranks, Steps int
	// Mishap happens to Rank in the last step.
	Mishap Mishap
	Rank   int
	// Buffered has NCCL's lines leave in blocks of 4096 bytes, which tear each other.
	Buffered bool
	Seed     uint64
}

const (
	ranksOfPart = 4
	ranksOfHost = 8
)

// HostOf returns the host of a rank, and PIDOf its pid. Each host has the same pids, as containers do.
func (Training) HostOf(rank int) string { return fmt.Sprintf("node%d", 1+rank/ranksOfHost) }

// PIDOf is described with HostOf.
func (Training) PIDOf(rank int) int { return 4000 + rank%ranksOfHost }

// Console returns what all ranks print to one stream.
func (j Training) Console() []byte {
	random := rand.New(rand.NewPCG(j.Seed, 1))
	logs := make([]string, j.Ranks)
	for rank := range logs {
		logs[rank] = j.DebugFile(rank)
	}
	var text []byte
	for left := true; left; {
		left = false
		for _, rank := range random.Perm(j.Ranks) {
			size := strings.IndexByte(logs[rank], '\n') + 1
			if j.Buffered {
				size = min(4096, len(logs[rank]))
			}
			text, logs[rank] = append(text, logs[rank][:size]...), logs[rank][size:]
			left = left || logs[rank] != ""
		}
	}
	return append(text, j.Stderr()...)
}

// A rankLog is the lines of NCCL in one process.
type rankLog struct {
	strings.Builder
	job     Training
	rank    int
	elapsed time.Duration
}

func (l *rankLog) info(format string, values ...any) {
	if l.job.Mishap == Straggles {
		at := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC).Add(l.elapsed + time.Duration(l.rank)*time.Microsecond)
		l.WriteString(at.Format("[2006-01-02 15:04:05.000000] "))
	}
	pid := l.job.PIDOf(l.rank)
	fmt.Fprintf(&l.Builder, "%s:%d:%d [%d] NCCL INFO %s\n", l.job.HostOf(l.rank), pid, pid, l.rank%ranksOfHost, fmt.Sprintf(format, values...))
}

func (l *rankLog) call(name string, number, count int, communicator string, size int) {
	l.info("%s: opCount %x sendbuff 0x7f%02x00200000 recvbuff 0x7f%02x00400000 count %d datatype 7 op 0 root 0 comm %s [nranks=%d] stream 0x55d3a0c0",
		name, number, l.rank%256, l.rank%256, count, communicator, size)
}

// DebugFile returns NCCL's lines of one rank.
func (j Training) DebugFile(rank int) string {
	const world, part = "0x55d0a000", "0x55d0b000" // the same pointers in each process
	l, isOdd := &rankLog{job: j, rank: rank}, rank == j.Rank
	if isOdd && j.Mishap == NeverStarts {
		return ""
	}
	device := fmt.Sprintf("cudaDev %d nvmlDev %[1]d busId %[1]d8000", rank%ranksOfHost)
	setUp := fmt.Sprintf("ncclCommInitRank comm %s rank %d nranks %d %s commId 0x9419ffc51c422e05", world, rank, j.Ranks, device)
	split := fmt.Sprintf("ncclCommSplit comm %s rank %d nranks %d %s parent %s splitCount 1 color %d key %[2]d",
		part, rank%ranksOfPart, ranksOfPart, device, world, rank/ranksOfPart)
	l.info("NCCL version 2.26.2+cuda12.2")
	l.info("%s - Init START", setUp)
	if j.Mishap == NeverStarts {
		return l.String()
	}
	l.info("%s - Init COMPLETE", setUp)
	l.info("%s- Init START", split)
	l.info("%s - Init COMPLETE", split)
	for step := range j.Steps {
		mishap := NoMishap
		if step == j.Steps-1 {
			mishap = j.Mishap
		}
		if !l.step(step, mishap, world, part) {
			return l.String()
		}
	}
	if j.Mishap == NoMishap || j.Mishap == Straggles {
		l.info("comm %s rank %d nranks %d cudaDev %d busId %[4]d8000 - Destroy COMPLETE", world, rank, j.Ranks, rank%ranksOfHost)
	}
	return l.String()
}

// step logs the calls of a step, and reports whether the rank gets through it.
func (l *rankLog) step(step int, mishap Mishap, world, part string) bool {
	isOdd := l.rank == l.job.Rank
	l.elapsed = time.Duration(step) * 100 * time.Millisecond
	count, name := 1024*(1+l.rank/ranksOfPart), "AllReduce"
	switch {
	case isOdd && mishap == StallsInPart:
		return false
	case isOdd && mishap == OtherSize:
		count++
	case isOdd && mishap == OtherCall:
		name = "Broadcast"
	}
	l.call("AllGather", step, count, part, ranksOfPart)
	endsHere := isOdd && (mishap == Stalls || mishap == OutOfMemory || mishap == Killed)
	if endsHere || l.job.waitsInPart(l.rank) && mishap != NoMishap {
		return false
	}
	l.elapsed += 10 * time.Millisecond
	if isOdd && l.job.Mishap == Straggles {
		l.elapsed += 60 * time.Millisecond
	}
	l.call(name, step, 1<<20+step, world, l.job.Ranks)
	return true
}

func (j Training) waitsInPart(rank int) bool {
	return (j.Mishap == StallsInPart || j.Mishap == OtherSize) && rank/ranksOfPart == j.Rank/ranksOfPart
}

// Stderr returns what Python, the watchdog and torchrun print when the job fails.
func (j Training) Stderr() string {
	var text strings.Builder
	switch j.Mishap {
	case NoMishap, Straggles, NeverStarts:
		return ""
	case OutOfMemory:
		fmt.Fprintf(&text, "[rank%d]: Traceback (most recent call last):\n[rank%[1]d]:   File \"train.py\", line 88, in step\n", j.Rank)
		fmt.Fprintf(&text, "[rank%d]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 GiB.\n", j.Rank)
	}
	for rank := range j.Ranks {
		text.WriteString(j.watchdog(rank))
	}
	// As in a real hang, torchrun's root cause is a rank that waited.
	blamed, code := (j.Rank+1)%j.Ranks, -6
	if j.Mishap == Killed {
		blamed, code = j.Rank, -9
	}
	fmt.Fprintf(&text, "Root Cause (first observed failure):\n[0]:\n  host      : %s\n  rank      : %d (local_rank: %d)\n  exitcode  : %d (pid: %d)\n",
		j.HostOf(blamed), blamed, blamed%ranksOfHost, code, j.PIDOf(blamed))
	return text.String()
}

func (j Training) watchdog(rank int) string {
	prefix := fmt.Sprintf("[rank%d]:[E301 12:10:00.131931664 ProcessGroupNCCL.cpp:632] ", rank)
	group, groupRank, operation := "PG ID 0 PG GUID 0(default_pg)", rank, "ALLREDUCE"
	isOdd := rank == j.Rank
	switch {
	case isOdd && (j.Mishap == OutOfMemory || j.Mishap == Killed):
		return ""
	case isOdd && (j.Mishap == Stalls || j.Mishap == StallsInPart):
		return prefix + fmt.Sprintf("[%s Rank %d] Received a dump signal due to a collective timeout from  rank %d and we will try our best "+
			"to dump the debug info. Last enqueued NCCL work: %d, last completed NCCL work: %[4]d.\n", group, rank, (rank+1)%j.Ranks, j.Steps-1)
	case j.waitsInPart(rank):
		group, groupRank, operation = fmt.Sprintf("PG ID 1 PG GUID %d", 1+rank/ranksOfPart), rank%ranksOfPart, "ALLGATHER"
	case isOdd && j.Mishap == OtherCall:
		operation = "BROADCAST"
	}
	return prefix + fmt.Sprintf("[Rank %d] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=%d, OpType=%s, NumelIn=1024, NumelOut=1024, "+
		"Timeout(ms)=600000) ran for 600009 milliseconds before timing out.\n", groupRank, j.Steps, operation) +
		prefix + fmt.Sprintf("[%s Rank %d]  failure detected by watchdog at work sequence id: %d PG status: last enqueued work: %[3]d, "+
		"last completed work: %d\n", group, groupRank, j.Steps, j.Steps-1)
}
