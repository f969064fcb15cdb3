package launch

import (
	"bytes"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/tracemend/tracemend/parse/capture"
)

const (
	// promptDelay is how long a line with no end waits for its rest. It is too short to notice.
	promptDelay = 20 * time.Millisecond
	// lastWords is how long a stream is waited for, in all, after the program has ended.
	// A process that it left behind may keep the stream open for ever.
	lastWords = time.Second
)

// A stream is one way from the program to the console.
type stream struct {
	inlet, outlet *os.File
	console       *os.File
	programEnded  chan struct{}
}

// openStreams returns the streams for standard output and error. If those go to the same place, one serves both, which keeps their order.
func openStreams(stdout, stderr *os.File) ([]*stream, error) {
	consoles := []*os.File{stdout, stderr}
	outInfo, outErr := stdout.Stat()
	errInfo, errErr := stderr.Stat()
	if outErr == nil && errErr == nil && os.SameFile(outInfo, errInfo) {
		consoles = consoles[:1]
	}
	var streams []*stream
	for _, console := range consoles {
		s, err := openStream(console)
		if err != nil {
			return nil, err
		}
		streams = append(streams, s)
	}
	return streams, nil
}

// openStream returns a stream to a console. For a terminal it is a terminal too, where the
// system has such, since a program that writes to a pipe holds its output back and draws no progress.
func openStream(console *os.File) (s *stream, err error) {
	s = &stream{console: console, programEnded: make(chan struct{})}
	if term.IsTerminal(int(console.Fd())) {
		s.outlet, s.inlet, err = pty.Open()
		if err == nil {
			_ = pty.InheritSize(console, s.inlet) // it works without a size
			_, err = term.MakeRaw(int(s.inlet.Fd()))
			return s, err
		}
	}
	s.outlet, s.inlet, err = os.Pipe()
	return s, err
}

// copy moves what the program writes to the log and, without its records, to the console.
// Errors of the console are passed over, so that the log is still complete.
func (s *stream) copy(log *sharedLog, records *atomic.Int64) {
	_ = s.inlet.Close() // the program has its own copy
	pieces, stop := make(chan []byte), make(chan struct{})
	defer close(stop)
	go s.read(pieces, stop)

	filter := capture.NewFilter(s.console)
	defer filter.Close() //nolint:errcheck // see above
	take := func(piece []byte) {
		log.add(piece)
		before := filter.Held()
		_, _ = filter.Write(piece)
		records.Add(filter.Held() - before)
	}
	var flush <-chan time.Time
	for {
		select {
		case piece, open := <-pieces:
			if !open {
				return
			}
			take(piece)
			startsNewLine := bytes.IndexByte(piece, '\n') >= 0
			if flush == nil || startsNewLine {
				flush = time.After(promptDelay)
			}
		case <-flush:
			flush = nil
			_ = filter.Flush()
		case <-s.programEnded:
			drain(pieces, take)
			return
		}
	}
}

// drain takes the pieces that come after the program has ended.
func drain(pieces <-chan []byte, take func([]byte)) {
	const maxPieces = 256 // far more than a pipe holds
	timeLeft := lastWords
	for range maxPieces {
		began := time.Now()
		select {
		case piece, open := <-pieces:
			if !open {
				return
			}
			timeLeft -= time.Since(began)
			take(piece)
		case <-time.After(timeLeft):
			return
		}
	}
}

// read sends what comes out of the stream, until that ends or stop is closed.
func (s *stream) read(pieces chan<- []byte, stop <-chan struct{}) {
	defer close(pieces)
	defer s.outlet.Close() //nolint:errcheck // it was only read
	buffer := make([]byte, 64<<10)
	for {
		n, err := s.outlet.Read(buffer)
		select {
		case pieces <- slices.Clone(buffer[:n]):
		case <-stop:
			return
		}
		if err != nil { // a terminal ends with an error of its own
			return
		}
	}
}
