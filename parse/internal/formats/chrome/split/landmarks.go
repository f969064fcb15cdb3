package split

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

const (
	spaces    = " \t\r\n"
	eventsKey = "traceEvents"
)

// isDocumentKey reports whether a name is one that writers give to a member of a trace, and never to one of an event.
func isDocumentKey(name string) bool {
	switch name {
	case eventsKey, "schemaVersion", "deviceProperties", "distributedInfo", "baseTimeNanoseconds", "displayTimeUnit",
		"traceName", "otherData", "systemTraceEvents", "stackFrames", "viztracer_metadata":
		return true
	}
	return false
}

// isEventKey reports whether a name is that of a member which nearly every event has.
func isEventKey(name string) bool {
	switch name {
	case "ph", "cat", "name", "pid", "tid", "ts", "dur", "args":
		return true
	}
	return false
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func pastSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// cutKey returns the name in `"name": ` at the start of text, and where its value starts. That is 0 if there is none.
func cutKey(text string) (name string, value int) {
	const maxKey = 1 << 10
	if !strings.HasPrefix(text, `"`) {
		return "", 0
	}
	end := 1 + strings.IndexByte(text[1:min(len(text), maxKey)], '"')
	colon := pastSpace(text, end+1)
	if end == 0 || !lex.At(text, colon, ":") {
		return "", 0
	}
	return text[1:end], pastSpace(text, colon+1)
}

// firstKey returns the first name in the object that text starts with, or "".
func firstKey(text string) string {
	if !strings.HasPrefix(text, "{") {
		return ""
	}
	name, _ := cutKey(text[pastSpace(text, 1):])
	return name
}

func startsDocument(text string) bool { return isDocumentKey(firstKey(text)) }

// StartsEvent reports whether text starts as an event does.
func StartsEvent(text string) bool { return isEventKey(firstKey(text)) }

// Preamble returns the length of the fence of Markdown, or the comment, that a pasted trace may start with.
func Preamble(text string) int {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "//") {
		return 0
	}
	return strings.IndexByte(text, '\n') + 1
}

// HasDocumentKey reports whether text names a member that only a trace has.
func HasDocumentKey(text string) bool {
	for i := range len(text) {
		name, _ := cutKey(text[i:])
		if isDocumentKey(name) {
			return true
		}
	}
	return false
}

// endsMember reports whether rest can follow the value of a member.
func endsMember(rest string) bool {
	rest = rest[pastSpace(rest, 0):]
	return rest == "" || strings.IndexByte(`,}"`, rest[0]) >= 0
}

// closesDocument reports whether text ends as a whole trace does, with "]" or "]}".
func closesDocument(text string) bool {
	text = strings.TrimRight(text, spaces)
	last, isObject := strings.CutSuffix(text, "}")
	last, isList := strings.CutSuffix(strings.TrimRight(last, spaces), "]")
	onOwnLine := strings.HasSuffix(strings.TrimRight(last, " \t"), "\n")
	return isList && (onOwnLine || isObject && strings.HasSuffix(last, "}"))
}

// A landmark is a place at which reading can go on after damage.
type landmark uint8

const (
	nothing landmark = iota
	anEvent
	aMember
	aDocument
)

// resumption returns the first landmark after the start of the window. If there
// is none, it returns how much of the window is sure to hold none.
func (w *window) resumption() (at int, found landmark) {
	end := len(w.text)
	if !w.ended {
		end -= keyRoom
	}
	for at = 1; at < end; at++ {
		found = w.landmarkAt(at)
		if found != nothing {
			return at, found
		}
	}
	return end, nothing
}

func (w *window) landmarkAt(i int) landmark {
	text := w.text[i:]
	switch text[0] {
	case '"':
		name, _ := cutKey(text)
		if isDocumentKey(name) {
			return aMember
		}
	case '{':
		name := firstKey(text)
		if isDocumentKey(name) {
			return aDocument
		}
		if name == "ph" || isEventKey(name) && w.holdsEventAt(i) {
			return anEvent
		}
	}
	return nothing
}

// holdsEventAt tells an event from an object in a name or among arguments, which may start with the same key.
func (w *window) holdsEventAt(i int) bool {
	before := strings.TrimRight(w.text[:i], spaces)
	isValue := strings.HasSuffix(before, ":") || strings.HasSuffix(before, `"`) && len(before) == i
	if isValue {
		return false
	}
	// It may be broken too, so only its braces can say how far it reaches.
	text, depth := lex.Clip(w.text[i:], keyRoom), 0
	for at := range len(text) {
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 || lex.At(text, at, `"ph"`) {
			return depth > 0
		}
	}
	return true
}
