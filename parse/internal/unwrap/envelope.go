package unwrap

import (
	"strings"

	"github.com/goccy/go-json"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// An envelope is a container runtime's or a journal's record of one line, or of part of one.
type envelope struct {
	outer  string // what stands before it
	text   string
	stream string
	writer tag  // what it says of who wrote the text
	more   bool // the line goes on in the next envelope of this stream
}

var dockerKey = lex.NewWord(`{"log":`)

// openEnvelope reads s if it is an envelope of any kind.
func openEnvelope(s string) (envelope, bool) {
	start := s[:min(len(s), maxField)] // only wrappers can stand before an envelope
	if at := dockerKey.Index(start); at >= 0 {
		return openDocker(s, at)
	}
	if e, ok := openJournal(s); ok {
		return e, true
	}
	if !lex.HasByte(start, 'T') { // the CRI's time has one
		return envelope{}, false
	}
	if at := strings.Index(start, " std"); at >= timeLength {
		return openCRI(s, at)
	}
	return envelope{}, false
}

// openDocker reads the line of Docker's json-file that starts at s[at]:
//
//	{"log":"MSG\n","stream":"stderr","time":"2016-10-20T18:39:20.57606444Z"}
func openDocker(s string, at int) (envelope, bool) {
	var docker struct{ Log, Stream string }
	if json.Unmarshal([]byte(s[at:]), &docker) != nil {
		return envelope{}, false
	}
	text, ended := strings.CutSuffix(docker.Log, "\n")
	if ended {
		text = strings.TrimRight(text, "\r")
	}
	return envelope{outer: s[:at], text: text, stream: docker.Stream, more: !ended}, true
}

// openCRI reads the line of the CRI log whose time ends at s[at]. F is for a full line, and P for a part.
//
//	2016-10-06T00:17:09.669794203Z stderr F MSG
func openCRI(s string, at int) (envelope, bool) {
	stream, rest, _ := strings.Cut(s[at+1:], " ")
	flag, text, _ := strings.Cut(rest, " ")
	isStream := stream == "stdout" || stream == "stderr"
	isFlag := flag == "F" || flag == "P"
	if !isStream || !isFlag {
		return envelope{}, false
	}
	start := lex.Back(s, at, func(c byte) bool { return lex.IsDigit(c) || strings.IndexByte("TZ+-:.", c) >= 0 })
	for start < at && timeEnd(s, start) != at {
		start++
	}
	return envelope{outer: s[:start], text: text, stream: stream, more: flag == "P"}, start < at
}
