package model

import (
	"cmp"

	"github.com/tracemend/tracemend/internal/intern"
)

// A stretch is the time from start up to end.
type stretch struct{ start, end Time }

func (s stretch) length() Time { return s.end - s.start }

// within returns the part of s that lies in other. Its length is not positive if there is none.
func (s stretch) within(other stretch) stretch {
	return stretch{max(s.start, other.start), min(s.end, other.end)}
}

// A union measures the time that stretches cover. They must come in the order they start.
type union struct{ total, end Time }

func (u *union) add(s stretch) {
	if s.end > u.end {
		u.total += s.end - max(s.start, u.end)
		u.end = s.end
	}
}

// A mark is the little that is kept of a span after its part has gone. It holds no pointers.
type mark struct {
	stretch
	line int64
	stat uint32 // the index of the statistic that has its name
	file uint32
}

// compareMarks orders by start, and breaks ties so that the order of the spans does not matter.
func compareMarks(a, b *mark) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.end, b.end))
}

// origins numbers the files that marks come from.
type origins struct{ files intern.Table }

func (o *origins) mark(at stretch, st *stat, from Position) mark {
	file, _ := o.files.ID(from.File)
	return mark{at, from.Line, st.index, file}
}

func (o *origins) position(m mark) Position { return Position{o.files.Text(m.file), m.line} }
