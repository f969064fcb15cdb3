package build

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// notes draws one writer's output and damage.
type notes struct {
	canvas         *store.Canvas
	output, damage store.Slot
}

// maxName is the most of its first line that names an output event.
const maxName = 200

func (n *notes) drawOutput(r *format.Record, at *clock.At) {
	firstLine := lex.Trim(lex.Before(r.Text, '\n'))
	s := n.canvas.Span(model.CategoryOutput, lex.Clip(firstLine, maxName), at.Position)
	s.Text, s.Extra = r.Text, r.Extra
	n.draw(s, &n.output, "program output"+label.NotMeasured, at.Tick)
}

func (n *notes) recordDamage(r *format.Record, at *clock.At) {
	n.canvas.Damage(model.DamageKind(r.Name), at.Position, r.Text, at)
}

func (n *notes) drawDamage(sighting *store.Sighting) {
	s := n.canvas.Span(model.CategoryDamage, string(sighting.Kind), sighting.Position)
	s.Text = sighting.Text
	n.draw(s, &n.damage, "damage in the log"+label.NotMeasured, sighting.Tick)
}

func (n *notes) draw(s *model.Span, slot *store.Slot, trackName string, tick model.Time) {
	track := n.canvas.Track(slot, model.Track{Kind: model.TrackNotes, Name: trackName}, true)
	n.canvas.AddInstant(s, track, clock.Moment{Tick: tick})
}
