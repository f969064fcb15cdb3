package parse

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracemend/tracemend/parse/internal/decode"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A batch is one chunk of a file on its way through the stages.
type batch struct {
	*lines.Batch
	decoded *decode.Batch
}

// text returns the contents of a file as UTF-8. Most need no decoder, which would read them in small pieces.
func (f *fileReader) text(head []byte, contents io.Reader) io.Reader {
	if f.file.Live != nil { // which is UTF-8
		f.file.Live.Start()
		return contents
	}
	mayHaveMark := len(head) > 0 && head[0] >= utf8.RuneSelf
	if mayHaveMark {
		return transform.NewReader(contents, unicode.BOMOverride(transform.Nop))
	}
	return contents
}

// readLines takes a file of text through the stages, up to the router.
func (f *fileReader) readLines(ctx context.Context, text io.Reader) error {
	reader := lines.NewReader(text, f.run.formats)
	defer reader.Close()
	err := f.routeAll(ctx, reader)
	stats := reader.Stats()
	f.account.Bytes, f.account.Lines.Total, f.account.Lines.Wrapper = stats.Bytes, stats.Lines, stats.Wrapper
	switch {
	case errors.Is(err, lines.ErrEndlessLine):
		return &LimitError{Limit: lines.MaxRun, Reason: err.Error()}
	case errors.Is(err, lines.ErrBinary):
		return &noRecords{cause: err.Error(), isSpecific: true}
	}
	return err
}

// routeAll is the pipeline of one file. Each chunk is scanned on a worker, mended in order,
// decoded on a worker, and routed in order. The loop at its end drives all four.
func (f *fileReader) routeAll(ctx context.Context, reader *lines.Reader) (err error) {
	first := reader.Next()
	stage := inOrder[*batch]
	if first.Final() { // one chunk does not repay goroutines
		stage = inTurn[*batch]
	}
	scanned := stage(chunks(reader, first), func(b *batch) { reader.Scan(b.Batch) }, func() {})
	decoded := stage(mended(reader, scanned), f.decode, f.run.halt)

	var prelude prelude
	for b := range decoded {
		err = f.route(ctx, b.decoded, &prelude)
		if err == nil && b.Quiet() && f.begun {
			err = f.run.settle(ctx, f.account.Input)
		}
		if err != nil {
			return err
		}
		err = b.Err
		b.decoded.Release()
		reader.Release(b.Batch)
	}
	return err
}

// decode looks for failure reports in the lines of output, and then makes the records of all lines.
func (f *fileReader) decode(b *batch) {
	decode.Sift(b.Lines, f.run.formats)
	b.decoded = decode.Lines(decode.SiftClaimed(b.Lines, f.run.formats))
}

// chunks yields first and the chunks after it.
func chunks(reader *lines.Reader, first *lines.Batch) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		for next := first; ; next = reader.Next() {
			final := next.Final()
			if !yield(&batch{Batch: next}) || final {
				return
			}
		}
	}
}

// mended mends each scanned batch, up to the one at which the input ends.
func mended(reader *lines.Reader, scanned iter.Seq[*batch]) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		for b := range scanned {
			reader.Mend(b.Batch)
			last := b.Last
			if !yield(b) || last {
				return
			}
		}
	}
}

// route passes a batch to the router, once the file has shown itself to be a log.
func (f *fileReader) route(ctx context.Context, b *decode.Batch, before *prelude) error {
	f.finder.see(b.Lines, f.run.formats)
	if !f.begun {
		if before.wants(b.Lines) {
			before.add(b.Lines)
			return ctx.Err()
		}
		f.begin()
		held := decode.Lines(before.lines)
		f.run.router.Route(held)
		held.Release()
		*before = prelude{}
	}
	f.run.router.Route(b)
	n := f.account.Lines
	routed := n.Records + n.Output + n.Damaged
	added := routed - f.reported
	f.reported = routed
	return f.run.checkpoint(ctx, f.account.Input, added)
}

// A prelude holds the lines before the first record, since a file with none is passed over.
type prelude struct {
	lines []*scan.Line
	size  int
}

// maxPrelude is how much text may precede the first record. Past it, the file is read as a log.
const maxPrelude = 32 << 20

func (p *prelude) wants(lines []*scan.Line) bool {
	isRecord := func(l *scan.Line) bool { return l.Kind == scan.Record }
	return p.size < maxPrelude && !slices.ContainsFunc(lines, isRecord)
}

func (p *prelude) add(lines []*scan.Line) {
	const lineSize = 128 // bytes, beside its text
	for _, l := range lines {
		kept := new(*l)
		kept.Text = strings.Clone(l.Text)
		p.lines, p.size = append(p.lines, kept), p.size+len(l.Text)+lineSize
	}
}
