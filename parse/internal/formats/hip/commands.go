package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A command is a piece of device work as the runtime queues it. The log names it by its address.

// readCommand reads what follows the word "Command":
//
//	(KernelExecution) enqueued: 0x73e2213ee450 to queue: 0x73e2ec01cb20
//	is enqueued: 0xa714d0
//	(CopyHostToDevice) is submitted: 0xa714d0
//	0x7c42110312b8 complete (Wall: 204005, CPU: 0, GPU: 360 us)
func readCommand(r *format.Record, s string, out *format.Records) {
	kind, s := cutKind(afterOne(s))
	verb, rest, _ := strings.Cut(strings.TrimPrefix(s, "is "), " ")
	address := lex.Pointer(rest)
	switch {
	case verb == "enqueued:" && address != 0:
		r.Kind, r.Name, r.Key = format.Submit, "Command", commandKey(address)
		r.Work = workOfKind(kind, out)
		r.Work.Queue = lex.Pointer(lex.After(rest, "queue: "))
	case verb == "submitted:" || verb == "processing:":
		amend(r, format.Taken, "Command")
		r.Key, r.Work = commandKey(address), workOfKind(kind, out)
	case strings.HasPrefix(rest, "complete"):
		amend(r, format.Retired, "Command complete")
		r.Key, r.Duration = commandKey(lex.Pointer(verb)), timeOnGPU(rest)
	}
}

// amend makes the message r a step of device work.
func amend(r *format.Record, step format.Step, name string) {
	r.Kind, r.Step, r.Name = format.Amend, step, name
}

// afterOne returns s without its first byte, which is a space or another separator.
func afterOne(s string) string { return s[min(1, len(s)):] }

// cutKind takes "(KernelExecution) " off the start of s. The kind is "" if there is none.
func cutKind(s string) (kind, rest string) {
	if !strings.HasPrefix(s, "(") {
		return "", s
	}
	kind, rest, _ = strings.Cut(s[1:], ")")
	return kind, afterOne(rest)
}

// workOfKind describes a command. A kind that is not known does nothing that can be drawn, like a marker.
func workOfKind(kind string, out *format.Records) *format.Work {
	work := out.NewWork()
	if kind == "" {
		return work
	}
	op := rocm.OperationOf(kind)
	work.Name, work.Category, work.Direction = kind, op.Category, op.Direction
	if !op.Generic {
		work.Category = model.CategoryBarrier
	}
	return work
}

// timeOnGPU reads "(Wall: 204005, CPU: 0, GPU: 360 us)". 0 means not measured, and "Wall" has an origin of its own.
func timeOnGPU(s string) model.Time {
	const longest = 1 << 40 // microseconds; twelve days, and far from overflow
	return model.Time(min(lex.Int(lex.After(s, "GPU: ")), longest) * microsecond)
}

// readHostWait reads the start of a wait that has no line for its end. rest follows "Host".
//
//	Host wait on completion_signal=0x7c43ccbff700
//	Host active wait for Signal = (0x7c43ccbff700) for -1 ns
func readHostWait(r *format.Record, rest string) {
	const longest = len(" blocking wait")
	if strings.Contains(rest[:min(len(rest), longest)], " wait") {
		r.Kind = format.Wait
	}
}

// readEventWait reads "Waiting for event 0xa714d0 to complete, current status 2". The event is a command.
func readEventWait(r *format.Record, rest string) {
	if address := lex.Pointer(lex.After(rest, " for event ")); address != 0 {
		r.Kind, r.Name, r.Key = format.Wait, "Waiting for event", commandKey(address)
	}
}

// readWaitEnd reads "Event 0xa714d0 wait completed".
func readWaitEnd(r *format.Record, rest string) {
	if strings.HasSuffix(rest, " wait completed") {
		r.Kind, r.Name, r.Key = format.Done, "wait completed", commandKey(lex.Pointer(afterOne(rest)))
		r.Flags |= format.Awaited
	}
}
