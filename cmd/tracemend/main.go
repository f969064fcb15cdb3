// Tracemend turns GPU runtime logs into Perfetto or Chrome traces, and says
// what went wrong in them. Run "tracemend --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/internal/limitflag"
)

// The exit statuses.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitDamaged = 3
)

// An exitError ends the command with a status other than exitUsage.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	signals, done := make(chan os.Signal, 1), make(chan error, 1)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	go func() { done <- execute(ctx) }()
	select {
	case err := <-done:
		return report(err)
	case sig := <-signals:
		stop()
		select { // give temporary files a moment to go; a read from a pipe may never return
		case <-done:
		case <-time.After(500 * time.Millisecond):
		}
		return dieOf(sig)
	}
}

func report(err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "tracemend:", display.Safe(limitflag.Message(err)))
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	return exitUsage
}

// dieOf ends the process by the signal itself, which is how a shell learns to stop its loop too.
func dieOf(sig os.Signal) int {
	signal.Reset(sig)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(time.Second)
	}
	return 130
}
