package route

import (
	"cmp"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/drawn"
	"github.com/tracemend/tracemend/parse/internal/roster"
)

// Extent returns the times of a record that has a Drawing. A span with no end has model.NoEnd.
func Extent(record *format.Record) (start, end model.Time) {
	d := record.Drawing
	if record.Kind == format.Plotted {
		return d.Sample.Time, d.Sample.Time
	}
	return d.Span.Start, d.Span.End
}

// Cover takes a record with a Drawing, but only to know how far its process reaches.
func (r *Router) Cover(record *format.Record) *roster.Process {
	p := r.processOf(record)
	p.Cover(Extent(record))
	r.file.HasEvents, r.placer.sawLate = true, true // drawings come in no order of time
	return p
}

func (r *Router) processOf(record *format.Record) *roster.Process {
	return r.roster.Process(r.roster.WriterOf(record, r.roster.Plain()), record.PID)
}

// draw routes a record of a file that is a timeline already, and reports whether it is one. It needs no place.
func (r *Router) draw(record *format.Record) bool {
	switch record.Kind {
	case format.Drawn, format.Plotted:
		p := r.Cover(record)
		own := r.outbox.copyOfDrawing(record)
		own.Drawing.Span.File = cmp.Or(own.Drawing.Span.File, r.file.Name)
		r.outbox.add(own, p.Writer, p)
		r.file.Lines.Records++
	case format.Arrow:
		r.Arrows.Append(drawn.Arrow{From: record.From, To: record.Key})
	case format.Described:
		p := r.processOf(record)
		p.TakeLegend(record.Legend)
		r.outbox.add(r.outbox.copyOf(record), p.Writer, p)
		r.Deliver() // the legend is the format's to reuse
	default:
		return false
	}
	return true
}

// copyOfDrawing is copyOf for a record with a Drawing.
func (o *outbox) copyOfDrawing(record *format.Record) *format.Record {
	own := o.records.New(record.Kind)
	own.Key, own.Drawing = record.Key, o.drawings.New()
	*own.Drawing = *record.Drawing
	span, first := &own.Drawing.Span, len(o.args)
	o.args = append(o.args, span.Extra...)
	span.Extra, span.Memory = o.args[first:], slices.Clone(span.Memory)
	return own
}
