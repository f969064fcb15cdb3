package export

import "github.com/tracemend/tracemend/model"

// The viewer draws every slice as a solid bar, in a colour that follows from its name. So spans whose
// widths are no run times are drawn under a caption: a slice that says so wherever it is in view.
const (
	captionName     = "not measured: the widths below are not run times"
	captionCategory = "caption"
	// categoryCaption stands for captionCategory in a span. No trace holds one.
	categoryCaption = model.CategoryVerdict + 1
)

// A caption starts with a span, and covers it and the unmeasured ones that follow on its lane.
type caption struct {
	span uint32
	end  model.Time
}

// A captioner finds the captions of one lane.
type captioner struct {
	latest  int        // the place of its last caption in the bucket's list, plus 1
	mayGrow bool       // no other bar has come since, and none encloses it
	busy    model.Time // until when bars without a caption last
}

// findCaptions lists the captions of a bucket whose slots have their lanes.
// A span with no end needs none, since the viewer fades it out.
func (l *layout) findCaptions(b *bucket) {
	lanes := make([]captioner, b.lanes)
	for _, s := range l.slots[b.from:b.to] {
		_, start, end := l.trace.Extent(int(s.span))
		c := &lanes[s.lane]
		isCovered := c.latest > 0 && start < b.captions[c.latest-1].end
		switch {
		case start == end || isCovered:
		case end == model.NoEnd || l.trace.Timing(int(s.span)) <= model.TimingDuration:
			c.mayGrow, c.busy = false, max(c.busy, end)
		case c.mayGrow:
			b.captions[c.latest-1].end = end
		default:
			b.captions = append(b.captions, caption{s.span, end})
			c.latest = len(b.captions)
			c.mayGrow = start >= c.busy
		}
	}
}

func (l *layout) listCaptions(buckets []bucket) {
	l.captions = map[uint32]model.Time{}
	for _, b := range buckets {
		for _, c := range b.captions {
			l.captions[c.span] = c.end
		}
	}
}

// captionOver returns the caption that starts with a span, or nil.
func (l *layout) captionOver(at slot, s *model.Span) *model.Span {
	if s.Timing <= model.TimingDuration {
		return nil
	}
	end, ok := l.captions[at.span]
	if !ok {
		return nil
	}
	return &model.Span{Category: categoryCaption, Timing: model.TimingOrder, Name: captionName, Start: s.Start, End: end, Position: s.Position}
}
