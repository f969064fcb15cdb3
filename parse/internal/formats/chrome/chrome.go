// Package chrome reads trace-event JSON: that of PyTorch's Kineto, of rocprof v1, of tracemend itself, and of any other tool.
//
// It takes a stream, which package split cuts and mends, and gives drawings: spans on tracks, samples
// and arrows. Events are decoded side by side, and then understood in their order. It owns what only
// the whole document tells: the names of tracks, the base of the times, and which spans a flow joins.
package chrome

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/goccy/go-json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/chrome/split"
)

// Format is trace-event JSON.
var Format = format.Format{
	Name:     "trace-event JSON",
	Capture:  "trace-event JSON (PyTorch's profiler)",
	Claims:   claims,
	IsOutput: isOurs,
	Read:     read,
}

// claims tells a trace from a log whose lines are JSON, and from other documents.
func claims(head []byte) bool {
	head, _ = io.ReadAll(withoutMark(bytes.NewReader(head))) // memory cannot fail to be read
	text := strings.TrimLeft(string(head), " \t\r\n")
	text = strings.TrimLeft(text[split.Preamble(text):], " \t\r\n")
	list, isList := strings.CutPrefix(text, "[")
	list = strings.TrimLeft(list, " \t\r\n")
	if !strings.HasPrefix(list, "{") {
		return false
	}
	first, err := jsontext.NewDecoder(strings.NewReader(list), allowRepeats...).ReadValue()
	isWhole := err == nil
	switch {
	case isList:
		return strings.Contains(list, `"ph"`) || !isWhole && split.StartsEvent(list)
	case isWhole:
		object := value(first)
		return object.member("traceEvents") != "" || object.member("ph") != "" && split.StartsEvent(list)
	}
	return split.HasDocumentKey(text)
}

// withoutMark takes off a byte order mark, and decodes the UTF-16 that one may announce.
func withoutMark(r io.Reader) io.Reader {
	const leastMark = 0xef // the first byte of any
	buffered := bufio.NewReaderSize(r, 16)
	first, err := buffered.Peek(1)
	if err != nil || first[0] < leastMark {
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

// ourStart is how export.Chrome has begun in every release, byte for byte. No other tool is known to.
var ourStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{"displayTimeUnit":"ns",("otherData":\{[^\n]*\},)?"traceEvents":\[\r?\n(\]\}|\{"ph":"M","pid":\d+,"tid":\d+,"name":"process_name",)`)
})

func isOurs(head []byte) bool { return ourStart().Match(head) }

func read(ctx context.Context, file format.File, emit func(*format.Record) error) error {
	splitter := split.New(withoutMark(file))
	out := &output{emit: emit}
	doc := newDocument(out, 1, isOurs(file.Head))
	for task := range file.SideBySide(batches(splitter)) {
		b := task.(*batch)
		doc = doc.takeAll(b)
		spareBatches.Put(b)
		err := cmp.Or(out.err, ctx.Err())
		if err != nil {
			return err
		}
	}
	doc.finish()
	out.send(format.Record{Kind: format.Fact, Name: format.FactNoEvents, Text: "it is a trace with no whole event"})
	return cmp.Or(out.err, splitter.Err())
}

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func batches(splitter *split.Splitter) iter.Seq[format.Task] {
	return func(yield func(format.Task) bool) {
		var numbers numbering
		for pieces := range splitter.Batches() {
			numbers.apply(pieces)
			b := spareBatches.Get().(*batch)
			b.pieces = pieces
			if !yield(b) {
				return
			}
		}
	}
}

// An output passes records on until that fails, so that those who make them need not check.
type output struct {
	emit    func(*format.Record) error
	err     error
	session string
	record  format.Record
	drawing format.Drawing
	keys    format.Key // the last that a span was given
}

func (o *output) send(r format.Record) {
	o.record = r
	o.record.Session = o.session
	if o.err == nil {
		o.err = o.emit(&o.record)
	}
}

// draw sends a record with the drawing that has been filled in.
func (o *output) draw(kind format.Kind, p *process, key format.Key) {
	o.send(format.Record{Kind: kind, PID: p.number, Key: key, Drawing: &o.drawing})
}

func (o *output) damage(kind model.DamageKind, line int64, text string) {
	o.send(format.Record{Kind: format.Damage, Name: string(kind), Line: line, Text: text})
}
