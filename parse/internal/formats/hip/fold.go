package hip

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
)

// A folder completes the few records that depend on earlier ones. It holds none back.
type folder struct {
	callers callers
	rings   rings
	free    freeMemory
}

func (f *folder) Fold(r *format.Record, out *format.Records) {
	if r.Effect == starts {
		f.restart(r)
	}
	if r.Form < formCaller && len(f.callers) == 0 {
		out.Pass(r) // as most records do
		return
	}
	switch r.Form {
	case formEnter, formCaller:
		f.callers.enter(r)
		out.Pass(r)
	case formReturn:
		f.callers.exit(r)
		out.Pass(r)
	case formRingPacket, formRingBarrier:
		out.Pass(r) // it comes before what it proves
		f.rings.fold(r, out)
	case formFreeMemory, formFreeLowBits:
		if f.free.fold(r) {
			out.Pass(r)
		}
	default:
		out.Pass(r)
	}
}

// restart forgets what an earlier process with the pid of r has left behind.
func (f *folder) restart(r *format.Record) {
	f.callers = slices.DeleteFunc(f.callers, func(c caller) bool { return c.onThreadOf(r) })
	delete(f.rings.byPID, r.PID)
	delete(f.free.names, r.PID)
}

func (*folder) Flush(format.Break, *format.Records) bool { return false }
