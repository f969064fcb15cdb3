package sycl

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Adapter is the lines from inside a PI or UR call, which are C++ source text,
// and the SYCL runtime's own messages:
//
//	UR ---> Queue->executeCommandList(CommandList, false, true)
//	UR <--- Queue->executeCommandList(CommandList, false, true)(UR_RESULT_SUCCESS)
//	ZE ---> zeInit(ZE_INIT_FLAG_GPU_ONLY)
//	PI ---> piEventRetain(*Event)
//	Error (ZE_RESULT_ERROR_UNINITIALIZED) in zeInit
//	SYCL_UR_TRACE:   device: Intel(R) Arc(TM) A770 Graphics
//
// "ZE" and "PI" lines have no exit, so they are instants.
var Adapter = timeline.Format{
	Name:    "SYCL runtime and adapter lines",
	Runtime: "SYCL",
	Advice:  advice,
	Grammar: func() lines.Grammar { return adapterGrammar{} },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &adapterDecoder{calls: calls{t: t}} },
}

const (
	adapterEnter = iota + 1
	adapterExit
	adapterInstant
	adapterMessage
	adapterError
)

type adapterGrammar struct{}

func (g adapterGrammar) Fork() lines.Grammar { return g }

const adapterPrefix = len("UR ---> ")

func (adapterGrammar) Scan(s string, h *lines.Head) {
	h.Verdict = lines.Open
	switch s[:min(len(s), adapterPrefix)] {
	case "UR ---> ":
		h.Form = adapterEnter
	case "UR <--- ":
		h.Form = adapterExit
	case "ZE ---> ", "PI ---> ":
		if h.Form = adapterInstant; lex.At(s, lex.Name(s, adapterPrefix), ": ") { // a note, not a call
			h.Form, h.Body = adapterMessage, int32(adapterPrefix)
		}
	case "PI <--- ", "SYCL_PI_", "SYCL_UR_", "<LOADER>":
		if h.Form = adapterMessage; s[0] == 'S' && !lex.At(s, 8, "TRACE[") && !lex.At(s, 8, "TRACE:") {
			h.Verdict = lines.None
		}
		return
	default:
		if h.Form = adapterError; !strings.HasPrefix(s, "Error (ZE_RESULT_") {
			h.Verdict = lines.None
		}
		return
	}
	if strings.Count(s, "(") != strings.Count(s, ")") {
		h.Verdict, h.Form = lines.Partial, 0
	}
}

func (adapterGrammar) Find(s string) int {
	if len(s) <= adapterPrefix {
		return -1
	}
	if at := find(s, "-", func(at int) int {
		at -= 3 + strings.Count(s[at-1:at], "<")
		if at > 0 && (lex.At(s, at, "UR ---> ") || lex.At(s, at, "UR <--- ") || lex.At(s, at, "ZE ---> ") || lex.At(s, at, "PI ---> ")) {
			return at
		}
		return 0
	}); at > 0 {
		return at
	}
	if s[0] == '<' || s[0] == '-' || s[0] == ')' { // a record of another format
		return -1
	}
	return find(s, "SYCL_", func(at int) int {
		if lex.At(s, at, "SYCL_PI_TRACE[") || lex.At(s, at, "SYCL_UR_TRACE: ") {
			return at
		}
		return 0
	})
}

func (adapterGrammar) IsFragment(s string) bool { return strings.HasSuffix(s, ")(UR_RESULT_SUCCESS)") }

type adapterDecoder struct {
	calls
	selected bool // the next device named is the one in use
}

func (d *adapterDecoder) Decode(l *lines.Line) lines.Kind {
	s := l.Text
	if l.Form >= adapterMessage {
		d.selected = d.selected || strings.Contains(s, "Selected device")
		if name := lex.After(s, " device: "); d.selected && name != "" && !strings.HasPrefix(name, "->") {
			d.selected = false
			d.t.Describe(&timeline.Source{PID: l.PID}, name, "")
		}
		d.message(l, s[l.Body:], l.Form == adapterError || strings.Contains(s, "[ERROR]"))
		return lines.Record
	}
	if l.Verdict == lines.Partial || l.Suspect && !strings.Contains(s, "(") {
		return lines.Damaged
	}
	r := d.start(l, timeline.LayerAdapter)
	expression := s[adapterPrefix:]
	if at := strings.LastIndex(expression, "(UR_RESULT_"); at > 0 && l.Form == adapterExit {
		expression, r.Result = expression[:at], strings.TrimSuffix(expression[at+1:], ")")
	}
	r.Name, r.Args = splitCall(expression)
	switch r.Pairing = timeline.Nested; l.Form {
	case adapterExit:
		r.Args, r.Status = "", status(r.Name, r.Result)
		d.t.Exit(r)
	case adapterInstant:
		r.Pairing, r.Layer = timeline.EnterOnly, timeline.LayerDriver
		fallthrough
	default:
		d.t.Enter(r)
	}
	return lines.Record
}

// splitCall splits an expression at the brackets of its last call.
func splitCall(s string) (callee, args string) {
	depth := 0
	for i := len(s) - 1; i > 0 && s[len(s)-1] == ')'; i-- {
		switch s[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return lex.Trim(s[:i]), lex.Trim(s[i+1 : len(s)-1])
			}
		}
	}
	return s, ""
}
