//go:build !unix

package launch

import "os"

// OtherSignals are passed on to a program, beside those that ask it to end.
var OtherSignals []os.Signal

// reachedProgram reports whether the program has had a signal already. A console sends Ctrl-C to all of its programs.
func reachedProgram(sig os.Signal) bool { return sig == os.Interrupt }
