package parse

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/input"
	"github.com/tracemend/tracemend/parse/internal/route"
)

// A fileReader takes one file of a run to the router.
type fileReader struct {
	run      *runReader
	file     input.File
	account  route.File
	begun    bool  // the router knows of it
	reported int64 // lines that have been counted as progress
}

func newFileReader(run *runReader, file input.File) *fileReader {
	account := route.File{Input: model.Input{Name: file.Name}, PID: file.PID, PIDIsSure: file.PIDIsSure}
	return &fileReader{run: run, file: file, account: account}
}

func (f *fileReader) begin() {
	if !f.begun {
		f.begun = true
		f.run.router.Begin(&f.account)
	}
}

// read returns nil only if the file has records.
func (f *fileReader) read(ctx context.Context) error {
	raw, release, err := f.file.Open()
	if err != nil {
		return err
	}
	defer release()
	head, contents := peek(raw)
	claims := func(f *format.Format) bool { return f.Claims != nil && f.Claims(head) }
	if claimant := slices.IndexFunc(f.run.formats, claims); claimant >= 0 {
		return f.end(f.readWhole(ctx, uint8(claimant), contents))
	}
	if what := input.Identify(head); what != "" {
		isTrace := what == input.PerfettoTrace || what == input.ChromeTrace
		return &noRecords{cause: "it is " + what, isTrace: isTrace, telling: true}
	}
	return f.end(f.readLines(ctx, contents))
}

// peek returns the first bytes of a stream, and all of it again.
func peek(raw io.Reader) (head []byte, contents io.Reader) {
	buffered := bufio.NewReaderSize(raw, input.HeadSize)
	head, err := buffered.Peek(input.HeadSize)
	if err != nil {
		return head, input.Ending(head, err)
	}
	return head, buffered
}

// end closes a file whose reading ended with err, and returns what that means for it.
func (f *fileReader) end(err error) error {
	var truncated error
	if errors.Is(err, input.ErrCorrupt) {
		truncated = err
	}
	if f.begun {
		f.run.router.End(truncated)
	}
	switch {
	case f.account.HasEvents && (err == nil || truncated != nil):
		return nil
	case err != nil:
		return err
	case f.account.WhyNoEvents != "":
		return &noRecords{cause: f.account.WhyNoEvents, telling: true}
	case f.account.Bytes == 0:
		return &noRecords{cause: "the file is empty"}
	}
	return &noRecords{cause: f.run.knownLogs()}
}

// recordsPerBatch is how many records of a file without lines are built at a time.
const recordsPerBatch = 1024

// readWhole has the format with an index read a file that it has claimed.
func (f *fileReader) readWhole(ctx context.Context, index uint8, contents io.Reader) error {
	claimed := &claimedFile{file: f.file, contents: contents}
	defer claimed.release()
	lines := &f.account.Lines
	emit := func(r *format.Record) error {
		f.begin()
		f.run.router.Record(r, index)
		if lines.Records%recordsPerBatch != 0 {
			return nil
		}
		f.run.router.Deliver()
		return f.run.checkpoint(ctx, f.account.Input, recordsPerBatch)
	}
	err := f.run.formats[index].Read(ctx, format.File{Name: f.file.Name, Reader: claimed, Whole: claimed.whole}, emit)
	f.account.Bytes, lines.Total = claimed.size, lines.Records
	if cause, passedOver := errors.AsType[format.NoEvents](err); passedOver {
		return &noRecords{cause: string(cause), telling: true}
	}
	return err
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
