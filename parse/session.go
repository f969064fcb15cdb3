package parse

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/input"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// A session reads runs into one timeline.
type session struct {
	*config
	t      timeline.Timeline
	inputs []model.Input
	lines  int64
	cut    bool // parts are passed on as they fill
	emit   func(part *model.Trace, last bool) error
}

const (
	partEvents    = 1 << 16
	bytesPerEvent = 128 // how long texts count toward Limits.Events
)

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

const knownLogs = "tracemend reads the HIP log (AMD_LOG_LEVEL=4), ROCTracer text (rocprof --hip-trace), " +
	"rocprof CSV (rocprofv3 --output-format csv), SYCL traces (SYCL_UR_TRACE=2 or SYCL_PI_TRACE=2), " +
	"Level Zero logs (unitrace --call-logging) and OpenCL call logs (CLI_CallLogging=1)"

// A noRecords is ErrNoRecords with its cause.
type noRecords struct {
	cause   string
	isTrace bool
	telling bool // the cause is more than the absence of records
}

func (e *noRecords) Error() string { return ErrNoRecords.Error() + ": " + e.cause }

func (e *noRecords) Is(target error) bool {
	return target == ErrNoRecords || target == ErrIsTrace && e.isTrace //nolint:errorlint // this is what errors.Is calls
}

func named(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err == nil || errors.Is(err, errStopped) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (s *session) read(ctx context.Context, runs iter.Seq[*input.Run]) error {
	var passedOver error
	for run := range runs {
		err := s.readRun(ctx, run)
		switch {
		case err == nil:
		case run.Found && errors.Is(err, ErrNoRecords):
			passedOver = moreTelling(passedOver, err)
		default:
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(s.inputs) == 0 {
		return moreTelling(passedOver, &noRecords{cause: "there are no files to read; " + knownLogs})
	}
	s.t.EndRun()
	if err := s.checkSize(s.t.Size()); err != nil {
		return err
	}
	return s.emit(s.t.Part(s.inputs), true)
}

// moreTelling returns the first error, unless only the second says more than that there were no records.
func moreTelling(first, second error) error {
	tells := func(err error) bool {
		e, ok := errors.AsType[*noRecords](err)
		return ok && e.telling
	}
	if first == nil || !tells(first) && tells(second) {
		return second
	}
	return first
}

func (s *session) readRun(ctx context.Context, run *input.Run) error {
	if errors.Is(run.Err, input.ErrCorrupt) && run.IsArchive && len(s.inputs) > 0 && strings.HasPrefix(s.inputs[len(s.inputs)-1].Name, run.Name+"/") { // keep the members that decoded
		s.t.BeginFile(run.Name, 0, false)
		s.t.Damage(model.DamageTruncated, 0, run.Err.Error())
		return nil
	}
	if run.Err != nil {
		return named(run.Name, run.Err)
	}
	before, begun := len(s.inputs), false
	begin := func() {
		if !begun {
			s.t.BeginRun(run.Name)
			begun = true
		}
	}
	var empty error
	for _, f := range run.Files {
		err := s.readFile(ctx, f, begin)
		if errors.Is(err, ErrNoRecords) {
			empty = moreTelling(empty, named(f.Name, err))
		} else if err != nil {
			return named(f.Name, err)
		}
	}
	if len(s.inputs) > before {
		return nil
	}
	if begun {
		s.t.DropRun()
	}
	return empty
}

func (s *session) readFile(ctx context.Context, f input.File, beginRun func()) error {
	raw, release, err := f.Open()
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
	d := &dispatcher{session: s, file: f, beginRun: beginRun, input: model.Input{Name: f.Name}}
	grammars := make([]lines.Grammar, len(formats))
	for i, format := range formats {
		grammars[i] = format.Grammar()
	}
	stats, err := lines.Read(ctx, transform.NewReader(src, unicode.BOMOverride(transform.Nop)), grammars, d.batch)
	d.finish(stats, err)
	switch hasEvents := d.started && s.t.Records > 0; {
	case errors.Is(err, lines.ErrEndlessLine):
		return fmt.Errorf("%w: %w", ErrLimit, err)
	case errors.Is(err, lines.ErrBinary):
		return &noRecords{cause: err.Error(), telling: true}
	case err != nil && (!hasEvents || !errors.Is(err, input.ErrCorrupt)):
		return err
	case hasEvents:
		s.inputs = append(s.inputs, d.input)
		return nil
	case d.started && s.t.Reason != "":
		return &noRecords{cause: s.t.Reason, telling: true}
	case stats.Bytes == 0:
		return &noRecords{cause: "the file is empty"}
	}
	return &noRecords{cause: knownLogs}
}

// checkpoint passes on a part when one is full, and holds the rest to the limit.
func (s *session) checkpoint(reading model.Input) error {
	events, bytes := s.t.Size()
	if s.cut && s.t.CanCut() && (events >= partEvents || bytes >= partEvents*2*bytesPerEvent) {
		n := &reading.Lines
		n.Total = n.Records + n.Output + n.Damaged
		return s.emit(s.t.Part(append(s.inputs, reading)), false)
	}
	return s.checkSize(events, bytes)
}

func (c *config) checkSize(events int, bytes int64) error {
	if events <= c.maxEvents && bytes/bytesPerEvent <= max(int64(c.maxEvents), partEvents) {
		return nil
	}
	return fmt.Errorf("%w: more than %d events, or their size in text, would be held in memory (--max-events); "+
		"keep fewer with --from, --to or --exclude, or write several traces with --split", ErrLimit, c.maxEvents)
}
