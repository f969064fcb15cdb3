package format

import "github.com/tracemend/tracemend/model"

// An Effect is what a successful call does, in terms that all runtimes share.
// Arrows, and proofs that work has finished, follow from it.
type Effect struct {
	Op        Op
	Direction model.Direction // Copy
	Blocking  bool            // the call returns only when its work is done
	Empty     bool            // Copy: its size is given, as 0
	InOrder   bool            // MakeQueue, MakeList: work runs in the order submitted
	Stream    bool            // Queue is a stream: in order, and of the thread's current device
	Joins     bool            // MakeQueue: it and the default queue wait for each other
	Host      bool            // Allocate: not device memory
	Pooled    bool            // Allocate: from a pool, so freeing it waits for nothing
	Timed     bool            // the log may give this work's real times later
	// NamesDevice says that Device is set, for MakeQueue and WaitDevice.
	NamesDevice bool

	// These are the runtime's own handles, or 0.
	Queue, Kernel, Event, List uint64
	Events                     []uint64
	// Address is where a Copy goes, or what is freed. From is where a Copy comes from.
	Address, From uint64
	MoreLists     int // Execute: how many lists it runs beside List
	Signal        Key // under which the work's times will be Measured
	Device        int
	Bytes         int64
	Name          string // of a kernel or a barrier

	Grid, Workgroup Dims
}

// Op is what a call does to the device.
type Op uint8

// The operations, with the fields of Effect that they use.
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
	Free                   // Address; if Blocking, after all the work of its device
	SetDevice              // Device
	GetDevice              // Out is the thread's device
	BeginCapture           // work on Queue is recorded into a graph, and not run
	EndCapture             // of Queue
	Captured               // on an Instant: the open call is being recorded so
	Start                  // a first call of a process; on an Instant, a message that each process prints once
	Build                  // prepares a graph, and launches nothing
)

// Submits reports whether the operation puts work on a queue.
func (op Op) Submits() bool { return Launch <= op && op <= Barrier }

// Waits reports whether the operation waits for device work.
func (op Op) Waits() bool { return WaitEvents <= op && op <= WaitDevice }

// Queue handles with a meaning of their own.
const (
	UnknownQueue uint64 = 0
	DefaultQueue uint64 = 1<<64 - 1 // the one of the thread's device, which waits for those that join it
	ThreadQueue  uint64 = 1<<64 - 2 // the thread's own
)

// Dims is a grid or workgroup size. Unknown dimensions are 0.
type Dims [3]uint64

// Work is what a record says about a kernel, a copy or a barrier. What it does not say is zero.
type Work struct {
	Category  model.Category
	Direction model.Direction
	Purpose   Purpose
	// Generic says that Name is a kind of work, and that the call may know the kernel's own.
	Generic bool
	Name    string
	Bytes   int64

	Grid, Workgroup Dims
	// Shared holds values that much work has alike, such as a kernel's registers. They go before the
	// record's Extra. The list is not copied: give such work the same one, and never change it or its text.
	Shared []model.Arg

	// Cause is the Key of the call that asked for it, where that is not simply the open one.
	Cause Key
	// Site is where it ran, and Stream how the log names its stream, for work that is reported whole.
	Site   Site
	Stream string

	// Queue is the handle of the queue that a Submit names.
	Queue uint64
	// Alias is a further Key, by which a kernel that is Dispatched can be proved Done.
	Alias Key
	// Signal is the Key under which its times are Measured.
	Signal Key
	// Start and End are the device's own times. Queued is when its call queued it, on the same clock.
	Queued, Start, End model.Time
	// Buffers finds the memory that a kernel's arguments point into. It must be pure.
	Buffers func(args string) []model.Region
}

// Purpose says whose a kernel is.
type Purpose uint8

// The purposes.
const (
	ForProgram Purpose = iota
	ForCopy            // the runtime's own, which does a copy or a fill
	ForRuntime         // any other of the runtime's own
)

// A Site is a queue of a device, as a profiler numbers them.
type Site struct {
	Device, Queue int64  // or UnknownSite
	DeviceKind    string // what the number of the device counts, if not GPUs alone
	Lane          string // stands in for the queue, such as "copies"
}

// UnknownSite is the number of a device or a queue that the log does not give.
const UnknownSite = -1

// A Step is what an Amend adds to device work.
type Step uint8

// The steps. The first three are for the work that the record's thread is submitting.
const (
	Argument   Step = iota + 1 // Args is one argument of the kernel about to be Named
	Named                      // its Name and Purpose
	Dispatched                 // it went to the hardware: its Category, sizes, Alias and Signal
	Taken                      // a worker thread starts to submit the work with this Key
	Retired                    // the work with this Key has finished, after Duration if that is not 0
	Caused                     // the Cause and CorrelationID of the whole work with this Key
	// Measured gives Start and End to the work with its Signal, or else to that which was
	// Queued then. If no work fits and there is no Text, it is drawn as whole work.
	Measured
)

// A Fault is what a report of a GPU fault says beyond its record, whose Name is the
// kind of fault and whose Result is the reason.
type Fault struct {
	Kernel string
	Queue  Key // the hardware queue, for which a Blame may have named the kernel
	Memory []model.Region
	Advice string // how to find the kernel, for a process that no format has advice on
	// FromHost says that a host call can cause this kind, so a kernel is not to blame just for being in flight.
	FromHost bool
}

// The kinds of fault that several emitters report. The summary joins reports of one kind only.
const (
	MemoryFault       = model.FaultMemory
	HardwareException = "Hardware exception"
	QueueAbort        = "Queue abort"
)
