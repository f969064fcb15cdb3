//go:build unix

package launch

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// OtherSignals are passed on to a program, beside those that ask it to end. A scheduler sends them to ask for a checkpoint.
var OtherSignals = []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGQUIT}

// reachedProgram reports whether the program has had a signal already. A terminal sends Ctrl-C to all of its foreground.
func reachedProgram(sig os.Signal) bool {
	if sig != os.Interrupt {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // it was only asked
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}
