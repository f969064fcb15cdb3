package main

import "github.com/tracemend/tracemend/internal/loggen"

// trainingLog returns the console of a job on NCCL in which one rank runs out of memory.
func trainingLog(ranks int, buffered bool) func(*settings, float64) []byte {
	const bytesPerStep = 360 // of one rank
	return func(s *settings, megabytes float64) []byte {
		steps := max(int(megabytes*1e6)/bytesPerStep/ranks, 1)
		return loggen.Training{Ranks: ranks, Steps: steps, Mishap: loggen.OutOfMemory, Rank: 5, Buffered: buffered, Seed: s.seed}.Console()
	}
}

func trainingJobs() []job {
	return []job{
		{name: "nccl, 8 ranks", input: trainingLog(8, false), args: toPerfetto},
		{name: "nccl, 8 ranks in blocks", input: trainingLog(8, true), args: toPerfetto},
		{name: "console", input: consoleLog, args: toPerfetto},
		{name: "nccl, 1,024 ranks", input: trainingLog(1024, false), args: toPerfetto},
		{name: "nccl, 1,024 ranks, summary", input: trainingLog(1024, false), args: "summary IN"},
	}
}
