package model

import (
	"slices"

	"github.com/tracemend/tracemend/internal/chunked"
)

// A Draft is a span in a [Builder] that may still change. It is valid until the next Build.
type Draft uint32

// AddDraft is Add for a span that later records may add to.
func (b *Builder) AddDraft(s *Span) Draft {
	b.Add(s)
	return Draft(b.t.spans.rows.Len() - 1)
}

// Load fills s with a draft as it stands.
func (b *Builder) Load(d Draft, s *Span) {
	*s = Span{}
	b.t.spans.load(int(d), s)
}

// Extent returns the id and times of a draft, at a fraction of the cost of Load.
func (b *Builder) Extent(d Draft) (id SpanID, start, end Time) {
	r := b.t.spans.row(int(d))
	return b.t.spans.id(r), r.start, b.t.spans.end(r)
}

// Replace puts a copy of *s in the place of a draft, whose id it keeps. If s is nil, Build leaves the draft out.
func (b *Builder) Replace(d Draft, s *Span) {
	st := &b.t.spans
	r := st.row(int(d))
	if s == nil {
		b.dropped = append(b.dropped, d)
		return
	}
	b.unnoted = b.unnoted || s.Track != r.track || s.Start != r.start || s.End != st.end(r)
	st.write(r, st.id(r), s)
}

// dropDrafts takes out those that were replaced with nothing.
func (b *Builder) dropDrafts() {
	if len(b.dropped) == 0 {
		return
	}
	slices.Sort(b.dropped)
	var kept chunked.List[row]
	i, dropped := Draft(0), slices.Compact(b.dropped)
	for r := range b.t.spans.rows.Drain() {
		if len(dropped) > 0 && dropped[0] == i {
			dropped = dropped[1:]
		} else {
			kept.Append(*r)
		}
		i++
	}
	b.t.spans.rows, b.dropped, b.unnoted = kept, nil, true
}
