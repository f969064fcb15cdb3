package build

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// collectives holds the tracks of a process's collectives, by communicator.
type collectives map[string]*store.Slots

// maxCollectiveTracks is more communicators than a rank uses for long. Further ones share a track.
const maxCollectiveTracks = 64

// draw adds a collective of which only the call is logged. With no time, it is as wide as its record says.
func (cs *collectives) draw(canvas *store.Canvas, r *format.Record, at *clock.At) {
	s := canvas.Span(model.CategoryCollective, r.Name, at.Position)
	s.Args, s.Text, s.Extra, s.Status = r.Args, r.Text, r.Extra, r.Status
	if r.Effect != nil {
		s.Bytes = r.Effect.Bytes
	}
	s.Track, s.Start, s.End = cs.track(canvas, communicatorOf(r), !at.Timed), at.Drawn(), at.Drawn()
	if !at.Timed {
		s.Timing, s.End = model.TimingOrder, max(s.Start, model.Time(r.EndPlace))
	}
	canvas.Add(s)
}

func communicatorOf(r *format.Record) string {
	for i := range r.Extra {
		if r.Extra[i].Name == model.ArgCommunicator {
			return r.Extra[i].Text
		}
	}
	return ""
}

func (cs *collectives) track(canvas *store.Canvas, communicator string, ticks bool) model.TrackID {
	if (*cs)[communicator] == nil && len(*cs) >= maxCollectiveTracks {
		communicator = ""
	}
	slots := (*cs)[communicator]
	if slots == nil {
		if *cs == nil {
			*cs = collectives{}
		}
		slots = new(store.Slots)
		(*cs)[canvas.Keep(communicator)] = slots
	}
	slot := slots.For(ticks)
	if slot.Made {
		return slot.ID
	}
	name := "collectives"
	if communicator != "" {
		name += ", " + communicator
	}
	if ticks {
		name += label.NotMeasured
	}
	return canvas.Track(slot, model.Track{Kind: model.TrackHost, Name: name}, ticks)
}
