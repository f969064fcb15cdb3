package split

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json/jsontext"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A mender writes valid JSON for text whose writer has not escaped or checked what it was
// given. It supplies no bracket and no closing quote, so a value that is cut is never taken for whole.
type mender struct {
	text  string
	at    int
	out   []byte
	depth int
	// isEvent says that the outermost object is an event, and seen lists the keys that it has had.
	isEvent bool
	seen    []string
}

// maxDepth is far more than the nesting of any argument.
const maxDepth = 64

// mendEvent returns the event at the start of text as valid JSON, and its size in text. That is 0 if it cannot be mended.
func mendEvent(text string) (mended string, size int) {
	return (&mender{text: text, isEvent: true}).mend()
}

// mendValue is mendEvent for the value of a member.
func mendValue(text string) (mended string, size int) {
	return (&mender{text: text}).mend()
}

func (m *mender) mend() (mended string, size int) {
	// A run of NULs is a hole in the file. What lies beyond it is part of another event.
	m.text, _, _ = strings.Cut(m.text, "\x00\x00\x00\x00")
	if !m.value('}') || !jsontext.Value(m.out).IsValid(allowRepeats...) {
		return "", 0
	}
	return string(m.out), m.at
}

// peek skips space, and reports the byte after it if there is one.
func (m *mender) peek() (c byte, ok bool) {
	m.at = pastSpace(m.text, m.at)
	if m.at == len(m.text) {
		return 0, false
	}
	return m.text[m.at], true
}

// value mends a value inside the brackets that end with closer.
func (m *mender) value(closer byte) bool {
	c, ok := m.peek()
	switch {
	case !ok:
		return false
	case c == '{':
		return m.container('}')
	case c == '[':
		return m.container(']')
	case c == '"':
		return m.quoted(closer)
	}
	return m.bare(closer)
}

// container mends an object or an array, in which commas may be missing or stray.
func (m *mender) container(closer byte) bool {
	m.out = append(m.out, m.text[m.at])
	m.at++
	m.depth++
	for count := 0; m.depth <= maxDepth; {
		c, ok := m.peek()
		switch {
		case !ok:
			return false
		case c == ',':
			m.at++
			continue
		case c == closer:
			m.out = append(m.out, c)
			m.at++
			m.depth--
			return true
		case count > 0:
			m.out = append(m.out, ',')
		}
		count++
		start := m.at
		hasKey := closer == ']' || m.key()
		if !hasKey || !m.value(closer) || m.at == start {
			return false
		}
	}
	return false
}

func (m *mender) inEvent() bool { return m.isEvent && m.depth == 1 }

func (m *mender) hasSeen(key string) bool { return slices.Contains(m.seen, key) }

// key takes `"name":`. An event that has one of its keys twice is the head of one and the tail of another.
func (m *mender) key() bool {
	name, n := cutKey(m.text[m.at:])
	if n == 0 {
		return false
	}
	if m.inEvent() && isEventKey(name) {
		if m.hasSeen(name) {
			return false
		}
		m.seen = append(m.seen, name)
	}
	m.at += n
	m.out = append(appendString(m.out, name), ':')
	return true
}

// bare mends a value with no quotes, which becomes text unless it is valid:
//
//	"blocks per SM": -nan, "Process Group Description": , "note": run one,
func (m *mender) bare(closer byte) bool {
	rest := m.text[m.at:]
	for i := range len(rest) {
		c := rest[i]
		endsAtComma := c == ',' && (closer == ']' || followsValue(rest[i:], closer))
		if c != closer && c != '\n' && !endsAtComma {
			continue
		}
		word := strings.TrimRight(rest[:i], spaces)
		m.at += i
		if jsontext.Value(word).IsValid() {
			m.out = append(m.out, word...)
		} else {
			m.out = appendString(m.out, word)
		}
		return true
	}
	return false
}

// quoted mends a string. It ends at the quote after which the JSON goes on:
//
//	"name": "{"device": "cpu"}(12): run", "pid": 0,
//	"Input Dims": "["[1, 2, ...]"]"
func (m *mender) quoted(closer byte) bool {
	rest := m.text[m.at+1:]
	goesOn := func(after string) bool { return followsValue(after, closer) }
	end := closingQuote(rest, goesOn)
	hasBareQuote := end > closingQuote(rest, func(string) bool { return true })
	if hasBareQuote && m.inEvent() {
		end = max(end, closingQuote(rest, m.resumesEvent))
	}
	if end < 0 {
		return false
	}
	m.out = appendString(m.out, rest[:end])
	m.at += end + len(`""`)
	return true
}

// closingQuote returns the index of the first quote in text that can end a string, or -1. One
// behind a backslash can do so only at the end of a Windows path, whose other backslashes show it to be one.
func closingQuote(text string, goesOn func(after string) bool) int {
	isPath := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && goesOn(text[i+1:]):
			return i
		case c != '\\' || isPath:
		case startsEscape(text[i+1:]):
			i++
		default:
			isPath = true
		}
	}
	return -1
}

// startsEscape reports whether text is valid after a backslash.
func startsEscape(text string) bool {
	const digits = 4
	if strings.HasPrefix(text, "u") {
		return len(text) > digits && strings.Trim(text[1:1+digits], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
}

// followsValue reports whether text is how JSON goes on after a value, inside brackets that end with closer.
func followsValue(text string, closer byte) bool {
	i := pastSpace(text, 0)
	hasComma := lex.At(text, i, ",")
	if hasComma {
		i = len(text) - len(strings.TrimLeft(text[i:], ","+spaces))
	}
	switch {
	case i == len(text):
		return hasComma || i > 0
	case text[i] == closer:
		i = pastSpace(text, i+1)
		return i == len(text) || strings.IndexByte(",]}", text[i]) >= 0
	case closer == ']':
		return hasComma
	}
	_, n := cutKey(text[i:])
	return n > 0 && (hasComma || strings.Contains(text[:i], "\n"))
}

// resumesEvent reports whether text starts with a member of the event itself, and not with one of an object in its name.
func (m *mender) resumesEvent(text string) bool {
	text, hasComma := strings.CutPrefix(strings.TrimLeft(text, spaces), ",")
	text = strings.TrimLeft(text, spaces)
	name, n := cutKey(text)
	if !hasComma || !isEventKey(name) || m.hasSeen(name) {
		return false
	}
	members, _, _ := strings.Cut(text[n:], `"args"`)
	return name == "args" || !strings.Contains(members, `"`+name+`":`)
}

// appendString appends text, which stood between quotes, as a valid string. If one of its
// backslashes starts no escape, its writer escapes nothing, and none of them does:
//
//	"C:\Users\user\new\train.py(101): step"
func appendString(out []byte, text string) []byte {
	quoted := []byte{'"'}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !startsEscape(text[i+1:]):
			out, _ = jsontext.AppendQuote(out, text) // it replaces bytes that are not UTF-8
			return out
		case c == '\\':
			quoted = append(quoted, text[i:i+2]...)
			i++
		case c == '"' || c < ' ':
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	// Both replace what is no character, which is all that they can still complain of.
	plain, _ := jsontext.AppendUnquote(nil, append(quoted, '"'))
	out, _ = jsontext.AppendQuote(out, plain)
	return out
}
