// Package timeline turns records into spans. It pairs enters with exits, ties
// device work to the calls that caused it, decides when that work had finished,
// and places events that have no time. It knows no log format.
package timeline

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// A Format is one family of records.
type Format struct {
	Name    string
	Runtime string // what a process that prints it runs on
	Advice  model.Advice
	// Grammar is called once for each input, and Decoder once for each writer in it.
	Grammar func() lines.Grammar
	Decoder func(*Timeline) Decoder
}

// A Decoder tells the timeline what each record of its format says.
type Decoder interface {
	// Decode takes a line whose Head its grammar filled, and says what it was after all:
	// lines.Record, lines.Output, or lines.Damaged if it has no owner.
	Decode(*lines.Line) lines.Kind
	// Flush passes on what was held back for later lines. It is called when a
	// line of another kind comes between, and with end set when no more will come.
	Flush(end bool)
}

// A Source says where, when and by whom a record was written.
type Source struct {
	Line  int64
	PID   int64
	TID   uint64
	Time  model.Time
	Clock lines.Clock
	Stale bool // see lines.Line
}

// Pairing says how an enter finds its exit.
type Pairing uint8

// The pairings. Without a thread id, calls go on lanes and are paired by Key,
// else by name and duration.
const (
	Flat      Pairing = iota // a thread is in one call at a time, so a new enter ends the last
	Nested                   // a call may contain calls
	Keyed                    // by Key alone, on any thread
	EnterOnly                // no exit is ever printed
)

// A Layer orders the runtimes that call each other. A call nests in one of a higher layer.
type Layer uint8

// The layers, from the program down.
const (
	LayerRuntime Layer = iota // HIP, PI, UR
	LayerAdapter              // the inside of a PI or UR call
	LayerDriver               // Level Zero, OpenCL, HSA, KFD
)

// A Record is what a format says about a call, a range, a message or a piece of
// device work. Its strings are valid only during the method it is passed to.
type Record struct {
	Source
	Category model.Category
	Status   model.Status
	Pairing  Pairing
	Layer    Layer
	Flags    Flags

	End      model.Time // of a record that has both ends
	Duration model.Time // if Flags has HasDuration
	Key      uint64     // a correlation id, range id or handle; 0 if none

	Name, Args, Result, Outputs, Text string

	Effect *Effect // nil for a call that leaves the device alone
	Out    uint64  // the handle or address that the call returned
}

// Reset empties r, but for what the grammar of l learned.
func (r *Record) Reset(l *lines.Line) {
	*r = Record{} // and then field by field, since copying a struct that was just written stalls the processor
	r.Line, r.PID, r.TID, r.Time, r.Clock, r.Stale = l.Number, l.PID, l.TID, model.Time(l.Time), l.Clock, l.Stale
}

// Flags qualify a Record.
type Flags uint16

// The flags.
const (
	HasDuration Flags = 1 << iota
	NoResult          // the exit was cut before its result
	Inner             // the enter may lie inside a Flat call
	Quiet             // a missing exit is no damage
	Optional          // a missing exit is no sign of a hang; with Quiet, none is awaited on a lane
	Probe             // a failure is normal if the same call then succeeds
	Helper            // an exit that belongs to no enter and says nothing about the open call
	Counted           // the call's id is its place among such calls
	Clipped           // the arguments are incomplete
	Doubted           // a time of the record is wrong
	Rounded           // its times are near the truth, but not exact
	Alone             // an exit that is the whole call, and has no enter
	Submits           // the exit is that of a call which submits device work
	FromZero          // where ids are places, its own counts from 0
)

// Op is what a call does to the device.
type Op uint8

// The operations. Those from Launch to Barrier submit work.
const (
	Other        Op = iota // may own device work, if a record says so
	Launch                 // Kernel or Name on Queue
	Graph                  // a graph on Queue
	Copy                   // Bytes on Queue
	Barrier                // on Queue: after Events or, with none, after all before it
	WaitEvents             // for Events
	WaitQueue              // for Queue
	WaitDevice             // for Device if NamesDevice, else for the thread's device
	RecordEvent            // Event marks the present end of Queue
	QueueWaits             // later work on Queue waits for Events
	Execute                // Queue runs List after Events; Event marks its end
	MakeKernel             // Out is a kernel called Name
	MakeQueue              // Out is a queue
	MakeList               // Out is a list, whose work runs only when it is executed
	ResetList              // the list Queue is emptied
	Allocate               // Out is Bytes of memory
	Free                   // Address; if Blocking, after all the work of its device, or of Queue if that is DefaultQueue
	SetDevice              // Device
	GetDevice              // Out is the thread's device
	BeginCapture           // work on Queue is recorded, not run
	EndCapture
	Start // is the first call of a process
	Build // prepares a graph, and launches nothing
)

func (op Op) submits() bool { return Launch <= op && op <= Barrier }
func (op Op) waits() bool   { return WaitEvents <= op && op <= WaitDevice }

// Queue handles with a meaning of their own.
const (
	UnknownQueue uint64 = 0
	DefaultQueue uint64 = 1<<64 - 1 // HIP's null stream on the thread's device
	ThreadQueue  uint64 = 1<<64 - 2 // HIP's per-thread stream
)

// Dims is a grid or workgroup size. Unknown dimensions are 0.
type Dims [3]uint64

// An Effect is what a successful call does, in terms that all runtimes share.
type Effect struct {
	Op        Op
	Direction model.Direction
	Blocking  bool // the call returns only when its work is done
	Empty     bool // Copy: its size is given, as 0
	InOrder   bool // MakeQueue, MakeList: work runs in the order submitted
	Stream    bool // the queue is a HIP stream, so in order
	Joins     bool // MakeQueue: it and the default stream wait for each other
	Host      bool // Allocate: not device memory
	Pooled    bool // Allocate: from a pool, so freeing it waits for nothing
	Timed     bool // the log may give this work's real times later

	NamesDevice bool // MakeQueue, WaitDevice: Device is set

	Queue, Kernel, Event, Address, From uint64
	List                                uint64
	MoreLists                           int // Execute: how many lists it runs beside List
	Events                              []uint64
	Signal                              uint64 // names the work in a later Measure
	Device                              int
	Bytes                               int64
	Name                                string
	Grid, Workgroup                     Dims
}
