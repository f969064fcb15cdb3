package timeline

import (
	"fmt"
	"path"
	"strconv"

	"github.com/tracemend/tracemend/model"
)

func (th *thread) describe(which int) model.Track {
	track := model.Track{Process: th.p.info.ID, Kind: model.TrackHost}
	switch {
	case th.tid >= 1<<32:
		track.Name = fmt.Sprintf("thread %#x", th.tid)
	case th.tid != 0:
		track.Name = fmt.Sprintf("thread %d", th.tid)
	case th.lane == 0:
		track.Name = "host, thread unknown"
	case th.lane == 1:
		track.Name = "host calls"
	default:
		track.Name = fmt.Sprintf("host calls, lane %d", th.lane)
	}
	if th.tid != 0 {
		track.Kind, track.TID = model.TrackThread, th.tid
	}
	switch which {
	case trackTicks:
		track.Name += notMeasured
	case trackUncertain:
		track.Name += ", pairing unsure" + notMeasured
	}
	return track
}

// adopt takes what a format says about its processes, where no other has yet.
func (p *process) adopt(f *Format) {
	if p.format = f; p.info.Runtime == "" {
		p.info.Runtime, p.info.Advice = f.Runtime, f.Advice
	}
}

// describe brings p.info up to date.
func (p *process) describe() {
	first, last := p.first, p.last.time
	if p.info.Untimed = !p.timed; !p.last.timed && p.last.tick != 0 {
		last = max(last, p.w.place(p.last.tick))
	}
	if first != 0 && (p.info.End == 0 || first < p.info.Start) {
		p.info.Start, p.info.End = first, max(first, p.info.End)
	}
	if last > p.info.End {
		if p.info.End == 0 {
			p.info.Start = last
		}
		p.info.End = last
	}
	if !p.faulted {
		p.info.Accounted = p.accounted
	}
}

// name returns what people would call the process: its rank, host or file, and
// its pid where that is needed to tell it from others.
func (p *process) name(severalRuns bool) string {
	w, pid := p.w, p.info.PID
	name := w.name
	switch {
	case name == "" && (severalRuns || p.info.Unowned):
		name = w.run.name
	case severalRuns:
		name += " (" + w.run.name + ")"
	}
	if len(w.list) == 1 && w.processes[0] == p {
		pid, p.info.PID = w.pid, w.pid
	}
	switch {
	case p.info.Unowned && w.name == "" && !severalRuns:
		return "no one process"
	case p.info.Unowned && len(w.list) > 0:
		return name + ", no one process"
	case name != "" && len(w.list) <= 1:
		return name
	case name != "":
		name += ", "
	}
	switch {
	case pid != 0:
		return name + "pid " + strconv.FormatInt(pid, 10)
	case len(w.list) > 1:
		return name + "process unknown"
	case w.sessionName() != "":
		return w.sessionName()
	}
	return path.Base(w.run.name)
}

// Describe records the GPU or the runtime version that a record names, if not "".
func (t *Timeline) Describe(s *Source, gpu, runtime string) {
	p := t.processOf(s.PID)
	p.adopt(t.format)
	if gpu != "" && p.info.GPU == "" {
		p.info.GPU = t.keep(gpu)
	}
	if runtime != "" {
		p.info.Runtime = t.keep(runtime)
	}
}
