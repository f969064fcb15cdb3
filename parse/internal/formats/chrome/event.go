package chrome

import (
	"strings"

	"github.com/goccy/go-json"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/formats/chrome/split"
	"github.com/tracemend/tracemend/parse/internal/lex"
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

	// id pairs the events of a flow or of an asynchronous range, within scope and, if isLocal, within one process.
	id, scope string
	isLocal   bool
	// bindsInside says that the end of a flow belongs to the slice around it, and not to the next.
	bindsInside bool
	// bindID is a flow that the slice itself starts or ends.
	bindID            string
	flowsIn, flowsOut bool
}

// members are those of an event as they are written. Writers disagree on their types.
type members struct {
	Ph, Cat, Name, Pid, Tid, Ts, Dur, Args json.RawMessage //nolint:staticcheck // the names are those of the keys
	ID, ID2, Scope, Bp                     json.RawMessage

	BindID  json.RawMessage `json:"bind_id"`
	FlowIn  json.RawMessage `json:"flow_in"`
	FlowOut json.RawMessage `json:"flow_out"`
}

// A batch is some pieces of a file, with an event for each piece that is one.
type batch struct {
	pieces []split.Piece
	events []event
	args   []model.Arg
	text   []byte // that of the events; it is not reused, since records point into it

	input   []byte
	members members
	cursor  cursor
}

// Do decodes the events. It touches nothing but the batch.
func (b *batch) Do() {
	size := 0
	for i := range b.pieces {
		size += len(b.pieces[i].Text)
	}
	b.events, b.args, b.text = b.events[:0], b.args[:0], make([]byte, 0, size)
	for i := range b.pieces {
		piece := &b.pieces[i]
		if piece.Kind == split.Event {
			b.events = append(b.events, event{line: piece.Line})
			b.decode(piece.Text, &b.events[len(b.events)-1])
		}
	}
}

func (b *batch) decode(text string, e *event) {
	m := &b.members
	b.input = append(b.input[:0], text...)
	_ = json.Unmarshal(b.input, m) // it is valid, and any value fits; else it is reported as having no phase
	e.phase, e.category, e.name = b.take(&m.Ph).text(), b.take(&m.Cat).text(), b.take(&m.Name).text()
	e.pid, e.tid = b.take(&m.Pid).text(), b.take(&m.Tid).text()
	e.time, e.length = nanoseconds(b.take(&m.Ts).text()), nanoseconds(b.take(&m.Dur).text())
	e.args = b.decodeArgs(b.take(&m.Args))

	e.id, e.scope, e.bindsInside = b.take(&m.ID).text(), b.take(&m.Scope).text(), b.take(&m.Bp) == `"e"`
	id := b.take(&m.ID2)
	if id != "" {
		local := id.member("local")
		e.id, e.isLocal = local.text()+id.member("global").text(), local != ""
	}
	e.bindID, e.flowsIn, e.flowsOut = b.take(&m.BindID).text(), b.take(&m.FlowIn) == "true", b.take(&m.FlowOut) == "true"
}

// take returns a lasting copy of a member, and empties it for the next event.
func (b *batch) take(member *json.RawMessage) value {
	if len(*member) == 0 {
		return ""
	}
	start := len(b.text)
	b.text, *member = append(b.text, *member...), (*member)[:0]
	return value(lex.View(b.text[start:]))
}

func (b *batch) decodeArgs(args value) []model.Arg {
	if args == "" || args == "null" {
		return nil
	}
	c, first := &b.cursor, len(b.args)
	c.start(string(args))
	if c.enter() {
		for key, ok := c.key(); ok; key, ok = c.key() {
			b.args = append(b.args, c.value().arg(key))
		}
	} else {
		b.args = append(b.args, args.arg("value"))
	}
	return b.args[first:len(b.args):len(b.args)]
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
