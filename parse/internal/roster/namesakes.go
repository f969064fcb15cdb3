package roster

import (
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// namesakes is the processes that have one pid, or none, and that may all still write.
type namesakes struct {
	all      []*Process // in the order they started
	byThread map[uint64]*Process
}

func (ns *namesakes) add(p *Process) {
	ns.all = append(ns.all, p)
	for _, tid := range p.life.threads {
		ns.byThread[tid] = p
	}
}

// recent returns those that are searched for each record.
func (ns *namesakes) recent() []*Process { return ns.all[max(len(ns.all)-maxAsked, 0):] }

// ProcessOf returns the process of w that wrote a record.
func (r *Roster) ProcessOf(w *Writer, record *format.Record) *Process {
	p := r.Process(w, record.PID)
	if p.namesakes == nil {
		return p
	}
	if p.mayBeMixed && p.awaitsNoExit(record) {
		return p.namesakes.returning(p)
	}
	if record.TID != 0 {
		p = p.namesakes.ofThread(record.TID, p)
	} else if record.Clock != format.NoClock {
		p = p.namesakes.ofTime(record.Time, p)
	}
	w.resume(p)
	return p
}

// ofThread returns the process that has a thread. An id is the address of the thread's stack, and
// each process maps its own at a random place, so a new thread belongs where the nearest one does.
func (ns *namesakes) ofThread(tid uint64, latest *Process) *Process {
	if known := ns.byThread[tid]; known != nil {
		return known
	}
	nearest, least := latest, ^uint64(0)
	for _, p := range slices.Backward(ns.recent()) {
		if p.Writer != latest.Writer { // it seems gone
			continue
		}
		for _, other := range p.life.threads {
			if distance := max(tid, other) - min(tid, other); distance < least {
				nearest, least = p, distance
			}
		}
	}
	ns.byThread[tid] = nearest
	return nearest
}

// ofTime returns the process whose clock a stamp is from, where the hosts of a job share a stream.
func (ns *namesakes) ofTime(t model.Time, latest *Process) *Process {
	const clearlyNearer = 16 // times
	apart := func(p *Process) model.Time { return max(t-p.Last.Time, p.Last.Time-t) }
	if !latest.timed || apart(latest) < otherClock {
		return latest
	}
	nearest, least := latest, apart(latest)/clearlyNearer
	for _, p := range ns.recent() {
		if apart(p) < least {
			nearest, least = p, apart(p)
		}
	}
	return nearest
}

// awaitsNoExit reports whether a record returns from a call that p, which may have company, never entered.
func (p *Process) awaitsNoExit(r *format.Record) bool {
	returns := r.Kind == format.Exit && !r.Flags.Has(format.Helper|format.Alone)
	return returns && r.TID == 0 && !p.life.inCall
}

// returning returns the process that an exit is from, if the latest did not await it. If
// that is the one before, it was not gone, and its further lines are mixed with the latest's.
func (ns *namesakes) returning(latest *Process) *Process {
	before := ns.all[len(ns.all)-2]
	if !before.life.inCall {
		return latest
	}
	latest.Info.Mixed = true
	return before
}
