package parse

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/input"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// A session reads runs into one timeline.
type session struct {
	*config
	t       timeline.Timeline
	inputs  []model.Input
	lastLog string // the latest input that had records
	lines   int64
	cut     bool // parts are passed on as they fill
	emit    func(part *model.Trace, last bool) error
}

const (
	partEvents    = 1 << 16
	bytesPerEvent = 128 // how long texts count toward Limits.Events
)

func (s *session) read(ctx context.Context, runs iter.Seq[*input.Run]) error {
	var passedOver error
	for run := range runs {
		if s.split > 0 && s.lastLog == "" && (run.Found || len(s.paths) > 1) {
			// Parts go out before it is known whether another log follows. An
			// empty run makes processes go by their logs' names from the first part on.
			s.t.BeginRun("")
		}
		err := s.readRun(ctx, run)
		switch {
		case err == nil:
		case ctx.Err() != nil && !errors.Is(err, errStopped): // it is why the pipe was abandoned
			return ctx.Err()
		case errors.Is(err, ErrNoRecords):
			passedOver = moreTelling(passedOver, err)
		default:
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.lastLog == "" {
		return moreTelling(passedOver, named(strings.Join(s.paths, ", "), &noRecords{cause: "there are no files to read; " + knownLogs}))
	}
	s.t.EndRun()
	if err := s.checkSize(s.t.Size()); err != nil {
		return err
	}
	return s.emit(s.t.Part(s.inputs), true)
}

func (s *session) readRun(ctx context.Context, run *input.Run) error {
	if errors.Is(run.Err, input.ErrCorrupt) && run.IsArchive && strings.HasPrefix(s.lastLog, run.Name+"/") { // keep the members that decoded
		s.t.BeginFile(run.Name, 0, false)
		s.t.Damage(model.DamageTruncated, 0, run.Err.Error())
		return nil
	}
	if errors.Is(run.Err, ErrNoRecords) {
		s.passOver(model.Input{Name: run.Name})
	}
	if run.Err != nil {
		return named(run.Name, run.Err)
	}
	unwatch := context.AfterFunc(ctx, run.Abandon) // Run.Parse has a context other than the walk's
	defer unwatch()
	hasRecords, begun := false, false
	begin := func() {
		if !begun {
			s.t.BeginRun(run.Name)
			begun = true
		}
	}
	var empty error
	for _, f := range run.Distinct() {
		d := &dispatcher{session: s, run: run, file: f, beginRun: begin, input: model.Input{Name: f.Name}}
		switch err := d.read(ctx); {
		case err == nil:
			s.inputs, s.lastLog, hasRecords = append(s.inputs, d.input), f.Name, true
		case errors.Is(err, ErrNoRecords):
			// A trace among logs is likely an earlier conversion's output, and no input.
			if empty = moreTelling(empty, named(f.Name, err)); !run.Found || !errors.Is(err, ErrIsTrace) {
				s.passOver(d.input)
			}
		default:
			return named(f.Name, err)
		}
	}
	if hasRecords {
		return nil
	}
	if begun {
		s.t.DropRun()
	}
	return empty
}

// passOver lists a file that has no records.
func (s *session) passOver(in model.Input) {
	n := in.Lines
	in.Formats, in.Lines = []string{}, model.Lines{Total: n.Total, Output: n.Total - n.Wrapper, Wrapper: n.Wrapper}
	s.inputs = append(s.inputs, in)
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
	return input.Exceeded("Events", int64(c.maxEvents), "more than %d events, or their size in text, would be held in memory")
}
