package sycl

import (
	"strings"
	"time"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Loader is the log of the Level Zero loader. Its times are wall-clock milliseconds, read as UTC.
//
//	[2025-09-09 08:57:19.230] [thread-id: 139713895214976] [trace] zeDriverGet(pCount, phDrivers)
//	[2025-09-09 08:57:19.230] [thread-id: 139713895214976] [trace] SUCCESS (ZE_RESULT_SUCCESS) in zeDriverGet(pCount=1)
//	[2025-09-09 08:57:19.230] [ze_loader] [info] Validation Layer Enabled
//	[2025-09-09 08:57:19.230] [ze_loader] [trace] Error (ZE_RESULT_ERROR_UNINITIALIZED) in zeInit
//
// The last is the only exit up to version 1.28.0. Successes print one only on request.
var Loader = timeline.Format{
	Name:    "Level Zero loader log",
	Runtime: "Level Zero",
	Advice:  advice,
	Grammar: func() lines.Grammar { return new(loaderGrammar) },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &loaderDecoder{calls: calls{t: t}} },
}

// The forms of a loader line. In its Head, the message starts at Body and a call's name at Mid.
const (
	loaderEnter = iota + 1
	loaderExit
	loaderMessage
)

type loaderGrammar struct {
	second string // the last one parsed
	time   int64
}

func (g *loaderGrammar) Fork() lines.Grammar { return new(*g) }

const stampEnd = len("[2025-09-09 08:57:19.230]")

func isLoaderLine(s string) bool {
	return len(s) > stampEnd && s[0] == '[' && (lex.At(s, stampEnd, " [thread-id: ") || lex.At(s, stampEnd, " [ze_loader]"))
}

func (g *loaderGrammar) Scan(s string, h *lines.Head) {
	if !isLoaderLine(s) {
		return
	}
	h.Verdict = lines.Partial
	if second := s[1:20]; second != g.second {
		at, err := time.Parse(time.DateTime, second)
		if err != nil || at.Year() < 1970 || at.Year() > 2100 {
			return
		}
		g.second, g.time = strings.Clone(second), at.UnixNano()
	}
	level := lex.After(s[stampEnd:], "] [")
	body := len(s) - len(lex.After(level, "] "))
	if body == len(s) {
		return
	}
	h.Time, h.Clock = g.time+lex.Int(s[21:24])*1e6, lines.Live
	h.TID = uint64(lex.Int(strings.TrimPrefix(s[stampEnd:], " [thread-id: ")))
	h.Verdict, h.Form, h.Body, h.Mid = lines.Open, loaderMessage, int32(body), int32(body)
	form, m := uint8(loaderEnter), s[body:]
	if strings.HasPrefix(m, "Error (") {
		if m = lex.After(m, ") in "); strings.HasPrefix(m, "ze") && lex.Name(m, 0) == len(m) {
			h.Form, h.Mid = loaderExit, int32(len(s)-len(m))
		}
		return
	}
	if strings.HasPrefix(m, "SUCCESS (") || strings.HasPrefix(m, "ERROR (") {
		form, m = loaderExit, lex.After(m, ") in ")
	}
	if strings.HasPrefix(m, "ze") && lex.At(m, lex.Name(m, 0), "(") {
		if h.Verdict, h.Form, h.Mid = lines.Partial, form, int32(len(s)-len(m)); s[len(s)-1] == ')' {
			h.Verdict = lines.Whole
		}
	}
}

func (*loaderGrammar) Find(s string) int {
	return find(s, "[2", func(at int) int {
		if isLoaderLine(s[at:]) {
			return at
		}
		return 0
	})
}

func (*loaderGrammar) IsFragment(s string) bool { return lex.HasAny(s, "] [trace] ", "SUCCESS) in ze") }

type loaderDecoder struct {
	calls
	printsExits bool
}

func (d *loaderDecoder) Decode(l *lines.Line) lines.Kind {
	s := l.Text
	if l.Form == loaderMessage {
		d.message(l, s[l.Body:], strings.HasSuffix(s[:l.Body], "[error] "))
		return lines.Record
	}
	r := d.start(l, timeline.LayerDriver)
	name := lex.Name(s, int(l.Mid))
	if name == len(s) && l.Suspect {
		return lines.Damaged // its name may be cut
	}
	if r.Name = s[l.Mid:name]; l.Form == loaderEnter {
		if !d.printsExits {
			r.Flags = timeline.Quiet | timeline.Optional
		}
		d.t.Enter(r)
		return lines.Record
	}
	r.Result = lex.Between(s[l.Body:], "(", ')')
	r.Status, d.printsExits = status(r.Name, r.Result), d.printsExits || s[l.Body] == 'S'
	if l.Verdict != lines.Partial && name < len(s) {
		r.Args = s[name+1 : len(s)-1]
		if d.read(r); r.Effect != nil && r.Effect.Op >= timeline.MakeKernel { // it prints what a slot holds, or the slot
			r.Effect = nil
		}
	}
	d.t.Exit(r)
	return lines.Record
}
