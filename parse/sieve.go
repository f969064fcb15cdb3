package parse

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tracemend/tracemend/internal/clock"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/route"
)

// A file of drawings is in no order of time, so no part of it is complete before its end. To
// bound memory, a large one is surveyed, and then read once for each stretch of time that is wanted.

// A survey learns where the drawings of a file lie.
type survey struct {
	exclude  uint32
	extent   clock.Group
	session  string
	drawings int
	kept     int
	ends     []model.Time // of one in sampleEvery of the kept spans
}

const sampleEvery = 256

// errNotSievable ends the survey of a file that has to be read whole.
var errNotSievable = errors.New("not one timeline")

func (s *survey) take(r *format.Record) error {
	switch r.Kind {
	case format.Drawn, format.Plotted:
	case format.Arrow, format.Described, format.Damage, format.Fact:
		return nil
	default:
		return errNotSievable
	}
	start, end := route.Extent(r)
	if s.drawings == 0 {
		s.session, s.extent = r.Session, clock.Group{Start: int64(start), End: int64(start)}
	}
	if r.Session != s.session { // it has a clock, and so a window, of its own
		return errNotSievable
	}
	s.drawings++
	s.extent.Start, s.extent.End = min(s.extent.Start, int64(start)), max(s.extent.End, int64(start))
	if end != model.NoEnd {
		s.extent.End = max(s.extent.End, int64(end))
	}
	if !isExcluded(r, s.exclude) {
		if s.kept%sampleEvery == 0 {
			s.ends = append(s.ends, end)
		}
		s.kept++
	}
	return nil
}

func isExcluded(r *format.Record, exclude uint32) bool {
	return r.Kind == format.Drawn && exclude&(1<<r.Drawing.Span.Category) != 0
}

// A sieve says which drawings one reading of a file keeps. It may keep too many, since the selector comes after it.
type sieve struct {
	exclude uint32
	// The spans that reach into from..to are kept, if they end in after+1..until.
	from, to     model.Time
	after, until model.Time
}

func openSieve(exclude uint32) sieve {
	return sieve{exclude: exclude, from: math.MinInt64, to: model.NoEnd, after: math.MinInt64, until: model.NoEnd}
}

func (s *sieve) keeps(r *format.Record) bool {
	start, end := route.Extent(r)
	reaches := end >= s.from || r.Kind == format.Plotted // a counter enters a window with its last value
	inWindow := reaches && start <= s.to
	return inWindow && s.owns(r) && !isExcluded(r, s.exclude)
}

// owns reports whether a drawing is this reading's, to keep or to leave out.
func (s *sieve) owns(r *format.Record) bool {
	_, end := route.Extent(r)
	return s.after < end && end <= s.until
}

// sieves returns one for each reading of the file: a single one for a window, or one for each spansPerReading of a split.
func (s *survey) sieves(from, to *time.Duration, spansPerReading int) (sieves []sieve) {
	next := openSieve(s.exclude)
	// Edges are worked out for times from 0 on, and those of a file may be lower.
	whole, origin := clock.Group{End: s.extent.End - s.extent.Start}, model.Time(s.extent.Start)
	if from != nil {
		next.from = origin + min(edge(whole, from, 0), model.Time(whole.End)+1)
	}
	if to != nil {
		next.to = origin + min(edge(whole, to, 0), model.Time(whole.End))
	}
	ends := slices.DeleteFunc(s.ends, func(end model.Time) bool { return end < next.from || end > next.to })
	slices.Sort(ends)
	step := max(spansPerReading/sampleEvery, 1)
	for i := step; spansPerReading > 0 && i < len(ends); i += step {
		next.until = ends[i]
		sieves = append(sieves, next)
		next.after = ends[i]
	}
	next.until = model.NoEnd
	return append(sieves, next)
}
