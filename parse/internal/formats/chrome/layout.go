package chrome

import (
	"cmp"
	"strings"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A layout turns the pids and tids of a document into processes and rows. They need not be the
// same: writers make up pids for their devices. Names may come last, so they are looked up at the end.
type layout struct {
	processes []*process
	byPID     map[string]*process
	places    map[address]*place
	latest    *place
	labels    map[string]*event // the process_name of each pid
}

type address struct{ pid, tid string }

// A place is a pid and a tid of the file.
type place struct {
	address
	label  *event // its thread_name
	order  int64  // its thread_sort_index
	thread *row   // nil until it is used as a thread
	// work and beside are its rows if it is used as a stream of a device.
	work, beside *row
	slices       chunked.List[extent] // see flows
}

// A process is one that the trace will show.
type process struct {
	number int64 // from 1
	pid    string
	info   model.Process
	device int64 // the first that it used, or -1
	isHost bool  // see kineto
	rows   []*row
	byName map[model.Track]*row
}

// A row is a track, whose ID counts within its process.
type row struct {
	model.Track
	process    *process
	place      *place // of a thread
	longKernel model.Span
}

func (l *layout) place(e *event) *place {
	at := address{e.pid, e.tid}
	if l.latest != nil && l.latest.address == at {
		return l.latest
	}
	p := l.places[at]
	if p == nil {
		if l.places == nil {
			l.places = map[address]*place{}
		}
		p = &place{address: address{strings.Clone(e.pid), strings.Clone(e.tid)}}
		l.places[p.address] = p
	}
	l.latest = p
	return p
}

// takeMetadata keeps names, and the order of threads, which tells our own tracks apart.
//
//	{"ph": "M", "name": "thread_name", "pid": 701, "tid": 4964, "args": {"name": "python"}}
func (l *layout) takeMetadata(e *event) {
	switch e.name {
	case "thread_name":
		l.place(e).label = e.kept()
	case "thread_sort_index":
		l.place(e).order = e.arg("sort_index").Int
	case "process_name":
		if l.labels == nil {
			l.labels = map[string]*event{}
		}
		label := e.kept()
		l.labels[label.pid] = label
	}
}

// nameIn returns the name that a metadata event gives. The event may be nil.
func nameIn(label *event) string {
	if label == nil {
		return ""
	}
	return strings.TrimSpace(label.arg("name").Value())
}

func (l *layout) processOf(at *place) *process { return l.process(at.pid) }

func (l *layout) process(pid string) *process {
	p := l.byPID[pid]
	if p == nil {
		p = l.addProcess()
		l.identify(p, pid)
	}
	return p
}

// addProcess adds a process whose pid is not known yet.
func (l *layout) addProcess() *process {
	p := &process{number: int64(len(l.processes) + 1), device: -1, byName: map[model.Track]*row{}}
	l.processes = append(l.processes, p)
	return p
}

func (l *layout) identify(p *process, pid string) {
	if l.byPID == nil {
		l.byPID = map[string]*process{}
	}
	p.pid, p.info.PID = strings.Clone(pid), max(parseWhole(pid), 0)
	l.byPID[p.pid] = p
}

// row returns the row of p that is described as track is. An ID in that only tells rows of one name apart.
func (p *process) row(track model.Track) *row {
	r := p.byName[track]
	if r == nil {
		track.Name = strings.Clone(track.Name)
		r = &row{Track: track, process: p}
		r.ID = model.TrackID(len(p.rows))
		p.rows, p.byName[track] = append(p.rows, r), r
	}
	return r
}

// thread returns the row of a place as a thread of p.
func (p *process) thread(at *place) *row {
	if at.thread != nil && at.thread.process == p {
		return at.thread
	}
	track := model.Track{Kind: model.TrackThread, Name: "thread " + at.tid}
	switch tid := parseWhole(at.tid); {
	case tid > 0:
		track.TID = uint64(tid)
	case at.tid == "":
		track.Kind, track.Name = model.TrackHost, "host, thread unknown"
	case tid == 0 && at.tid != "0":
		track.Name = at.tid
	}
	at.thread = p.row(track)
	at.thread.place = at
	return at.thread
}

// rangesRow returns the row of an asynchronous event, which belongs to no thread.
func (l *layout) rangesRow(at *place, e *event) *row {
	return l.processOf(at).row(model.Track{Kind: model.TrackHost, Name: cmp.Or(e.category, "ranges across threads")})
}

// legend describes a process, once the document has ended.
func (l *layout) legend(p *process) *format.Legend {
	legend := &format.Legend{Process: p.info}
	label := l.labels[p.pid]
	switch {
	case p.info.HasRank: // it goes by that
	case label != nil:
		legend.Process.Name = nameIn(label)
		readOurProcess(&legend.Process, label)
	case p.info.PID == 0 && p.pid != "0":
		legend.Process.Name = p.pid
	}
	for _, r := range p.rows {
		track := r.Track
		if r.place != nil {
			track.Name = cmp.Or(nameIn(r.place.label), track.Name)
		}
		legend.Tracks = append(legend.Tracks, track)
	}
	return legend
}
