package formattest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

// An event is what a span or a counter sample says, without what depends on its place in a file.
type event struct {
	name string
	pid  int64
	// start and end are 0 unless they are clock readings.
	start, end model.Time
	// values holds its arguments, result and so on, each with its name.
	values []string
}

func (e event) String() string {
	return fmt.Sprintf("%q of pid %d, from %d to %d, with %q", e.name, e.pid, e.start, e.end, e.values)
}

func readEvents(ctx context.Context, f *format.Format, log string) ([]event, error) {
	trace, err := parse.Read(ctx, strings.NewReader(log), parse.Formats(f))
	if err != nil {
		return nil, err
	}
	var events []event
	for span := range trace.Spans() {
		if span.Category != model.CategoryOutput && span.Category != model.CategoryDamage {
			events = append(events, spanEvent(&span, trace.Process(trace.Track(span.Track).Process)))
		}
	}
	for sample := range trace.Counters() {
		track := trace.Track(sample.Track)
		events = append(events, sampleEvent(sample, track, trace.Process(track.Process)))
	}
	return events, nil
}

func spanEvent(s *model.Span, p model.Process) event {
	e := event{name: s.Name, pid: p.PID}
	if s.Timing == model.TimingMeasured {
		e.start = s.Start
		if s.End != model.NoEnd {
			e.end = s.End
		}
	}
	texts := []model.Arg{
		model.TextArg("args", s.Args), model.TextArg("result", s.Result),
		model.TextArg("outputs", s.Outputs), model.TextArg("text", s.Text),
	}
	for _, arg := range append(texts, s.Extra...) {
		if value := arg.Value(); value != "" {
			e.values = append(e.values, arg.Name+"="+value)
		}
	}
	return e
}

func sampleEvent(c model.Counter, track model.Track, p model.Process) event {
	value := model.IntArg("value", c.Value)
	if track.Kind == model.TrackNumber {
		value = model.FloatArg("value", c.Number)
	}
	e := event{name: track.Name, pid: p.PID, values: []string{"value=" + value.Value()}}
	if !p.Untimed {
		e.start, e.end = c.Time, c.Time
	}
	return e
}

// isPartOf reports whether e says nothing that whole, an event of the same name, does not.
func (e event) isPartOf(whole event) bool {
	if e.pid != 0 && e.pid != whole.pid {
		return false
	}
	// A call that has lost one of its lines may be drawn at the other.
	for _, at := range []model.Time{e.start, e.end} {
		if at != 0 && at != whole.start && at != whole.end {
			return false
		}
	}
	isNew := func(value string) bool { return !slices.Contains(whole.values, value) }
	return !slices.ContainsFunc(e.values, isNew)
}

func score(want, got []event) Score {
	missing, byName := map[string]int{}, map[string][]event{}
	for _, e := range want {
		missing[e.String()]++
		byName[e.name] = append(byName[e.name], e)
	}
	s := Score{Events: len(want)}
	for _, e := range got {
		switch text := e.String(); {
		case missing[text] > 0:
			missing[text]--
			s.Recovered++
		case !slices.ContainsFunc(byName[e.name], e.isPartOf):
			s.Invented = append(s.Invented, text)
		}
	}
	return s
}
