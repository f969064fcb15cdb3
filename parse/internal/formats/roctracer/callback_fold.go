package roctracer

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A callbackFolder puts the parts of each print together, and hands the calls among them to twins.
type callbackFolder struct {
	activity activity
	twins    twins
}

// Fold implements [format.Folder].
func (f *callbackFolder) Fold(r *format.Record, out *format.Records) {
	isCallback := r.Form == formEnter || r.Form == formExit
	switch {
	case r.Kind == format.Piece:
		f.foldPiece(r, out)
	case r.Kind == format.Unreadable:
		out.Pass(r)
	case isCallback && r.CorrelationID != 0:
		f.twins.addCallback(r, out)
	default:
		f.twins.meet(r.PID)
		out.Pass(r)
	}
}

func (f *callbackFolder) foldPiece(r *format.Record, out *format.Records) {
	hasOwner := true
	switch r.Form {
	case formActivity:
		f.releaseActivity(out)
		f.activity.hold(r)
	case formTail:
		hasOwner = f.activity.addTail(r.Text)
	case formValues:
		hasOwner = f.twins.addValues(r)
	}
	if !hasOwner {
		passAs(format.Unreadable, r, out)
	}
}

// releaseActivity passes on the activity record that is held, if any.
func (f *callbackFolder) releaseActivity(out *format.Records) {
	a := &f.activity
	if !a.isHeld {
		return
	}
	a.isHeld = false
	switch {
	case a.isTag:
		if a.externalID != 0 {
			f.twins.addTag(&a.head, a.externalID, out)
		}
	case a.isCall():
		f.twins.join(a.addCall(out), out)
	case a.isOperation():
		f.twins.meet(a.head.PID)
		a.addOperation(out)
	default:
		addDamage(model.DamageFragment, a.head.File, a.head.Line, "an activity record of no known kind: "+string(a.name), out)
	}
}

// Flush implements [format.Folder].
func (f *callbackFolder) Flush(why format.Break, out *format.Records) (more bool) {
	if why >= format.Gap {
		f.releaseActivity(out)
	}
	if why < format.RunEnd {
		return false
	}
	return f.twins.flush(out)
}
