package rocpd

import (
	"slices"

	"github.com/tracemend/tracemend/model"
)

// events holds what a recording says of each call, kernel and copy apart from its own row.
type events struct {
	recording
	all     byID[event]
	details map[int64]string // JSON, of the few that have any

	counters map[int64]counter
	values   map[owner][]reading
	// streamedOn has the agent of each kernel whose counters were streamed, once that kernel has been read.
	streamedOn map[int64]int64
}

type event struct {
	category    int64 // a string's id
	correlation int64
}

type counter struct {
	name  string
	agent int64
}

// An owner is what counters were read for: an event or, from schema 3.0.3 on, one sample of it.
type owner struct{ event, sample int64 }

// A reading is a counter's value, summed over the parts of the chip that have one each.
type reading struct {
	counter
	value float64
}

func (e *events) read() error {
	e.details, e.counters = map[int64]string{}, map[int64]counter{}
	e.values, e.streamedOn = map[owner][]reading{}, map[int64]int64{}
	return inTurn(e.readEvents, e.readCounters, e.readValues)
}

// readEvents reads rows such as this. What other files call the correlation id is the stack id here.
//
//	id|category_id|stack_id|extdata
//	9|17|5|{"message":"warm up"}
func (e *events) readEvents() error {
	var id int64
	var row event
	var details string
	wanted := columns{
		integer("id", &id), integer("category_id", &row.category), integer("stack_id", &row.correlation),
		optional(text("extdata", &details)),
	}
	return e.scan(e.table("event"), wanted, func(int64) error {
		*e.all.at(id) = row
		if len(details) > len("{}") {
			e.details[id] = keep(details)
		}
		return nil
	})
}

func (e *events) readCounters() error {
	var id, agent int64
	var name string
	wanted := columns{integer("id", &id), text("name", &name), optional(reference("agent_id", &agent))}
	return e.scan(e.table("info_pmc"), wanted, func(int64) error {
		e.counters[id] = counter{keep(name), agent}
		return nil
	})
}

// readValues reads rows such as these. The rows of one owner come together, so beside a gap its sums may be short, and are left out.
//
//	event_id|sample_id|pmc_id|value
//	625||7|96.0
//	625||7|64.0
func (e *events) readValues() error {
	var of owner
	var id int64
	var value float64
	var besideGaps []owner
	afterGap := false
	wanted := columns{
		integer("event_id", &of.event), optional(reference("sample_id", &of.sample)),
		integer("pmc_id", &id), number("value", &value),
	}
	var last owner
	gap := func() { besideGaps, afterGap = append(besideGaps, last), true }
	err := e.scanWithGaps(e.table("pmc_event"), wanted, gap, func(int64) error {
		if afterGap {
			besideGaps, afterGap = append(besideGaps, of), false
		}
		last = of
		e.add(of, id, value)
		return nil
	})
	for _, short := range besideGaps {
		delete(e.values, short)
	}
	return err
}

func (e *events) add(of owner, counterID int64, value float64) {
	c, known := e.counters[counterID]
	if !known {
		return // which counter it adds to was lost with the other table's row
	}
	readings := e.values[of]
	i := slices.IndexFunc(readings, func(r reading) bool { return r.counter == c })
	if i >= 0 {
		readings[i].value += value
		return
	}
	e.values[of] = append(readings, reading{c, value})
	if of.sample != none {
		e.streamedOn[of.event] = none
	}
}

// appendCounters appends the counters that were read for the whole of an event.
func (e *events) appendCounters(args []model.Arg, id int64) []model.Arg {
	for _, r := range e.values[owner{id, none}] {
		args = append(args, model.Arg{Name: r.name, Number: r.value})
	}
	return args
}

// ranOn notes the agent of a kernel, for the samples of its counters.
func (e *events) ranOn(id, agent int64) {
	_, isStreamed := e.streamedOn[id]
	if isStreamed {
		e.streamedOn[id] = agent
	}
}
