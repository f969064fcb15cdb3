package lines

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

// openEnvelope reads a line of Docker's json-file or of the CRI log:
//
//	{"log":"MSG\n","stream":"stderr","time":"2016-10-20T18:39:20.57606444Z"}
//	2016-10-06T00:17:09.669794203Z stderr F MSG
func openEnvelope(s string) (e envelope, ok bool) {
	start := s[:min(len(s), 256)]
	if i := strings.Index(start, `{"log":`); i >= 0 {
		var docker struct{ Log, Stream string }
		if json.Unmarshal([]byte(s[i:]), &docker) != nil {
			return e, false
		}
		text, ended := strings.CutSuffix(docker.Log, "\n")
		if ended {
			text = strings.TrimRight(text, "\r")
		}
		return envelope{outer: s[:i], text: text, stream: docker.Stream, more: !ended}, true
	}
	if e, ok = openJournal(s); ok {
		return e, true
	}
	i := strings.Index(start, " std")
	end := i + len(" stderr F")
	if i < 19 || end > len(s) || end < len(s) && s[end] != ' ' {
		return e, false
	}
	stream, flag := s[i+1:i+7], s[i+7:end]
	if stream != "stdout" && stream != "stderr" || flag != " F" && flag != " P" {
		return e, false
	}
	stamp := lex.Back(s, i, func(c byte) bool { return lex.IsDigit(c) || strings.IndexByte("TZ+-:.", c) >= 0 })
	for stamp < i && field('T', s, stamp, ' ') != i {
		stamp++
	}
	return envelope{outer: s[:stamp], text: s[min(end+1, len(s)):], stream: stream, more: flag == " P"}, stamp < i
}

// A continuation is the start of a line whose wrapper says that more follows.
type continuation struct {
	writer *Writer
	stream string
	text   []byte
	number int64
}

// maxContinuations bounds the search for a writer's unfinished line.
const maxContinuations = 1024

// continued joins text to what came before it on a writer's stream. If more is
// to come it keeps the result and reports false.
func (j *judge) continued(w *Writer, stream, text string, more bool) (whole string, ok bool) {
	for i := range j.unfinished {
		c := &j.unfinished[i]
		if c.writer != w || c.stream != stream {
			continue
		}
		if c.text = append(c.text, text...); more && len(c.text) < MaxLine {
			return "", false
		}
		whole, j.number = string(c.text), c.number
		j.unfinished = append(j.unfinished[:i], j.unfinished[i+1:]...)
		return whole, true
	}
	if !more || len(j.unfinished) == maxContinuations {
		return text, true
	}
	j.unfinished = append(j.unfinished, continuation{w, strings.Clone(stream), []byte(text), j.number})
	return "", false
}

// flushContinued passes on the lines that the input ended in.
func (j *judge) flushContinued() {
	for _, c := range j.unfinished {
		l := j.newLine(0)
		l.Number, l.Writer, l.unended = c.number, c.writer, true
		j.unwrap(l, string(c.text), false, c.writer.Name)
	}
	j.unfinished = nil
}

// splitAtTag finds a launcher's tag inside a record, where one writer's buffer
// ended and another's began. It returns its index, or -1.
func (j *judge) splitAtTag(w *wrapper, l *Line) int {
	distinct := strings.IndexByte(w.pattern, '<') >= 0
	if distinct && !strings.Contains(l.raw, "<std") {
		return -1
	}
	for at := 1; at < len(l.raw); at++ {
		i := strings.IndexByte(l.raw[at:], '[')
		if i < 0 {
			break
		}
		at += i
		if at+1 == len(l.raw) || !distinct && !lex.IsDigit(l.raw[at+1]) {
			continue
		}
		rest, ok := w.peel(l.raw[at:], &tag{})
		if !ok {
			continue
		}
		// MPICH's "[0] " is too plain to trust in text such as "c[0] = 1".
		var before, after Line
		j.trial(&before, l.raw[:at])
		j.trial(&after, rest)
		if distinct || before.Verdict != None && !strings.HasPrefix(rest, "= ") || after.Verdict != None {
			return at
		}
		if j.trial(&after, l.raw); after.Verdict < Open || before.Verdict == Partial && strings.HasSuffix(l.raw[:at], " ") {
			if j.trial(&after, l.raw[:at]+rest); after.Verdict >= Open {
				return at
			}
		}
	}
	return -1
}
