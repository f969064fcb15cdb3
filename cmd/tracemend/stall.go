package main

import (
	"context"
	"fmt"
	"time"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// A stallReporter names the calls that a silent program is in, each of them once.
type stallReporter struct {
	log      string
	reading  []parse.Option
	patience time.Duration
	named    map[model.Position]bool
}

func newStallReporter(log string, reading []parse.Option, patience time.Duration) *stallReporter {
	return &stallReporter{log: log, reading: reading, patience: patience, named: map[model.Position]bool{}}
}

// maxStalledCalls is how many calls one report names. The ranks of a job are mostly in the same one.
const maxStalledCalls = 3

func (s *stallReporter) report(ctx context.Context) {
	summary, err := parse.Summarize(ctx, []string{s.log}, s.reading...)
	if err != nil {
		return // the reading at the end reports it
	}
	var stalled []string
	for _, process := range summary.Processes {
		for _, call := range process.OpenCalls {
			if !s.named[call.Position] {
				s.named[call.Position] = true
				stalled = append(stalled, describeStall(process.Name, call))
			}
		}
	}
	if len(stalled) > maxStalledCalls {
		stalled = append(stalled[:maxStalledCalls], fmt.Sprintf("%d more calls are open", len(stalled)-maxStalledCalls))
	}
	for _, text := range stalled {
		say(fmt.Sprintf("tracemend: nothing logged for %v: %s", s.patience, text))
	}
}

func describeStall(process string, call model.OpenCall) string {
	text := fmt.Sprintf("%s is in %s (%s)", process, call.Name, call.Where())
	if len(call.Behind) > 0 {
		text += ", behind " + display.Name(call.Behind[0].Name, 80)
	}
	if call.BehindCount > 1 {
		text += fmt.Sprintf(" and %d more", call.BehindCount-1)
	}
	return text
}
