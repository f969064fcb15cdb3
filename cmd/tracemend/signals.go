package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tracemend/tracemend/internal/launch"
)

const (
	echoTime = launch.EchoTime
	// cleanupTime lets an aborted command remove its temporary files. It may be
	// blocked in a write, so it is not waited for any longer.
	cleanupTime = 500 * time.Millisecond
)

// A supervisor runs a command and decides what a signal does to it. Any signal aborts it,
// except the first SIGINT or SIGTERM while it holds what a pipe gave: that cannot be
// read again, so the signal only ends the input. While it runs a program, signals are that program's.
// It also aborts a command that is about to reach its memory cap.
type supervisor struct {
	holdsPipe atomic.Bool
	endPipes  chan struct{} // closed by the signal that ends the input
	program   atomic.Pointer[chan os.Signal]
}

func newSupervisor() *supervisor { return &supervisor{endPipes: make(chan struct{})} }

// run returns the exit status of a command, unless a signal ends the process.
func (s *supervisor) run(command func(context.Context) error) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals, memory := listen(), findMemoryCap()
	done := make(chan error, 1)
	go func() { done <- command(ctx) }()
	abort := func() {
		cancel()
		select {
		case <-done:
		case <-time.After(cleanupTime):
		}
	}

	var endedInput os.Signal
	for {
		select {
		case err := <-done:
			status := report(err)
			switch {
			case endedInput != nil:
				return dieOf(endedInput)
			case len(signals) > 0:
				return dieOf(<-signals)
			}
			return status
		case sig := <-signals:
			endsInput := s.holdsPipe.Load() && sig != syscall.SIGHUP && endedInput == nil
			switch {
			case s.passOn(sig):
			case endsInput:
				endedInput = sig
				s.endInput(signals)
			default:
				abort()
				return dieOf(sig)
			}
		case <-memory.looks:
			runsProgram := s.program.Load() != nil // which would lose its console
			if !runsProgram && memory.isNear() {
				status := report(memory.refusal())
				abort()
				return status
			}
		}
	}
}

// forward makes the signals that would abort the command, and others, come out of a channel until stop is called.
func (s *supervisor) forward(others []os.Signal) (_ <-chan os.Signal, stop func()) {
	const room = 8 // for signals that come at once
	signals := make(chan os.Signal, room)
	notify(signals, others...)
	s.program.Store(&signals)
	return signals, func() {
		time.Sleep(echoTime) // the Ctrl-C that ended the program may still be on its way here
		s.program.Store(nil)
	}
}

// passOn gives a signal to the program that is being run, and reports whether there is one.
func (s *supervisor) passOn(sig os.Signal) bool {
	program := s.program.Load()
	if program == nil {
		return false
	}
	select {
	case *program <- sig:
	default:
	}
	return true
}

// endInput ends the pipes, and passes over the echoes of the signal that asked for it.
func (s *supervisor) endInput(signals <-chan os.Signal) {
	close(s.endPipes)
	// Elsewhere stderr may be a pipe whose reader the same Ctrl-C has ended, and a write would end us too.
	if isTerminal(os.Stderr) {
		say("")
		say("finishing with what has been read; Ctrl-C again gives up")
	}
	time.Sleep(echoTime)
	for range len(signals) {
		<-signals
	}
}

// watchInputs notes whether any of the logs is a pipe. That holds until the output is
// written, and not only until the pipe closes, since Ctrl-C also ends the program that fills it.
func (s *supervisor) watchInputs(logs []string) {
	s.holdsPipe.Store(slices.ContainsFunc(logs, isPipe))
}

// outputDone lets the next signal abort the command.
func (s *supervisor) outputDone() {
	if s.holdsPipe.Load() {
		time.Sleep(echoTime) // the Ctrl-C that closed the pipe may still be on its way here
		s.holdsPipe.Store(false)
	}
}

// isPipe reports whether a log can be read only once: a pipe, a socket or a terminal.
func isPipe(log string) bool {
	info, err := os.Stat(log)
	if log == "-" {
		info, err = os.Stdin.Stat()
	}
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func listen() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	return signals
}

func notify(to chan<- os.Signal, signals ...os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(to, sig)
		}
	}
}

// dieOf ends the process by the signal itself, which is how a shell learns to stop its loop too.
func dieOf(sig os.Signal) int {
	signal.Reset(sig)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(time.Second)
	}
	return 130
}
