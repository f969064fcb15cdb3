package parse

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/input"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// A dispatcher hands the lines of one file to their decoders, and accounts for each.
type dispatcher struct {
	*session
	run      *input.Run
	file     input.File
	input    model.Input
	listed   [len(formats)]bool // it is among the input's formats
	beginRun func()

	// Lines wait here until a record shows that the file is a log at all.
	started  bool
	waiting  []lines.Line
	waitSize int

	writers map[*lines.Writer]*writer
	order   []*writer
	current *writer
}

// maxWaiting is how much text may precede the first record. Past it, the file is read as a log.
const maxWaiting = 32 << 20

// A writer holds the decoders of one rank or host.
type writer struct {
	*lines.Writer
	decoders [len(formats)]timeline.Decoder
	last     int // the format of its previous line, or -1
}

// read returns nil only if the file has records.
func (d *dispatcher) read(ctx context.Context) error {
	raw, release, err := d.file.Open()
	if err != nil {
		return err
	}
	defer release()
	buffered := readers.Get().(*bufio.Reader)
	defer readers.Put(buffered)
	buffered.Reset(raw)
	head, headErr := buffered.Peek(input.HeadSize)
	if what := input.Identify(head); what != "" {
		return &noRecords{"it is " + what, what == input.PerfettoTrace || what == input.ChromeTrace, true}
	}
	src := io.Reader(buffered)
	if headErr != nil {
		src = input.Ending(head, headErr)
	}
	grammars := make([]lines.Grammar, len(formats))
	for i, format := range formats {
		grammars[i] = format.Grammar()
	}
	stats, err := lines.Read(ctx, transform.NewReader(src, unicode.BOMOverride(transform.Nop)), grammars, d.batch)
	d.finish(stats, err)
	switch hasEvents := d.started && d.t.Records > 0; {
	case errors.Is(err, lines.ErrEndlessLine):
		return &LimitError{Limit: lines.MaxRun, Reason: err.Error()}
	case errors.Is(err, lines.ErrBinary):
		return &noRecords{cause: err.Error(), telling: true}
	case err != nil && (!hasEvents || !errors.Is(err, input.ErrCorrupt)):
		return err
	case hasEvents:
		return nil
	case d.started && d.t.Reason != "":
		return &noRecords{cause: d.t.Reason, telling: true}
	case stats.Bytes == 0:
		return &noRecords{cause: "the file is empty"}
	}
	return &noRecords{cause: knownLogs}
}

func (d *dispatcher) batch(batch []*lines.Line) error {
	if len(batch) == 0 {
		return nil
	}
	if !d.started && !d.start(batch) {
		return nil
	}
	for _, l := range batch {
		d.line(l)
	}
	if d.progress != nil {
		d.progress(d.lines + batch[len(batch)-1].Number)
	}
	err := d.checkpoint(d.input)
	// After an error, a silent pipe is not waited for, unless later members of its archive are still wanted.
	restIsWanted := d.goesOn && d.run.Found
	if err != nil && !restIsWanted {
		d.run.Abandon()
	}
	return err
}

func (d *dispatcher) start(batch []*lines.Line) bool {
	if d.waitSize < maxWaiting && !slices.ContainsFunc(batch, func(l *lines.Line) bool { return l.Kind == lines.Record }) {
		for _, l := range batch {
			kept := *l
			kept.Text = strings.Clone(l.Text)
			d.waiting, d.waitSize = append(d.waiting, kept), d.waitSize+len(l.Text)+128
		}
		return false
	}
	d.started = true
	d.beginRun()
	d.t.BeginFile(d.file.Name, d.file.PID, d.file.PIDIsSure)
	for i := range d.waiting {
		d.line(&d.waiting[i])
	}
	d.waiting = nil
	return true
}

func (d *dispatcher) use(lw *lines.Writer) {
	if d.current = d.writers[lw]; d.current == nil {
		if d.writers == nil {
			d.writers = map[*lines.Writer]*writer{}
		}
		d.current = &writer{Writer: lw, last: -1}
		d.writers[lw], d.order = d.current, append(d.order, d.current)
	}
	d.t.UseWriter(lw)
}

func (d *dispatcher) line(l *lines.Line) {
	if d.current == nil || d.current.Writer != l.Writer {
		d.use(l.Writer)
	}
	w, kind, damage := d.current, l.Kind, l.Damage()
	format := -1
	if kind == lines.Record {
		format = int(l.Grammar)
	}
	if format != w.last {
		if w.last >= 0 {
			d.t.UseFormat(formats[w.last])
			w.decoders[w.last].Flush(false)
		}
		if w.last = format; format >= 0 && w.decoders[format] == nil {
			w.decoders[format] = formats[format].Decoder(&d.t)
		}
	}
	if kind == lines.Record {
		d.t.UseFormat(formats[format])
		if kind = w.decoders[format].Decode(l); kind == lines.Damaged && damage == "" {
			damage = model.DamageFragment
		}
		if kind != lines.Output && !d.listed[format] {
			d.list(format)
		}
	}
	switch n := &d.input.Lines; {
	case kind == lines.Output:
		d.t.Output(l.Number, l.Text)
		n.Output += int64(l.Count)
	case kind == lines.Damaged || l.Verdict == lines.Partial:
		n.Damaged += int64(l.Count)
	default:
		n.Records += int64(l.Count)
	}
	if damage != "" {
		d.t.Damage(damage, l.Number, l.Text)
	}
	if l.Lost > 0 {
		if l.Lost >= lines.Many {
			d.flush(w)
		}
		d.t.Lose(l.Lost)
	}
}

// list adds a format to those of the input.
func (d *dispatcher) list(format int) {
	d.listed[format] = true
	if name := formats[format].Name; !slices.Contains(d.input.Formats, name) {
		d.input.Formats = append(d.input.Formats, name)
	}
}

// flush tells a writer's decoders that nothing they hold will be continued.
func (d *dispatcher) flush(w *writer) {
	for i, decoder := range w.decoders {
		if decoder != nil {
			d.t.UseFormat(formats[i])
			decoder.Flush(true)
		}
	}
}

// finish closes the file, which err ended early if it is not nil.
func (d *dispatcher) finish(stats lines.Stats, err error) {
	d.input.Bytes, d.input.Lines.Total, d.input.Lines.Wrapper = stats.Bytes, stats.Lines, stats.Wrapper
	if d.lines += stats.Lines; !d.started {
		return
	}
	for _, w := range d.order {
		d.use(w.Writer)
		d.flush(w)
	}
	if errors.Is(err, input.ErrCorrupt) {
		d.t.Damage(model.DamageTruncated, stats.Lines, err.Error())
	}
	d.t.EndFile()
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}
