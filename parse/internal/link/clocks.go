package link

import (
	"github.com/tracemend/tracemend/internal/graft"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/roster"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// settle gives the track of a guest to its process, and returns how the times of any track are drawn.
// The name of a track of spans says if they are moved.
func settle(track *store.Track, run *roster.Roster) clock.Shift {
	shift := run.Writers[track.Writer].MainShift()
	if g := run.Guest(track.Guest); g != nil {
		track.Process, shift = g.Home.Info.ID, g.Shift
	}
	if track.Ticks {
		return clock.Shift{}
	}
	if shift.Moved && track.Kind < model.TrackBytes {
		track.Name += label.NotPlaced
	}
	return shift
}

// move has the events of a track shifted, if they are of another clock.
func move(track *graft.Track, shift clock.Shift) {
	if shift.Moved {
		track.Moved = true
		track.Place = func(t int64) int64 { return int64(shift.Apply(model.Time(t))) }
	}
}

// unproved returns how much of the end of a rank its lead does not bear out, nor any part that shares the lead's clock.
func (r *rank) unproved() model.Time {
	lead := r.lead()
	if len(r.parts) == 1 || lead.proved == 0 {
		return lead.Unproved
	}
	var reach clock.Reach
	for _, part := range r.parts {
		reach.Drawn = max(reach.Drawn, part.End)
		if part.Clock == lead.Clock {
			reach.Proved = max(reach.Proved, part.proved)
		}
	}
	return reach.Drawn - reach.Proved
}
