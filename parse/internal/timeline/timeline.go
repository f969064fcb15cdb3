package timeline

import (
	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// A Timeline builds a trace from the records of one or more runs.
type Timeline struct {
	// Correlate gives a correlation id to every span that has a flow, so that
	// the link survives when its ends land in different parts.
	Correlate bool
	// Reason says why the current file has no events, if its format knows.
	Reason string
	// Records counts those of the current file that gave an event.
	Records int64

	b       model.Builder
	format  *Format
	file    string
	filePID int64
	runs    int
	dropped int
	clocks  int
	run     *run
	w       *writer
	all     []*process // of every run
	placed  []*placer  // by track; nil where times are clock readings
	texts   intern.Table
	threads [64]*thread // the latest, by a hash of their ids

	now  moment // of the record in hand
	line int64
	seq  uint64 // device work submitted so far

	span       model.Span
	buf        []byte
	handleText [24]byte
	targets    []target
	freeCalls  chunked.Spares[call]
	freeTwins  chunked.Spares[twin]
	freeWork   chunked.Spares[work]
	returns    intern.Table // the names of calls seen to return
	held       int64        // bytes of records that wait for the end of the run
}

// A run is a set of files whose processes are joined by pid.
type run struct {
	name    string
	number  int
	writers map[writerKey]*writer
	list    []*writer
	tick    model.Time
	guide   *writer // the writer whose clock places unlabelled output
	late    bool    // it has records in no time order
	damage  map[model.DamageKind]*damageCount
}

type writerKey struct {
	name string
	pid  int64
}

// A moment is a place in the stream and the latest clock reading there.
type moment struct {
	tick, time model.Time
	timed      bool // time is this record's own
}

// on returns the moment as it goes on a track of ticks, or of clock readings.
func (m moment) on(ticks bool) model.Time {
	if ticks {
		return m.tick
	}
	return m.time
}

// step is how far apart records with no time are drawn, where nothing places them.
const step = 1000

// BeginRun ends the current run, if any, and starts another.
func (t *Timeline) BeginRun(name string) {
	t.EndRun()
	t.runs++
	t.run = &run{name: name, number: t.runs, writers: map[writerKey]*writer{}}
}

// DropRun says that the current run had no events, so that it does not count as one of several.
func (t *Timeline) DropRun() { t.dropped++ }

// RunOf returns a number that the processes of one run share.
func (t *Timeline) RunOf(id model.ProcessID) int { return t.all[id].w.run.number }

// BeginFile starts a file of the current run. pid is that of all its records,
// if sure, and otherwise names the process if the records do not.
func (t *Timeline) BeginFile(name string, pid int64, sure bool) {
	t.file, t.filePID, t.Reason, t.Records = name, 0, "", 0
	t.UseWriter(&lines.Writer{})
	if sure {
		t.filePID = pid
	} else if pid != 0 {
		t.w.pid = pid
	}
}

// UseWriter says whose lines follow.
func (t *Timeline) UseWriter(lw *lines.Writer) {
	key := writerKey{lw.Name, lw.PID}
	if t.w = t.run.writers[key]; t.w == nil {
		t.w = &writer{name: lw.Name, pid: lw.PID, run: t.run, clock: t.clocks, processes: map[int64]*process{}}
		t.clocks++
		t.run.writers[key] = t.w
		t.run.list = append(t.run.list, t.w)
	}
}

// UseFormat says which format's records follow.
func (t *Timeline) UseFormat(f *Format) { t.format = f }

// EndFile closes what cannot go on in another file.
func (t *Timeline) EndFile() {
	for _, w := range t.run.list {
		t.flushOutput(w)
	}
	t.summarizeDamage()
}

// EndRun closes everything that is still open.
func (t *Timeline) EndRun() {
	if t.run == nil {
		return
	}
	for _, w := range t.run.list {
		t.w = w
		for _, p := range w.list {
			t.finishCalls(p)
			t.finishWork(p)
			t.finishTwins(p)
			t.correlate(p)
		}
	}
	t.publish()
	for _, w := range t.run.list {
		for _, p := range w.list {
			p.state = nil
		}
	}
	t.run, t.w, t.held = nil, nil, 0
	clear(t.threads[:])
}

// Size returns the number of events since the last Part, and about how many bytes they take.
func (t *Timeline) Size() (events int, bytes int64) { return t.b.Len(), t.b.Size() + t.held }

// CanCut reports whether a part may end here. Records that come in no time order are kept together.
func (t *Timeline) CanCut() bool { return t.run == nil || !t.run.late }

// Part returns the spans that have closed since the last Part.
func (t *Timeline) Part(inputs []model.Input) *model.Trace {
	t.publish()
	t.retime()
	for _, p := range t.all {
		p.info.Name = p.name(t.runs-t.dropped > 1)
		t.b.SetProcess(p.info)
	}
	t.b.SetInputs(inputs)
	part := t.b.Build()
	for _, p := range t.all {
		built := part.Process(p.info.ID)
		p.info.Start, p.info.End = built.Start, built.End
	}
	return part
}

// publish fixes the clocks, owners and time ranges of the current run, as far as it has come.
func (t *Timeline) publish() {
	if t.run == nil {
		return
	}
	for _, w := range t.run.list {
		w.settle(t.run.tick)
		t.adoptNotes(w)
		for _, p := range w.list {
			p.describe()
		}
	}
}

// retime turns the ticks of the spans added since the last Part into times.
func (t *Timeline) retime() {
	var clocks []func(model.Time) model.Time
	for track, pl := range t.placed {
		if pl != nil {
			if clocks == nil {
				clocks = make([]func(model.Time) model.Time, len(t.placed))
			}
			clocks[track] = pl.place
		}
	}
	if clocks != nil {
		t.b.Retime(clocks)
	}
}

// maxTexts bounds the table of strings that outlive their line.
const maxTexts = 1 << 16

// keep returns a lasting copy of s.
func (t *Timeline) keep(s string) string {
	if s == "" {
		return ""
	}
	if t.texts.Len() >= maxTexts {
		t.texts.Reset()
	}
	return t.texts.Keep(s)
}

// begin moves to a record and returns its process and, if it names one, its thread.
func (t *Timeline) begin(s *Source) (*process, *thread) {
	t.Resume()
	w := t.w
	if len(w.output) > 0 {
		t.flushOutput(w)
	}
	w.lostBefore, t.line = w.lost, s.Line
	t.Records++
	var p *process
	var th *thread
	if s.TID != 0 {
		th = t.threadOf(s)
		p = th.p
	} else {
		p = t.processOf(s.PID)
	}
	if p.format != t.format {
		p.adopt(t.format)
	}
	if s.Clock == lines.Late {
		t.run.late = true
		w.sawLate(s.Time)
		p.timed = true
		t.now = moment{t.run.tick, s.Time, true}
		return p, th
	}
	t.run.tick += step
	t.now = moment{t.run.tick, p.last.time, s.Clock != lines.Untimed}
	if t.now.timed {
		t.now.time = s.Time
		if !p.timed || s.Time < p.first {
			p.first, p.timed = s.Time, true
		}
		t.sawTime(w)
	} else {
		w.sawUntimed()
	}
	p.last = moment{t.now.tick, max(p.last.time, t.now.time), t.now.timed}
	spinning := th
	if th == nil {
		spinning, p.spinning = p.spinning, nil
	}
	if spinning != nil && spinning.spin.open {
		t.closeWait(spinning, &spinning.spin, model.TimingBounded)
	}
	return p, th
}

// newSpan resets the scratch span. The caller fills the rest and passes it to t.b.Add.
func (t *Timeline) newSpan(category model.Category, name string, line int64) *model.Span {
	s := &t.span
	*s = model.Span{}
	s.Category, s.Name, s.File, s.Line = category, name, t.file, line
	return s
}

// addTrack adds a track. If ticks is set, its times are places in the stream until they are published.
func (t *Timeline) addTrack(track model.Track, w *writer, ticks bool) trackID {
	id := t.b.AddTrack(track)
	t.placed = append(t.placed, nil)
	if ticks {
		t.placed[id] = &w.placer
	}
	return trackID(id + 1)
}

// A trackID is a model.TrackID plus one, so that zero means "not made yet".
type trackID uint32

func (id trackID) model() model.TrackID { return model.TrackID(id - 1) }

func index(b bool) int {
	if b {
		return 1
	}
	return 0
}

// notMeasured ends the name of a track whose times are there only to draw it.
const notMeasured = " (not measured)"
