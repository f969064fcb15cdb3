package mend

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clean"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// junk keeps what is readable on either side of binary data.
type junk struct {
	shared
	scratch []byte
}

// split passes on l up to the first record after its junk, and returns the rest, or nil.
func (j *junk) split(l *scan.Line) (rest *scan.Line) {
	for l.Junk {
		if l.Glued == 0 {
			j.pass(l, len(l.Raw))
			return nil
		}
		j.pass(l, int(l.Glued))
		l = j.win.part(l, int(l.Glued), len(l.Raw))
	}
	return l
}

// pass passes on l.Raw[:end], which holds at most one record.
func (j *junk) pass(l *scan.Line, end int) {
	var odd clean.Oddities
	j.scratch, odd = clean.Append(j.scratch[:0], l.Raw[:end])
	if !odd.Any() { // the junk comes after another record's start
		first := j.win.part(l, 0, end)
		if first.Is != format.Whole || j.judge.fit(first) != shape.Exact {
			broken(first, scan.Many)
		}
		j.out.emit(first)
		return
	}
	from := 0
	if first := j.win.part(l, 0, odd.First); first.Kind == scan.Record {
		j.out.emit(broken(first, scan.Many))
		from = odd.First
	}
	data := j.win.part(l, from, end)
	data.Discard(scan.NoteJunk)
	data.Lost = scan.Many
	j.out.emit(data)
}
