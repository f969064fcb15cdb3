package rocprof

import "github.com/tracemend/tracemend/parse/format"

// A tableFolder adds to a writer's rows what only other rows can tell.
type tableFolder struct {
	agents   agents
	rounding rounding
}

func (f *tableFolder) Fold(r *format.Record, out *format.Records) {
	f.agents.noteSession(r.Session)
	switch {
	case r.Form == formHeader:
		f.rounding.release(out)
		f.rounding = rounding{}
		out.Pass(r)
	case r.Kind == format.Piece:
		f.agents.learn(r)
	case r.Kind == format.Output || r.Kind == format.Unreadable:
		out.Pass(r)
	default:
		f.agents.resolve(r)
		f.rounding.take(r, out)
	}
}

func (f *tableFolder) Flush(why format.Break, out *format.Records) (more bool) {
	if why >= format.Gap {
		f.rounding.release(out)
	}
	return false
}
