package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Time is a reading of a process's clock, in nanoseconds. It is never negative.
type Time int64

// NoEnd is the End of a span that was still open when its log ended.
const NoEnd Time = math.MaxInt64

// SpanID identifies a span in a trace and in all its parts. Ids start at 1.
type SpanID uint64

// A Position is a place in the input.
type Position struct {
	File string `json:"file"`
	Line int64  `json:"line"` // from 1, as an editor counts; 0 if unknown
}

// Where returns "file:line". It is not called String, since then a value that
// embeds a Position would print as nothing else.
func (p Position) Where() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// precedes reports whether p is an earlier line of the same file.
func (p Position) precedes(other Position) bool { return p.Line < other.Line && p.File == other.File }

// A Span is one event: a call, a piece of device work, a range or a message.
// An instant has End equal to Start. A field that the log does not give is zero.
type Span struct {
	ID        SpanID
	Track     TrackID
	Category  Category
	Timing    Timing
	Status    Status
	Direction Direction // of a copy
	Name      string
	Start     Time
	End       Time // NoEnd if the span is drawn without one
	Position       // where the event starts

	Args      string // the arguments of a call or kernel, as one readable string
	Result    string // what a call returned, or the reason for a fault
	Outputs   string // values it returned beside that, such as a new pointer
	Kernel    string // the kernel that a call launched or waits for, that did a copy, or that a fault names
	Text      string // a whole message; on an unfinished call, its last inner message
	Grid      string
	Workgroup string
	Stream    string // its handle, or "default" for the stream that waits for all others

	Bytes         int64
	CorrelationID int64
	ExternalID    int64
	DoneBy        int64 // the line that proves unmeasured device work had finished

	Extra  []Arg    // further values, such as hardware counters
	Memory []Region // the address of a fault, or the buffers of an unfinished kernel
}

// Duration returns the drawn length of the span, or 0 if it has no end.
// It is a real length only if Measured reports true.
func (s Span) Duration() time.Duration {
	if s.End == NoEnd {
		return 0
	}
	return time.Duration(s.End - s.Start)
}

// Measured reports whether the log gives the span's real length.
func (s Span) Measured() bool { return s.End != NoEnd && s.Timing <= TimingDuration }

// A Region is a range of memory that a span names.
type Region struct {
	Name    string // such as "argument 2"
	Address uint64
	Size    uint64 // 0 if unknown
}

// Category says what a span is.
type Category uint8

// The categories. Their names in a trace are the lower-case words.
const (
	CategoryAPI        Category = iota // a host call into a runtime
	CategoryKernel                     // a kernel on a device
	CategoryCopy                       // a copy or a fill
	CategoryBarrier                    // a barrier or marker command
	CategoryMarker                     // the program's own range or mark
	CategoryLog                        // any other runtime message, or a host wait
	CategoryFault                      // a GPU fault, queue abort or hardware exception
	CategoryOutput                     // text that is no record
	CategoryDamage                     // something mended or unreadable
	CategoryError                      // a message that says that the program cannot go on
	CategoryCollective                 // one rank's call of a collective operation
	CategoryOperator                   // a framework's operator
	CategoryFrame                      // a Python function
	CategoryVerdict                    // the one slice that states the summary's alarm
	categoryCount
)

var categoryNames = []string{
	"api", "kernel", "copy", "barrier", "marker", "log", "fault", "output", "damage", "error",
	"collective", "operator", "frame", "verdict",
}

// String returns the category's name in a trace.
func (c Category) String() string { return nameOf(categoryNames, c) }

// ParseCategory returns the category with the given name.
func ParseCategory(name string) (Category, error) {
	if i := slices.Index(categoryNames, name); i >= 0 {
		return Category(i), nil
	}
	return 0, fmt.Errorf("unknown category %q: use %s", name, strings.Join(categoryNames, ", "))
}

// Timing says how far a span's times can be trusted.
type Timing uint8

// The timings, from most to least exact.
const (
	TimingMeasured Timing = iota // both ends are clock readings
	TimingDuration               // its length is measured, its place is not
	TimingBounded                // it happened somewhere within the span
	TimingOrder                  // only its order is known; the times are there to draw it
)

var timingNames = []string{"measured", "duration", "bounded", "order"}

// String returns the timing's name in a trace.
func (t Timing) String() string { return nameOf(timingNames, t) }

// Status says how a span ended.
type Status uint8

// The statuses.
const (
	StatusOK         Status = iota // nothing in the log speaks against it
	StatusNegative                 // a normal "no", such as "not ready" from a query
	StatusFailed                   // a failed call, or an error message
	StatusUnfinished               // still open, or not proven finished, when its log ended
)

var statusNames = []string{"ok", "negative", "failed", "unfinished"}

// String returns the status in lower case.
func (s Status) String() string { return nameOf(statusNames, s) }

// Direction says where a copy goes.
type Direction uint8

// The directions.
const (
	DirectionUnknown Direction = iota
	DirectionHostToDevice
	DirectionDeviceToHost
	DirectionDeviceToDevice
	DirectionHostToHost
	DirectionFill
	directionCount
)

var directionNames = []string{"unknown", "host to device", "device to host", "device to device", "host to host", "fill"}

// String returns the direction in words.
func (d Direction) String() string { return nameOf(directionNames, d) }

func nameOf[T ~uint8](names []string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprintf("invalid(%d)", uint8(v))
}
