package model

import (
	"errors"
	"fmt"

	"github.com/tracemend/tracemend/internal/chunked"
)

// ErrInvalid is wrapped by every error of [Trace.Check].
var ErrInvalid = errors.New("invalid trace")

// Check reports the first way in which t breaks the rules of the model.
// Traces from package parse always pass.
func (t *Trace) Check() error {
	if problem := t.problem(); problem != "" {
		return fmt.Errorf("%w: %s", ErrInvalid, problem)
	}
	return nil
}

func (t *Trace) problem() string {
	for _, track := range t.tracks {
		if int(track.Process) >= len(t.processes) || track.Kind > TrackCount {
			return fmt.Sprintf("track %q has an unknown process or kind", track.Name)
		}
	}
	var seen chunked.Index
	for i := range t.Len() {
		r := t.spans.rows.At(i)
		problem := t.spanProblem(r)
		if seen.Get(uint64(r.id)) != 0 {
			problem = "repeats an id"
		}
		if problem != "" {
			s := t.At(i)
			return fmt.Sprintf("span %d %q (%s) %s", s.ID, s.Name, s.Position, problem)
		}
		seen.Set(uint64(r.id), 1)
	}
	for f := range t.Flows() {
		if f.From == 0 || f.To == 0 || f.From == f.To {
			return fmt.Sprintf("the flow from span %d to span %d needs two ends", f.From, f.To)
		}
	}
	for c := range t.Counters() {
		if int(c.Track) >= len(t.tracks) || t.tracks[c.Track].Kind < TrackBytes || c.Time < 0 {
			return fmt.Sprintf("the sample at %d is on no counter track, or before time 0", c.Time)
		}
	}
	return ""
}

func (t *Trace) spanProblem(r *row) string {
	switch {
	case int(r.track) >= len(t.tracks):
		return "is on an unknown track"
	case t.tracks[r.track].Kind >= TrackBytes:
		return "is on a counter track"
	case r.start < 0 || r.start == NoEnd:
		return "starts outside the clock's range"
	case r.end < r.start:
		return "ends before it starts"
	case r.end == NoEnd && r.status != StatusUnfinished:
		return "has no end but is not unfinished"
	case r.category >= categoryCount || r.timing > TimingOrder || r.status > StatusUnfinished || r.direction >= directionCount:
		return "has an unknown category, timing, status or direction"
	}
	return ""
}
