package rocpd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goccy/go-json"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A hostReader passes on what the threads of a recording did, and the samples of its counters.
type hostReader struct {
	recording
	names  *catalog
	events *events
	args   *arguments
	out    *output

	tracks map[int64]track
}

// A track is the thread and the name of a series of samples.
type track struct{ pid, tid, name int64 }

func (h *hostReader) read() error {
	return inTurn(h.readRegions, h.readTracks, h.readSamples, h.readAllocations)
}

// readRegions reads calls and ranges.
//
//	pid|tid|start|end|name_id|event_id
//	15|15|1676717768415547|1676717768428524|134|1
func (h *hostReader) readRegions() error {
	var at stretch
	var name, event int64
	wanted := append(at.columns(), integer("name_id", &name), integer("event_id", &event))
	return h.scan(h.table("region"), wanted, func(row int64) error {
		r := h.out.event(format.Span, row, h.names.resolve(at))
		h.describe(r, h.names.name(name), event)
		return h.out.emit(r)
	})
}

func (at *stretch) columns() columns {
	return columns{integer("pid", &at.pid), integer("tid", &at.tid), integer("start", &at.start), integer("end", &at.end)}
}

// describe completes a call, a range or a mark from its event.
func (h *hostReader) describe(r *format.Record, name string, id int64) {
	e := h.events.all.get(id)
	r.Name, r.Category = name, categoryOf(h.names.strings.get(e.category), name)
	r.Args, r.CorrelationID = h.args.byEvent.get(id), e.correlation
	r.Extra = h.events.appendCounters(nil, id)
	details := h.events.details[id]
	switch r.Category {
	case model.CategoryAPI:
		r.Key, r.Effect = format.Key(e.correlation), callEffects.Get(name)
	case model.CategoryMarker:
		r.Name = cmp.Or(messageIn(details), name)
	default:
		r.Text = details
	}
}

// categoryOf says what a region is, from a category such as HIP_RUNTIME_API_EXT, MARKER_CORE_RANGE_API or
// KFD_PAGE_FAULT. rocprof-sys has rocm_hip_api and rocm_marker_api, and others for the program's own functions.
func categoryOf(category, name string) model.Category {
	contains := func(word string) bool {
		return strings.Contains(category, word) || strings.Contains(category, strings.ToLower(word))
	}
	switch {
	case category == "HIP_RUNTIME_API_EXT": // nearly all of them
		return model.CategoryAPI
	case contains("MARKER"):
		return model.CategoryMarker
	case contains("_API") || category == "OMPT" || isCall(name):
		return model.CategoryAPI
	case contains("KFD") || category == "": // in a cut file, it may have been anything
		return model.CategoryLog
	}
	return model.CategoryMarker
}

// messageIn returns the text of a marker, or "".
//
//	{"message":"warm up"}
func messageIn(details string) string {
	var marker struct {
		Message string `json:"message"`
	}
	err := json.Unmarshal([]byte(details), &marker)
	if err != nil {
		return ""
	}
	return marker.Message
}

func (h *hostReader) readTracks() error {
	h.tracks = map[int64]track{}
	var id int64
	var t track
	wanted := columns{integer("id", &id), integer("pid", &t.pid), integer("tid", &t.tid), reference("name_id", &t.name)}
	return h.scan(h.table("track"), wanted, func(int64) error {
		h.tracks[id] = t
		return nil
	})
}

// readSamples reads what has one time: a mark, a call that took no time, or the values of counters.
// The file does not name such a call, so it goes by the name of its track, which is its category.
//
//	id|track_id|timestamp|event_id
//	12|1|1676717768415547|9
func (h *hostReader) readSamples() error {
	var of owner
	var trackID, time int64
	wanted := columns{integer("id", &of.sample), integer("track_id", &trackID), integer("timestamp", &time), integer("event_id", &of.event)}
	return h.scan(h.table("sample"), wanted, func(row int64) error {
		t := h.tracks[trackID]
		at := h.names.resolve(stretch{pid: t.pid, tid: t.tid, start: time, end: time})
		agent, isStreamed := h.events.streamedOn[of.event]
		if isStreamed {
			return h.passReadings(row, at, h.events.values[of], agent)
		}
		readings := h.events.values[owner{of.event, none}]
		if len(readings) > 0 {
			return h.passReadings(row, at, readings, none)
		}
		r := h.out.event(format.Span, row, at)
		h.describe(r, h.names.name(t.name), of.event)
		return h.out.emit(r)
	})
}

// passReadings passes on the counters of one sample. They were read on an agent or, if that is none, each on its own.
func (h *hostReader) passReadings(row int64, at stretch, readings []reading, agentID int64) error {
	for _, r := range readings {
		name, id := r.name, agentID
		if id == none {
			id = r.agent
		}
		a, known := h.names.agents[id]
		if known {
			name = fmt.Sprintf("%s %d %s", a.kind, a.number, name)
		}
		err := h.out.sample(row, at, name, model.Arg{Number: r.value})
		if err != nil {
			return err
		}
	}
	return nil
}

// readAllocations reads rows such as these.
//
//	agent_id|type|level|address|size
//	2|ALLOC|REAL|139739517129856|2097152
//	|FREE|REAL|139739517129856|0
func (h *hostReader) readAllocations() error {
	var at stretch
	var agent, address, size, event int64
	var action, level string
	var effect format.Effect
	wanted := append(at.columns(),
		reference("agent_id", &agent), text("type", &action), text("level", &level),
		integer("address", &address), integer("size", &size), integer("event_id", &event),
	)
	return h.scan(h.table("memory_allocate"), wanted, func(row int64) error {
		r := h.out.event(format.Span, row, h.names.resolve(at))
		r.Name, r.CorrelationID = allocationName(action, level), h.events.all.get(event).correlation
		r.Out, r.Args, r.Effect = uint64(address), fmt.Sprintf("%#x", uint64(address)), &effect
		effect = format.Effect{Op: format.Allocate, Address: r.Out, Bytes: max(size, 0), Host: h.names.agents[agent].kind != "GPU"}
		if action == "FREE" || action == "RECLAIM" {
			effect.Op = format.Free
		}
		return h.out.emit(r)
	})
}

// allocationName returns the name that rocprofv3's CSV has for an allocation or a release.
func allocationName(action, level string) string {
	if level == "SCRATCH" {
		return "SCRATCH_MEMORY_" + keep(action)
	}
	if action == "ALLOC" {
		action = "ALLOCATE"
	}
	if level == "VIRTUAL" {
		return "MEMORY_ALLOCATION_VMEM_" + keep(action)
	}
	return "MEMORY_ALLOCATION_" + keep(action)
}
