package format

import (
	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Records is a list of records that owns their memory, so that making one allocates
// nothing. What its methods return is valid until Reset. The zero value is empty.
type Records struct {
	list    []*Record
	records chunked.Arena[Record]
	effects chunked.Arena[Effect]
	works   chunked.Arena[Work]
	text    []byte
	handles []uint64
	args    []model.Arg
}

// Add adds a record of the given kind for a line, and returns it to be filled in.
// It has the line's number, time, ids and form already.
func (rs *Records) Add(kind Kind, line *Line) *Record {
	r := rs.New(kind)
	r.Line, r.Form = line.Number, line.Form
	r.PID, r.TID, r.Rank = line.PID, line.TID, line.Rank
	r.Time, r.Clock, r.Chain = line.Time, line.Clock, line.Chain
	if line.Late {
		r.Flags |= Late
	}
	if line.Doubted {
		r.Flags |= Doubted
	}
	if line.Stale && kind == Enter {
		r.Flags |= Optional // its Exit may have gone by
	}
	return r
}

// New adds an empty record of the given kind, and returns it to be filled in.
func (rs *Records) New(kind Kind) *Record {
	r := rs.records.New()
	r.Kind = kind
	rs.list = append(rs.list, r)
	return r
}

// Pass adds the record that a Folder was given, without a copy.
func (rs *Records) Pass(r *Record) { rs.list = append(rs.list, r) }

// NewEffect returns an empty Effect for one of the records.
func (rs *Records) NewEffect() *Effect { return rs.effects.New() }

// NewWork returns an empty Work for one of the records.
func (rs *Records) NewWork() *Work { return rs.works.New() }

// Keep returns a copy of text for one of the records. Text that lies in the line needs none.
func (rs *Records) Keep(text []byte) string {
	const leastRoom = 4 << 10
	if cap(rs.text)-len(rs.text) < len(text) {
		// Earlier copies stay in the old buffer, since records point into it.
		rs.text = make([]byte, 0, max(len(text), 2*cap(rs.text), leastRoom))
	}
	start := len(rs.text)
	rs.text = append(rs.text, text...)
	return lex.View(rs.text[start:])
}

// AppendHandle is append for a list of one of the records, such as an Effect's Events.
func (rs *Records) AppendHandle(list []uint64, handle uint64) []uint64 {
	const leastRoom = 256
	if len(list) < cap(list) {
		return append(list, handle)
	}
	room := 2*len(list) + 1
	if cap(rs.handles)-len(rs.handles) < room {
		// Earlier lists stay in the old buffer, since records point into it.
		rs.handles = make([]uint64, 0, max(room, 2*cap(rs.handles), leastRoom))
	}
	start, end := len(rs.handles), len(rs.handles)+room
	rs.handles = rs.handles[:end]
	moved := append(rs.handles[start:start:end], list...)
	return append(moved, handle)
}

// NewArgs returns an empty list with room for n arguments, for the Extra of one of the records.
func (rs *Records) NewArgs(n int) []model.Arg {
	const leastRoom = 256
	if cap(rs.args)-len(rs.args) < n {
		// Earlier lists stay in the old buffer, since records point into it.
		rs.args = make([]model.Arg, 0, max(n, 2*cap(rs.args), leastRoom))
	}
	start := len(rs.args)
	rs.args = rs.args[:start+n]
	return rs.args[start : start : start+n]
}

// All returns the records in the order they were added.
func (rs *Records) All() []*Record { return rs.list }

// Reset empties the list, and reuses its memory. A format has no need to call it.
func (rs *Records) Reset() {
	rs.list, rs.text, rs.handles = rs.list[:0], rs.text[:0], rs.handles[:0]
	rs.args = rs.args[:0]
	rs.records.Reset()
	rs.effects.Reset()
	rs.works.Reset()
}
