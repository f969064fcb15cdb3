package export

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

const (
	// verdictRow starts with "GPU" because Perfetto v47 folds any other row outside a process into a closed group.
	verdictRow  = "GPU job verdict"
	verdictHelp = `What went wrong, as "tracemend summary" says it. The slice spans the whole trace, and its width is no time.`
	// verdictLength is about what a wide screen shows of a slice's name.
	verdictLength = 200
)

func isPartial(t *model.Trace) bool {
	return slices.ContainsFunc(t.Processes(), func(p model.Process) bool { return p.Partial })
}

// alarmOf returns the first finding that raises an alarm. A verdict on some of the spans could be false, so they have none.
func alarmOf(t *model.Trace) (alarm model.Finding, ok bool) {
	if t.Len() == 0 || isPartial(t) || t.Check() != nil {
		return alarm, false
	}
	const alarming = 2
	findings := model.Brief(t).Findings
	i := slices.IndexFunc(findings, func(f model.Finding) bool { return f.Urgency >= alarming })
	if i < 0 {
		return alarm, false
	}
	return findings[i], true
}

// verdictOf returns the slice that states the alarm of a trace, or nil. It spans
// the whole trace, so that it can be read wherever the view is.
func verdictOf(t *model.Trace) *model.Span {
	alarm, ok := alarmOf(t)
	if !ok {
		return nil
	}
	text, summary := alarm.Text, model.Brief(t)
	if len(summary.Processes) > 1 && !summary.Job.Alarms() && len(alarm.Processes) > 0 {
		text = display.List(alarm.Processes, 3) + ": " + text
	}
	s := &model.Span{Category: model.CategoryVerdict, Timing: model.TimingOrder, Position: alarm.Position, Text: text}
	s.Name = display.Name(strings.ToValidUTF8(text, "\ufffd"), verdictLength)
	s.Start, s.End = boundsOf(t)
	return s
}

// boundsOf returns the times that a trace with a verdict covers. They go a
// little beyond its last span, which would otherwise be cut by the edge of the view.
func boundsOf(t *model.Trace) (first, last model.Time) {
	first = model.NoEnd
	for i := range t.Len() {
		start, end := drawnExtent(t, i)
		first, last = min(first, start), max(last, end)
	}
	const share, least = 25, 1000 // 4% is some 50 pixels, and viewers round to a microsecond
	margin := max((last-first)/share, least)
	return first, last + min(margin, model.NoEnd-1-last)
}

// drawnExtent returns the times of span i, and takes one with no end for an instant.
func drawnExtent(t *model.Trace, i int) (start, end model.Time) {
	_, start, end = t.Extent(i)
	if end == model.NoEnd {
		return start, start
	}
	return start, end
}

// A View is the part of a trace that shows what its verdict is about.
type View struct {
	// Span is the one on the line that the verdict names.
	Span model.Span
	// From and To are the times to show.
	From, To model.Time
	// Row is the name of the row that states the verdict.
	Row string
}

// VerdictView returns where a viewer should open a trace. It reports false
// if the trace states no verdict, or no span starts on the line that this names.
func VerdictView(t *model.Trace) (View, bool) {
	alarm, ok := alarmOf(t)
	if !ok {
		return View{}, false
	}
	span, ok := spanAt(t, alarm.Position)
	if !ok {
		return View{}, false
	}
	first, last := boundsOf(t)
	owner := t.Process(t.Track(span.Track).Process)
	from, to := leadUp(t, &span), min(max(owner.End, span.Start), last)
	const share = 10 // of the view, on either side
	margin := max((to-from)/share, 1)
	return View{span, max(from-margin, first), to + min(margin, last-to), verdictRow}, true
}

// spanAt returns the span that starts at a position. One that failed or never finished is preferred.
func spanAt(t *model.Trace, at model.Position) (found model.Span, ok bool) {
	for i := range t.Len() {
		if t.Position(i) != at {
			continue
		}
		s := t.At(i)
		if !ok || s.Status > found.Status {
			found, ok = s, true
		}
	}
	return found, ok
}

// leadUp returns the start of the last spans that the process of s began before it.
func leadUp(t *model.Trace, s *model.Span) model.Time {
	const shown = 40 // so many can be read side by side
	tracks := t.Tracks()
	starts := []model.Time{s.Start}
	for i := range t.Len() {
		track, start, _ := t.Extent(i)
		if start < s.Start && tracks[track].Process == tracks[s.Track].Process {
			starts = append(starts, start)
		}
	}
	slices.Sort(starts)
	return starts[max(len(starts)-1-shown, 0)]
}
