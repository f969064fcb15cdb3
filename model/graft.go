package model

import (
	"bytes"

	"github.com/tracemend/tracemend/internal/graft"
)

func init() {
	graft.Move = func(into, from graft.Builder, plan graft.Plan) {
		into.(*Builder).move(from.(*Builder), plan)
	}
}

// move is [graft.Move]. It changes each event where it lies, and then takes over the lists.
func (b *Builder) move(from *Builder, plan graft.Plan) {
	source := &from.t
	for i := range source.spans.rows.Len() {
		b.replant(&source.spans, source.spans.rows.At(i), &plan)
	}
	for i := range source.flows.Len() {
		f := source.flows.At(i)
		f.From += SpanID(plan.SpanOffset)
		f.To += SpanID(plan.SpanOffset)
	}
	for i := range source.counters.Len() {
		c := source.counters.At(i)
		track := plan.Tracks[c.Track]
		c.Track = TrackID(track.To)
		if track.Place != nil {
			c.Time = Time(track.Place(int64(c.Time)))
		}
	}
	for i := range source.allocations.Len() {
		source.allocations.At(i).Process += ProcessID(plan.ProcessOffset)
	}

	b.t.spans.take(&source.spans)
	b.t.damage.take(&source.damage)
	b.t.flows.Take(&source.flows)
	b.t.counters.Take(&source.counters)
	b.t.allocations.Take(&source.allocations)
}

// replant gives a row of st the id, track and times that it is to have in b.
func (b *Builder) replant(st *store, r *row, plan *graft.Plan) {
	id := st.id(r) + SpanID(plan.SpanOffset)
	r.id = st.narrow(uint64(id))
	b.lastID = max(b.lastID, id)

	track := &plan.Tracks[r.track]
	r.track = TrackID(track.To)
	if track.Moved && r.timing() == TimingMeasured {
		r.loseMeasuredPlace()
	}
	if track.Place != nil {
		st.place(r, track.Place)
	}
	b.note(r.track, r.start, st.end(r))
}

// place turns the ticks of a row into times.
func (st *store) place(r *row, timeOf func(tick int64) int64) {
	start, end := Time(timeOf(int64(r.start))), st.end(r)
	switch {
	case end == NoEnd:
	case r.timing() == TimingDuration || end == r.start:
		end += start - r.start
	default:
		end = Time(timeOf(int64(end)))
	}
	st.setTimes(r, start, end)
}

const (
	// fewRows is the most that are copied. Blocks and names of their own would
	// take more memory than so few spans do, and a trace may have thousands of small runs.
	fewRows = 1 << 10
	// maxSharedBlocks leaves half of the numbers that a row has for blocks to those of full size.
	maxSharedBlocks = 1 << (blockBits - 1)
)

// take appends the spans of from, and leaves it empty.
func (st *store) take(from *store) {
	switch {
	case st.rows.Len() == 0:
		*st = *from
	case from.rows.Len() <= fewRows || len(st.blocks)+len(from.blocks) > maxSharedBlocks:
		st.copySpans(from)
	default:
		st.shareBlocks(from)
	}
	*from = store{}
}

func (st *store) copySpans(from *store) {
	for i := range from.rows.Len() {
		var s Span
		from.load(i, &s)
		st.add(s.ID, &s)
	}
}

// shareBlocks moves the rows of from, and leaves their text in the blocks that it is in.
func (st *store) shareBlocks(from *store) {
	from.seal()
	for i := range from.rows.Len() {
		r := from.rows.At(i)
		r.id = st.narrow(from.widen(r.id))
		r.length = st.narrow(from.widen(r.length))
		r.raiseBlock(len(st.blocks))
	}
	st.rows.Take(&from.rows)
	st.blocks = append(st.blocks, from.blocks...)
	st.size += from.size + from.names.Size()
}

// seal lets go of the memory that only further spans would need.
func (st *store) seal() {
	st.names.Seal()
	open := &st.blocks[st.open]
	used := min(st.packer.at+maxUint, len(open.text)) // an unpacker reads that far ahead
	st.size -= int64(len(open.text) - used)
	open.text = bytes.Clone(open.text[:used])
}
