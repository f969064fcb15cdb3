package timeline

import (
	"github.com/tracemend/tracemend/model"
)

// A writer is the processes behind one label, or behind none. They share a clock.
type writer struct {
	name      string
	pid       int64 // from the label or the file's name
	run       *run
	clock     int
	processes map[int64]*process
	list      []*process
	latest    *process
	placer

	lost       uint64 // records that may be missing so far
	lostBefore uint64 // the same, as of the last record
	notes
	session
	postponed postponed
	blamed    blame
}

// A process outlives its run only in order to be named.
type process struct {
	info model.Process
	w    *writer
	*state
}

type state struct {
	format   *Format
	first    model.Time
	last     moment
	timed    bool
	threads  map[uint64]*thread
	order    []*thread // all of them, lanes included
	lanes    []*thread // for calls that name no thread
	busy     []*thread // those inside a call
	nobody   *thread   // for other lines that name none
	spinning *thread   // the lane whose host wait the next line ends
	deferred []deferredWait
	due      []target // what deferred waits have just proven
	ranges   map[uint64]*call
	spans    trackID // ranges that no one thread owns
	faults   [2]trackID
	probes   probes
	device
	memory
	late
}

// A thread is a real one, or a lane that stands in for one the log does not name.
type thread struct {
	p      *process
	tid    uint64
	lane   int // from 1; 0 for a real thread
	tracks [3]trackID
	stack  []*call
	busyAt int // its index in p.busy, plus one

	spin, event hostWait
	gpu         int
	knowsGPU    bool
	overflowed  bool
	current     workRef // what it is submitting
	args        []byte  // kernel arguments that have no kernel yet
	argsLine    int64
	argsAt      moment
}

// The tracks of a thread.
const (
	trackTimed     = iota
	trackTicks     // spans with no times
	trackUncertain // spans with times that may be another call's
)

func (t *Timeline) newProcess(w *writer, pid int64) *process {
	p := &process{w: w, state: &state{}}
	p.info = model.Process{ID: t.b.AddProcess(model.Process{}), PID: pid, Clock: w.clock}
	t.all = append(t.all, p)
	return p
}

// processOf finds a process. Records with no pid belong to the only process
// there is; once there are several, they get one of their own.
func (t *Timeline) processOf(pid int64) *process {
	w := t.w
	if pid == 0 {
		if pid = t.filePID; pid == 0 && len(w.list) == 1 {
			return w.list[0]
		}
	}
	if p := w.latest; p != nil && p.info.PID == pid && pid != 0 {
		return p
	}
	p := w.processes[pid]
	switch {
	case p != nil:
	case len(w.list) == 1 && w.processes[0] != nil:
		p = w.list[0]
		delete(w.processes, 0)
		p.info.PID, w.processes[pid] = pid, p
	default:
		p = t.newProcess(w, pid)
		w.processes[pid], w.list = p, append(w.list, p)
	}
	w.latest = p
	return p
}

func (t *Timeline) threadOf(s *Source) *thread {
	slot := &t.threads[(s.TID+uint64(s.PID)<<40)*0x9e3779b97f4a7c15>>58]
	if th := *slot; th != nil && th.tid == s.TID && th.p.info.PID == s.PID && th.p.w == t.w && s.PID != 0 {
		return th
	}
	p := t.processOf(s.PID)
	th := p.threads[s.TID]
	if th == nil {
		if p.threads == nil {
			p.threads = map[uint64]*thread{}
		}
		th = p.newThread()
		th.tid, p.threads[s.TID] = s.TID, th
	}
	*slot = th
	return th
}

func (p *process) newThread() *thread {
	th := &thread{p: p}
	p.order = append(p.order, th)
	return th
}

// freeLane returns the first lane with no call open.
func (p *process) freeLane() *thread {
	for _, lane := range p.lanes {
		if len(lane.stack) == 0 {
			return lane
		}
	}
	lane := p.newThread()
	p.lanes = append(p.lanes, lane)
	lane.lane = len(p.lanes)
	return lane
}

// actor returns the thread to credit with a line: its own or, if it names none,
// the only one inside a call that passes test.
func (p *process) actor(th *thread, test func(*call) bool) *thread {
	if th != nil {
		return th
	}
	if len(p.busy) == 1 {
		return p.busy[0]
	}
	if test != nil && len(p.busy) <= maxLanes {
		for _, other := range p.busy {
			if test(other.top()) {
				if th != nil {
					return p.unknownThread()
				}
				th = other
			}
		}
	}
	if th == nil {
		return p.unknownThread()
	}
	return th
}

func (p *process) unknownThread() *thread {
	if p.nobody == nil {
		p.nobody = p.newThread()
	}
	return p.nobody
}

func (th *thread) top() *call {
	if len(th.stack) == 0 {
		return nil
	}
	return th.stack[len(th.stack)-1]
}

func (t *Timeline) threadTrack(th *thread, which int) model.TrackID {
	if th.tracks[which] == 0 {
		th.tracks[which] = t.addTrack(th.describe(which), th.p.w, which == trackTicks)
	}
	return th.tracks[which].model()
}

// processTrack returns one of the tracks that a process has only one of.
func (t *Timeline) processTrack(p *process, id *trackID, kind model.TrackKind, name string, ticks bool) model.TrackID {
	if *id == 0 {
		*id = t.addTrack(model.Track{Process: p.info.ID, Kind: kind, Name: name}, p.w, ticks)
	}
	return id.model()
}

// Header takes a line that only says that a process began.
func (t *Timeline) Header(s *Source) {
	if s.PID != 0 {
		t.processOf(s.PID).adopt(t.format)
	}
}

// Explain says why the current file has records but no events.
func (t *Timeline) Explain(reason string) { t.Reason = reason }
