package parse

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/input"
)

// A wholeReader has a format read a file that it has claimed.
type wholeReader struct {
	*fileReader
	index   uint8 // of the format
	head    []byte
	sieve   sieve
	isAgain bool // its damage has been reported by an earlier reading
	taken   int
}

// recordsPerBatch is how many records of a file without lines are built at a time.
const recordsPerBatch = 1024

// stretching bounds the memory of a selection from a file of drawings.
type stretching struct {
	largeFile int64 // the size from which a survey is worth its time
	spans     int   // of one reading for a split
}

// The spans of a file of 64 MB take some tens of megabytes, and two million spans about 300 MB.
// With fewer, a file of 4 GB would be read more than ten times for a split.
var usualStretching = stretching{largeFile: 64 << 20, spans: 1 << 21}

func (w *wholeReader) read(ctx context.Context, contents io.Reader) (err error) {
	w.sieve = openSieve(0)
	if !w.run.streaming { // a summary's verdict is of the whole file
		w.sieve.exclude = w.run.exclude
	}
	if w.wantsSurvey() {
		err = w.readInStretches(ctx, contents)
	} else {
		err = w.readOnce(ctx, contents, w.taker(ctx))
	}
	lines := &w.account.Lines
	lines.Total = lines.Records + lines.Damaged
	if cause, passedOver := errors.AsType[format.NoEvents](err); passedOver {
		return &noRecords{cause: string(cause), isSpecific: true, unreadable: true}
	}
	return err
}

// wantsSurvey reports whether only some of a large file need be in memory at once, and it can be read more than once.
func (w *wholeReader) wantsSurvey() bool {
	const usualRatio = 16 // of a trace to its compressed size
	run, size := w.run, w.run.run.Size
	if w.file.Stored == nil {
		size *= usualRatio
	}
	hasWindow := run.from != nil || run.to != nil
	selects := !run.streaming && (hasWindow || run.split > 0)
	canRepeat := !run.run.Streamed && len(run.run.Files) == 1
	return selects && run.cut && canRepeat && size >= run.stretching.largeFile
}

func (w *wholeReader) readInStretches(ctx context.Context, contents io.Reader) error {
	s := survey{exclude: w.sieve.exclude}
	err := w.readOnce(ctx, contents, s.take)
	if errors.Is(err, errNotSievable) {
		return w.readAgain(ctx)
	}
	if err != nil && !errors.Is(err, input.ErrCorrupt) {
		return err
	}
	spans := 0
	if w.run.split > 0 {
		spans = max(w.run.stretching.spans, w.run.split)
	}
	for i, sieve := range s.sieves(w.run.from, w.run.to, spans) {
		if i > 0 {
			w.isAgain = true
			w.run.router.Deliver()
			err = w.run.offerPart(ctx, w.account.Input, partIsFull)
			if err != nil {
				return err
			}
		}
		w.sieve = sieve
		err = w.readAgain(ctx)
		if err != nil && !errors.Is(err, input.ErrCorrupt) {
			return err
		}
	}
	return err
}

func (w *wholeReader) readAgain(ctx context.Context) error {
	contents, release, err := w.file.Open()
	if err != nil {
		return err
	}
	defer release()
	return w.readOnce(ctx, contents, w.taker(ctx))
}

func (w *wholeReader) readOnce(ctx context.Context, contents io.Reader, emit func(*format.Record) error) error {
	claimed := &claimedFile{file: w.file, contents: contents}
	defer claimed.release()
	file := format.File{Name: w.file.Name, Head: w.head, Reader: claimed, Whole: claimed.whole}
	file.SideBySide = func(tasks iter.Seq[format.Task]) iter.Seq[format.Task] {
		return inOrder(tasks, format.Task.Do, w.run.halt)
	}
	err := w.run.formats[w.index].Read(ctx, file, emit)
	w.account.Bytes = claimed.size
	return err
}

// taker returns the function that takes a format's records.
func (w *wholeReader) taker(ctx context.Context) func(*format.Record) error {
	router, reported := w.run.router, &w.reported
	return func(r *format.Record) error {
		w.begin()
		switch {
		case r.Drawing != nil && !w.sieve.keeps(r):
			w.passBy(r)
		case r.Kind != format.Damage || !w.isAgain:
			router.Record(r, w.index)
		}
		w.taken++
		if w.taken%recordsPerBatch != 0 {
			return nil
		}
		router.Deliver()
		added := w.account.Lines.Records - *reported
		*reported += added
		return w.run.checkpoint(ctx, w.account.Input, added)
	}
}

// passBy leaves a drawing out. It still counts among the file's records, once, and toward the times of its process.
func (w *wholeReader) passBy(r *format.Record) {
	w.run.router.Cover(r)
	if w.sieve.owns(r) {
		w.account.Lines.Records++
	}
}

// A claimedFile gives a format the contents of a file, in order or for random access.
type claimedFile struct {
	file     input.File
	contents io.Reader
	size     int64 // of what was given
	releases []func()
}

func (c *claimedFile) Read(p []byte) (int, error) {
	n, err := c.contents.Read(p)
	c.size += int64(n)
	return n, err
}

func (c *claimedFile) whole() (*io.SectionReader, error) {
	if c.file.Stored == nil {
		return input.Hold(c)
	}
	section, release, err := c.file.Stored()
	if err != nil {
		return nil, err
	}
	c.size, c.releases = section.Size(), append(c.releases, release)
	return section, nil
}

func (c *claimedFile) release() {
	for _, release := range c.releases {
		release()
	}
}
