package correlate

import (
	"cmp"
	"fmt"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/label"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// A work is the note of a piece of device work.
type work struct {
	start, end        model.Time
	cause             format.Key
	correlation       int64
	line, bytes       int64
	file, name        textID
	sizes, stream     textID
	track             model.TrackID
	extra             uint32 // its place among the lists of further values, plus one
	category          model.Category
	direction         model.Direction
	timing            model.Timing
	layer             format.Layer
	isGeneric, merged bool
	sharesExtra       bool // other work has the same list
}

const workSize = 80 // bytes

func (w *work) isTimed() bool { return w.timing != model.TimingOrder }

// works holds the device work of a process.
type works struct {
	canvas *store.Canvas
	texts  *texts

	all       chunked.List[work]
	byKey     keyIndex
	extras    [][]model.Arg
	shared    map[*model.Arg]uint32 // the places of shared lists among those, plus one
	hasDriver bool                  // some was reported by the driver's layer

	tracks   map[format.Site]*store.Slots
	lastSite format.Site
	last     *store.Slots
}

func (ws *works) find(key format.Key) *work {
	place := ws.byKey.get(key)
	if place == none {
		return nil
	}
	return ws.all.At(place)
}

// add takes a record of device work. A kernel may have one for each of its counters, and another with its times.
func (ws *works) add(r *format.Record, t times, at *clock.At) {
	w := ws.find(r.Key)
	switch {
	case w == nil || !ws.isMoreOf(w, r, t, at):
		if r.Key != 0 {
			ws.byKey.set(r.Key, ws.all.Len())
		}
		w = ws.all.Add()
		ws.canvas.HoldEvent(workSize)
		ws.describe(w, r, t, at)
	case tellsMore(r, t, w):
		ws.describe(w, r, t, at)
	}
	ws.share(w, r.Work.Shared)
	if len(r.Extra) > 0 {
		ws.addExtra(w, r.Extra)
	}
}

// isMoreOf reports whether a record is of the work that has its key. In one
// file, other times show that the key has been used again.
func (ws *works) isMoreOf(w *work, r *format.Record, t times, at *clock.At) bool {
	timesDiffer := w.isTimed() && !t.areTicks() && w.start != t.start
	usedAgain := timesDiffer && ws.texts.text(w.file) == at.File
	return !usedAgain && ws.texts.text(w.name) == r.Work.Name
}

// tellsMore reports whether a record has times that w lacks, or has times and the whole grid.
func tellsMore(r *format.Record, t times, w *work) bool {
	return !t.areTicks() && (!w.isTimed() || r.Work.Grid[1] != 0)
}

func (ws *works) describe(w *work, r *format.Record, t times, at *clock.At) {
	said := r.Work
	w.start, w.end, w.timing = t.start, t.end, t.timing
	w.cause, w.correlation, w.layer = said.Cause, r.CorrelationID, r.Layer
	w.file, w.line = ws.texts.file(at.File), at.Line
	w.category, w.direction, w.bytes = said.Category, said.Direction, said.Bytes
	w.name, w.isGeneric = ws.texts.id(said.Name), said.Generic
	w.sizes = ws.texts.sizes(ws.canvas.Labels(), &said.Grid, &said.Workgroup)
	w.stream = ws.texts.id(said.Stream)
	w.track = ws.track(said.Site, t.areTicks())
	ws.hasDriver = ws.hasDriver || r.Layer == format.LayerDriver
}

func (ws *works) addExtra(w *work, extra []model.Arg) {
	ws.unshare(w)
	if w.extra == 0 {
		ws.extras = append(ws.extras, make([]model.Arg, 0, len(extra)))
		w.extra = uint32(len(ws.extras))
	}
	ws.extras[w.extra-1] = ws.canvas.AppendArgs(ws.extras[w.extra-1], extra)
	ws.canvas.Hold(argSize * int64(len(extra)))
}

func (ws *works) track(site format.Site, ticks bool) model.TrackID {
	if ws.last == nil || site != ws.lastSite {
		site.DeviceKind, site.Lane = ws.canvas.Keep(site.DeviceKind), ws.canvas.Keep(site.Lane)
		ws.lastSite, ws.last = site, ws.slotsOf(site)
	}
	slot := ws.last.For(ticks)
	if slot.Made {
		return slot.ID
	}
	name := siteName(site)
	if ticks {
		name += label.NotMeasured
	}
	return ws.canvas.Track(slot, model.Track{Kind: model.TrackQueue, Name: name, GPU: label.GPU(site.DeviceKind, site.Device)}, ticks)
}

func (ws *works) slotsOf(site format.Site) *store.Slots {
	slots := ws.tracks[site]
	if slots == nil {
		if ws.tracks == nil {
			ws.tracks = map[format.Site]*store.Slots{}
		}
		slots = new(store.Slots)
		ws.tracks[site] = slots
	}
	return slots
}

// siteName returns a name such as "GPU 0 queue 2".
func siteName(site format.Site) string {
	name := cmp.Or(label.GPU(site.DeviceKind, site.Device), "GPU")
	const leastAddress = 1 << 20 // such a number is a pointer
	switch {
	case site.Lane != "":
		return name + " " + site.Lane
	case site.Queue >= leastAddress:
		return fmt.Sprintf("%s queue %#x", name, site.Queue)
	case site.Queue != format.UnknownSite:
		return fmt.Sprintf("%s queue %d", name, site.Queue)
	}
	return name
}

// mergeLayers counts once the kernels that the driver's layer and the runtime's both
// report with the same times. The driver's knows the name, the sizes and the counters.
func (ws *works) mergeLayers() {
	if !ws.hasDriver {
		return
	}
	isKernelOf := func(w *work, layer format.Layer) bool {
		return w.layer == layer && w.category == model.CategoryKernel && w.isTimed()
	}
	byTimes := map[[2]model.Time]*work{}
	for i := range ws.all.Len() {
		if w := ws.all.At(i); isKernelOf(w, format.LayerDriver) {
			byTimes[[2]model.Time{w.start, w.end}] = w
		}
	}
	for i := range ws.all.Len() {
		w := ws.all.At(i)
		drivers := byTimes[[2]model.Time{w.start, w.end}]
		if drivers != nil && isKernelOf(w, format.LayerRuntime) {
			w.name, w.sizes, w.extra, w.isGeneric = drivers.name, drivers.sizes, drivers.extra, false
			drivers.merged = true
		}
	}
}

// span starts the span of a piece of work.
func (ws *works) span(w *work) *model.Span {
	s := ws.canvas.Span(w.category, ws.texts.text(w.name), model.Position{File: ws.texts.text(w.file), Line: w.line})
	s.Track, s.Start, s.End, s.Timing = w.track, w.start, w.end, w.timing
	s.Direction, s.Bytes, s.CorrelationID, s.Stream = w.direction, w.bytes, w.correlation, ws.texts.text(w.stream)
	label.SetSizes(s, ws.texts.text(w.sizes))
	if w.extra != 0 {
		s.Extra = ws.extras[w.extra-1]
	}
	return s
}
