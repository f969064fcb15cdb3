// Package correlate builds what a profiler reports of one process: whole calls, and
// whole pieces of device work, in any order.
//
// Calls get their spans at once. Device work is held until the run ends, since later
// records may add to it by its key, and its call may come after it. Then it is tied
// to its call, and drawn. The package owns compact notes of both.
package correlate

import (
	"time"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A Profile is the whole calls and device work of one process.
type Profile struct {
	canvas *store.Canvas
	texts  texts
	causes causes
	works  works

	earliest model.Time // of its late records
	hasLate  bool
}

// New returns an empty profile.
func New(canvas *store.Canvas) *Profile {
	p := &Profile{canvas: canvas}
	p.causes = causes{canvas: canvas, texts: &p.texts}
	p.works = works{canvas: canvas, texts: &p.texts}
	const firstPages = 16 << 10 // bytes that its lists take as soon as they hold anything
	canvas.Hold(firstPages)
	return p
}

// Earliest returns the earliest time of the records that were written late, if there are any.
func (p *Profile) Earliest() (model.Time, bool) { return p.earliest, p.hasLate }

// Call draws a whole call or range on a track.
func (p *Profile) Call(r *format.Record, track model.TrackID, at *clock.At) {
	times := p.timesOf(r, r.Name, at)
	s := p.canvas.Span(r.Category, r.Name, at.Position)
	s.ID, s.Track, s.Status = p.canvas.NewID(), track, r.Status
	s.Start, s.End, s.Timing = times.start, times.end, times.timing
	s.Args, s.Result, s.Outputs, s.Text, s.Extra = r.Args, r.Result, r.Outputs, r.Text, r.Extra
	s.CorrelationID, s.ExternalID = r.CorrelationID, r.ExternalID
	if r.Status == model.StatusUnfinished {
		s.End, s.Timing = model.NoEnd, max(s.Timing, model.TimingBounded)
	}
	if e := r.Effect; e != nil {
		s.Kernel = e.Name
		p.canvas.Labels().SetEffect(s, e)
		if s.CorrelationID == 0 && e.Op.Submits() {
			s.CorrelationID = p.canvas.Correlation(s.ID)
		}
	}
	p.canvas.Add(s)
	p.causes.add(r, s)
}

// Work takes a whole piece of device work, or more of one.
func (p *Profile) Work(r *format.Record, at *clock.At) {
	p.works.add(r, p.timesOf(r, r.Work.Name, at), at)
}

// Caused gives the work with the record's key its cause, and reports whether there is such work.
func (p *Profile) Caused(r *format.Record) bool {
	w := p.works.find(r.Key)
	if w == nil {
		return false
	}
	w.cause = r.Work.Cause
	if r.CorrelationID != 0 {
		w.correlation = r.CorrelationID
	}
	return true
}

// Finish ties the device work to its calls, and draws it.
func (p *Profile) Finish() {
	if p.causes.all.Len() > 0 {
		p.works.mergeLayers()
	}
	for w := range p.works.all.Drain() {
		if !w.merged {
			p.draw(w)
		}
	}
	p.causes.linkWaits()
}

func (p *Profile) draw(w *work) {
	s := p.works.span(w)
	s.ID = p.canvas.NewID()
	if c := p.causes.find(w); c != nil {
		p.causes.tie(c, w, s)
	}
	p.canvas.Add(s)
}

// times is when a record's event happened. With TimingOrder, they are ticks.
type times struct {
	start, end model.Time
	timing     model.Timing
}

func (t times) areTicks() bool { return t.timing == model.TimingOrder }

// longest is the greatest length that can be believed of a record that also
// spans most of its clock's range: one of its stamps has lost or gained a digit.
const longest = model.Time(24 * time.Hour)

func (p *Profile) timesOf(r *format.Record, name string, at *clock.At) times {
	t := p.checkTimes(r, name, at)
	if at.Late && (!p.hasLate || t.start < p.earliest) {
		p.earliest, p.hasLate = t.start, true
	}
	return t
}

// checkTimes returns the times of a record, and reports them as damage if they cannot both be right.
func (p *Profile) checkTimes(r *format.Record, name string, at *clock.At) times {
	var problem string
	switch {
	case r.Clock == format.NoClock:
		return times{at.Tick, max(at.Tick, model.Time(r.EndPlace)), model.TimingOrder}
	case r.Status == model.StatusUnfinished:
		return times{r.Time, r.Time, model.TimingBounded}
	case r.End < r.Time:
		problem = " ends before it begins"
	case r.End-r.Time > longest && r.Time < r.End/2:
		problem = " begins far from its end"
	case r.Flags.Has(format.Doubted | format.Rounded):
		return times{r.Time, r.End, model.TimingBounded}
	default:
		return times{r.Time, r.End, model.TimingMeasured}
	}
	p.canvas.Damage(model.DamageTime, at.Position, name+problem, at)
	return times{r.End, r.End, model.TimingBounded}
}

// texts numbers the strings of the notes, so that those hold no pointers. The empty string is 0.
type texts struct {
	shelf intern.Shelf
	// Records of one file come in a row.
	lastFile   string
	lastFileID textID
}

type textID uint32

func (t *texts) id(text string) textID {
	if text == "" {
		return 0
	}
	return textID(t.shelf.ID(text) + 1)
}

func (t *texts) text(id textID) string {
	if id == 0 {
		return ""
	}
	return t.shelf.Text(uint32(id - 1))
}

func (t *texts) file(name string) textID {
	if name != t.lastFile {
		t.lastFile, t.lastFileID = name, t.id(name)
	}
	return t.lastFileID
}

func (t *texts) sizes(scratch *label.Scratch, grid, workgroup *format.Dims) textID {
	return t.id(scratch.Sizes(grid, workgroup))
}
