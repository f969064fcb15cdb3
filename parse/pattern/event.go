package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// An event is one [[event]] of a format file.
type event struct {
	kind     format.Kind
	category model.Category
	match    *expression
	line     *grammar
	name     template
	unit     time.Duration // of a duration that names none; 0 if the file does not say

	time, rank, host, pid, tid, key, duration, value field
	arguments                                        []field

	family       int
	nameIsShared bool // all of its family have its name, so that the name tells their spans apart
}

// A field is a named group of an event's match or, failing that, of the line.
type field struct {
	name    string
	inMatch group
	inLine  int // its index among the kept groups of the line, or -1
}

func (f *field) exists() bool { return f.inMatch != nil || f.inLine >= 0 }

func newEvent(kind format.Kind, match *expression, line *grammar) *event {
	e := &event{kind: kind, match: match, line: line}
	e.time, e.rank, e.host, e.pid, e.tid = e.group("time"), e.group("rank"), e.group("host"), e.group("pid"), e.group("tid")
	e.key, e.duration, e.value = e.group("key"), e.group("duration"), e.group("value")
	taken := append([]string{"", "text", "host", "key"}, scanned...)
	if kind == format.Span {
		taken = append(taken, "duration")
	}
	for _, name := range slices.Concat(match.names, line.kept) {
		if !slices.Contains(taken, name) {
			taken = append(taken, name)
			e.arguments = append(e.arguments, e.group(name))
		}
	}
	return e
}

func (e *event) group(name string) field {
	return field{name: name, inMatch: e.match.group(name), inLine: slices.Index(e.line.kept, name)}
}

// A template is a name with groups in it, such as "step ${key}".
type template struct {
	source string
	texts  []string // before, between and after the fields
	fields []field
}

func newTemplate(source string, group func(name string) field) (template, error) {
	t := template{source: source}
	for rest := source; ; {
		before, after, found := strings.Cut(rest, "${")
		t.texts = append(t.texts, before)
		if !found {
			return t, nil
		}
		name, after, closed := strings.Cut(after, "}")
		f := group(name)
		switch {
		case !closed:
			return t, errors.New("a ${ has no }")
		case name == "" || !f.exists() && !slices.Contains(scanned, name):
			return t, fmt.Errorf("neither match nor line has a group called %q", name)
		}
		t.fields, rest = append(t.fields, f), after
	}
}
