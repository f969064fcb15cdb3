package mend

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// uneven mends a line that is one process's head and the next one's tail, where blocks
// have no fixed size. It needs records that name their process, to see that it changes.
type uneven struct{ shared }

// split holds the start of l and passes on its end, and reports whether l was such a line.
func (u *uneven) split(l *scan.Line) bool {
	st := u.win.stream
	if !st.uneven {
		return false
	}
	next := u.win.nextText()
	if !st.changesTo(next) {
		return false
	}
	waiting := st.headOf(next.Process())
	if waiting == nil && u.judge.fit(l) >= shape.Loose {
		return false
	}
	own := u.headOf(l)
	if waiting == nil || !u.join(waiting, l, own) {
		u.lose(waiting, l, own)
		st.process = next.Process()
	}
	return true
}

// headOf returns the start of l, with a cut near where it stops looking familiar.
func (u *uneven) headOf(l *scan.Line) *head {
	h := u.out.newHead(l, l.Raw)
	from, to := u.judge.cutRange(l)
	h.process, h.from = u.win.stream.process, from
	h.text = h.text[:min(to+slack, from+maxCuts, len(h.text))]
	return h
}

// join gives the end of l to waiting and holds own, its start, if the place is clear enough.
// Even if not, it may narrow down the cut of own.
func (u *uneven) join(waiting *head, l *scan.Line, own *head) bool {
	found := u.judge.matchEnd(waiting, l)
	if found.fit >= shape.Loose {
		own.text, own.from = strings.Clone(l.Raw[:found.to]), found.from
	}
	if found.fit != shape.Exact || !found.sameText && !found.sameRecord {
		return false
	}
	u.win.stream.remove(waiting)
	joined := u.out.lineOf(waiting, found.text)
	joined.Note = scan.NoteTorn
	if !found.sameText {
		broken(joined, 0)
	}
	u.out.hold(own)
	u.out.emitJoined(joined, l.Offset+int64(found.to))
	return true
}

// lose holds own, the start of l, and reports the end as a fragment. waiting is the head that it belonged to, or nil.
func (u *uneven) lose(waiting *head, l *scan.Line, own *head) {
	u.out.giveUp(u.win.stream, func(h *head) bool { return h == waiting })
	own.count = 0
	u.out.hold(own)
	end := u.win.scanner.Arena.NewLine()
	end.Writer, end.Number, end.Count = l.Writer, l.Number, l.Count
	end.Text, end.Offset = l.Text, l.Offset
	end.Discard(scan.NoteFragment)
	if waiting == nil {
		end.Lost = 1
	}
	u.out.emit(end)
}
