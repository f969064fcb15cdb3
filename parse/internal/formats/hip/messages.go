package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// decodeMessage reads any line but that of a call. Its record starts as a plain
// message, which is what it remains if it turns out to be part of nothing.
func decodeMessage(line *format.Line, out *format.Records) {
	r := out.Add(format.Instant, line)
	r.Category, r.Text = model.CategoryLog, line.Text[line.Body:line.End]
	if levelOf(line.Text) <= levelError {
		readError(r, line)
	}
	switch {
	case r.Fault != nil:
	case line.Is == format.Partial:
		if r.Status != model.StatusFailed { // a cut error is still an error
			r.Name, r.Text = "cut message", "" // its text is in the damage note
		}
	case line.Form == formArgument:
		readArgument(r, out)
	case line.Form == formKernelName:
		readKernelName(r, line, out)
	case line.Form == formPacket:
		readPacket(r, out)
	default:
		readByFirstWord(r, line, out)
	}
	if r.Name == "" {
		r.Name = symbol.LeadingWords(r.Text)
	}
}

// readByFirstWord reads the messages that say more than their words.
func readByFirstWord(r *format.Record, line *format.Line, out *format.Records) {
	end := lex.Name(r.Text, 0)
	rest := r.Text[end:]
	switch r.Text[:end] {
	case "Command", "command":
		readCommand(r, rest, out)
	case "HSA":
		readCopyPacket(r, out)
	case "Signal":
		readSignal(r, out)
	case "Host":
		readHostWait(r, rest)
	case "Waiting", "waiting":
		readEventWait(r, rest)
	case "Event", "event":
		readWaitEnd(r, rest)
	case "Allocate":
		readAllocation(r, rest, out)
	case "Free":
		readFree(r, rest, out)
	case "device", "Device":
		readFreeMemory(r, line, out)
	case "Initializing", "Initalizing":
		readStart(r)
	case "HIP", "Direct":
		readStart(r)
		addFacts(r.Text, line, out)
	case "Gfx", "Using":
		addFacts(r.Text, line, out)
	case "":
		if saysCaptured(r.Text) {
			r.Effect = isCaptured
		}
	}
}

// These effects have nothing but their operation, so all their records share them.
var (
	starts     = &format.Effect{Op: format.Start}
	isCaptured = &format.Effect{Op: format.Captured}
)

// readStart knows the messages that a runtime prints once, when it starts. On Windows there is only the last kind.
//
//	Initializing HSA stack.
//	Initalizing runtime stack, Enumerated GPU agents = 1
//	HIP Version: 7.2.53211.e1a6bc5663, Direct Dispatch: 1
func readStart(r *format.Record) {
	if lex.HasAny(r.Text, "ing HSA stack", "ing runtime stack", "Direct Dispatch: ") {
		r.Effect = starts
	}
}

// saysCaptured reports whether a message says that the open call goes into a graph.
func saysCaptured(text string) bool {
	return strings.HasPrefix(text, "[hipGraph] Current capture node") || strings.HasPrefix(text, "[hipGraph] current capture node")
}

// addFacts reads what the runtime says about itself and the GPU:
//
//	HIP Version: 7.2.53211.e1a6bc5663, Direct Dispatch: 1
//	Gfx Major/Minor/Stepping: 9/4/2
//	Using native code object for device: amdgcn-amd-amdhsa--gfx942:sramecc+:xnack+ co: ...
func addFacts(text string, line *format.Line, out *format.Records) {
	add := func(name, value string) {
		fact := out.Add(format.Fact, line)
		fact.Name, fact.Text = name, value
	}
	if version := lex.Between(text, "HIP Version: ", ','); version != "" {
		add(format.FactRuntime, out.Keep([]byte("HIP "+version)))
	}
	if strings.HasSuffix(text, "Direct Dispatch: 0") {
		add(format.FactWorker, "")
	}
	if parts := strings.Split(lex.After(text, "Stepping: "), "/"); len(parts) == 3 {
		add(format.FactGPU, out.Keep(append([]byte("gfx"+parts[0]), hexDigit(parts[1]), hexDigit(parts[2]))))
	}
	target := lex.After(text, "for device: amdgcn-amd-amdhsa--")
	if gpu := target[:lex.Name(target, 0)]; gpu != "" {
		add(format.FactGPU, gpu)
	}
}

// hexDigit spells a decimal number as the name of a GPU does: 9/0/10 is gfx90a.
func hexDigit(decimal string) byte { return "0123456789abcdef"[lex.Int(decimal)%16] }
