package chrome

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/formats/chrome/split"
)

// An event is the members of one event. Ids are text, since a writer may quote them or use words.
//
//	{"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 1020.5, "dur": 10, "args": {"correlation": 2}}
type event struct {
	phase, category, name string
	pid, tid              string
	time, length          model.Time
	args                  []model.Arg
	line                  int64
	isEmpty               bool

	// id pairs the events of a flow or of an asynchronous range, within scope and, if isLocal, within one process.
	id, scope string
	isLocal   bool
	// bindsInside says that the end of a flow belongs to the slice around it, and not to the next.
	bindsInside bool
	// bindID is a flow that the slice itself starts or ends.
	bindID            string
	flowsIn, flowsOut bool
}

// A batch is some pieces of a file, with an event for each piece that is one.
type batch struct {
	pieces []split.Piece
	events []event
	args   []model.Arg
	cursor cursor
}

// Do decodes the events. It touches nothing but the batch.
func (b *batch) Do() {
	b.events, b.args = b.events[:0], b.args[:0]
	for i := range b.pieces {
		piece := &b.pieces[i]
		if piece.Kind == split.Event {
			b.events = append(b.events, event{time: absent, length: absent, line: piece.Line, isEmpty: true})
			b.decode(piece.Text, &b.events[len(b.events)-1])
		}
	}
}

func (b *batch) decode(text string, e *event) {
	c := &b.cursor
	c.start(text)
	c.enter()
	for key, ok := c.key(); ok; key, ok = c.key() {
		e.isEmpty = false
		if key == "args" {
			e.args = b.decodeArgs()
		} else {
			e.set(key, c.value())
		}
	}
}

func (b *batch) decodeArgs() []model.Arg {
	c, first := &b.cursor, len(b.args)
	if c.enter() {
		for key, ok := c.key(); ok; key, ok = c.key() {
			b.args = append(b.args, c.value().arg(key))
		}
	} else if whole := c.value(); whole != "null" {
		b.args = append(b.args, whole.arg("value"))
	}
	return b.args[first:len(b.args):len(b.args)]
}

func (e *event) set(key string, v value) {
	switch key {
	case "ph":
		e.phase = v.text()
	case "cat":
		e.category = v.text()
	case "name":
		e.name = v.text()
	case "pid":
		e.pid = v.text()
	case "tid":
		e.tid = v.text()
	case "ts":
		e.time = nanoseconds(v.text())
	case "dur":
		e.length = nanoseconds(v.text())
	case "id":
		e.id = v.text()
	case "id2":
		local := v.member("local")
		e.id, e.isLocal = local.text()+v.member("global").text(), local != ""
	case "scope":
		e.scope = v.text()
	case "bp":
		e.bindsInside = v == `"e"`
	case "bind_id":
		e.bindID = v.text()
	case "flow_in":
		e.flowsIn = v == "true"
	case "flow_out":
		e.flowsOut = v == "true"
	}
}

// arg returns the argument with a name, or an empty one.
func (e *event) arg(name string) *model.Arg {
	for i := range e.args {
		if e.args[i].Name == name {
			return &e.args[i]
		}
	}
	return &noArg
}

var noArg = model.TextArg("", "")

// kept returns a copy that outlasts its batch, and does not hold on to the text around it.
func (e *event) kept() *event {
	own := *e
	for _, text := range []*string{&own.phase, &own.category, &own.name, &own.pid, &own.tid, &own.id, &own.scope, &own.bindID} {
		*text = strings.Clone(*text)
	}
	own.args = keptArgs(e.args)
	return &own
}

func keptArgs(args []model.Arg) []model.Arg {
	own := make([]model.Arg, len(args))
	for i, a := range args {
		a.Name, a.Text = strings.Clone(a.Name), strings.Clone(a.Text)
		own[i] = a
	}
	return own
}
