package roctracer

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A toolFolder completes those of the tool's records that depend on other lines.
type toolFolder struct {
	file     toolFile
	dispatch heldDispatch
	causes   causes
}

// A toolFile is what the earlier lines of one file mean for the next.
type toolFile struct {
	number       format.FileNumber
	lastHIP      hipStamp
	hsaIDs       hsaIDs
	expectsStart bool             // a header has come, and no bare time since
	starts       map[int64]uint64 // how many rocTX ranges have started, by pid
}

// A hipStamp tells the lines of two HIP calls apart.
type hipStamp struct {
	begin, end model.Time
	tid        uint64
}

// Fold implements [format.Folder].
func (f *toolFolder) Fold(r *format.Record, out *format.Records) {
	if r.File != f.file.number {
		f.file = toolFile{number: r.File}
	}
	if r.Form != formCounter {
		f.dispatch.release(out)
	}
	if r.Kind == format.Piece {
		f.foldPiece(r, out)
		return
	}
	switch r.Form {
	case formHIP:
		stamp := hipStamp{r.Time, r.End, r.TID}
		if stamp == f.file.lastHIP {
			addDamage(model.DamageRepeated, r.File, r.Line, r.Text, out)
			return
		}
		f.file.lastHIP, r.Text = stamp, ""
	case formHSA:
		f.file.hsaIDs.settle(r)
	case formRocTX:
		f.file.numberRange(r)
	}
	f.causes.note(r)
	out.Pass(r)
}

func (f *toolFolder) foldPiece(r *format.Record, out *format.Records) {
	switch r.Form {
	case formHeader:
		f.file.expectsStart = true
	case formStart:
		if !f.file.expectsStart {
			passAs(format.Output, r, out)
		}
		f.file.expectsStart = false
	case formDispatch:
		f.dispatch.hold(r)
	case formCounter:
		added := f.dispatch.addCounter(r.Name, r.Text)
		if !added {
			passAs(format.Output, r, out)
		}
	}
}

// numberRange gives a rocTX start its id where the build prints 0 on every start. The stops count from 1.
func (f *toolFile) numberRange(r *format.Record) {
	if r.Kind != format.Enter || r.Pairing != format.Keyed {
		return
	}
	if f.starts == nil {
		f.starts = map[int64]uint64{}
	}
	f.starts[r.PID]++
	if r.Key == 0 {
		r.Key = format.Key(f.starts[r.PID])
		r.Flags |= format.Counted
	}
}

// Flush implements [format.Folder].
func (f *toolFolder) Flush(why format.Break, out *format.Records) (more bool) {
	if why >= format.Gap {
		f.dispatch.release(out)
	}
	if why < format.RunEnd {
		return false
	}
	return f.causes.flush(out)
}
