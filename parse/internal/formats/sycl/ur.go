package sycl

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// UR is what SYCL_UR_TRACE and urtrace print, from oneAPI 2025 on:
//
//	   ---> urEventWait
//	   <--- urEventWait(.numEvents = 1, .phEventWaitList = 0x7ffe1b5c4030 {0x3d479230}) -> UR_RESULT_SUCCESS;
//	---> urEventWait(.numEvents = 1, ...) -> UR_RESULT_SUCCESS;
//	(.numEvents = 1, ...) -> UR_RESULT_SUCCESS;
//	urEventWait(.numEvents = 1, ...) -> UR_RESULT_SUCCESS; (21.7873ms)
//	begin(73) - urEventWait(.numEvents = 1, ...);
//	end(73) - urEventWait(.numEvents = 1, ...) -> UR_RESULT_SUCCESS;
//
// The third is UR 0.10, and the fourth its second half when something came between.
var UR = timeline.Format{
	Name:    "SYCL_UR_TRACE",
	Runtime: "SYCL",
	Advice:  advice,
	Grammar: func() lines.Grammar { return new(urGrammar) },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &urDecoder{calls{t: t}} },
}

// The forms of a UR line. In its Head, the name is [Body:Mid], and End closes the arguments.
const (
	urEnter = iota + 1
	urExit
	urWhole
)

type urGrammar struct {
	twoLines bool // so a bare "urX(" is the tail of a torn exit, not urtrace's
	oneLine  bool
}

func (g *urGrammar) Fork() lines.Grammar { return new(*g) }

const urArrow = ") -> UR_RESULT_"

// omitted stands for the arguments under urtrace --no-args.
const omitted = "..."

func (g *urGrammar) Scan(s string, h *lines.Head) {
	form, i := uint8(urWhole), 0
	switch {
	case strings.HasPrefix(s, "---> ur"):
		g.scanEnter(s, h)
		return
	case strings.HasPrefix(s, "<--- ur"):
		form, i = urExit, 5
	case strings.HasPrefix(s, "begin(") || strings.HasPrefix(s, "end("):
		if i = strings.Index(s[:min(len(s), 32)], ") - ur") + 4; i < 4 {
			return
		}
		if form = urExit; s[0] == 'b' {
			form = urEnter
		}
	case strings.HasPrefix(s, "(.") && g.oneLine:
		form = urExit
	case !strings.HasPrefix(s, "ur") || g.twoLines || !lex.At(s, lex.Name(s, 0), "(."):
		return
	}
	scanCall(s, i, form, h)
	g.twoLines = g.twoLines || s[0] == '<' && h.Verdict == lines.Whole
}

func (g *urGrammar) scanEnter(s string, h *lines.Head) {
	name := lex.Name(s, 5)
	h.Verdict, h.Body, h.Mid = lines.Partial, 5, int32(name)
	switch {
	case name-5 < 4 || s[7] < 'A' || s[7] > 'Z':
	case name == len(s) && g.twoLines:
		h.Verdict, h.Form = lines.Open, urEnter
	case lex.At(s, name, "(.") || lex.At(s, name, "()") || s[name:] == "(" || g.twoLines && s[name] == '(':
		scanCall(s, 5, urWhole, h)
		g.oneLine = g.oneLine || h.Verdict == lines.Whole
	case g.twoLines:
	case lex.At(s, name, "---> ur"): // UR 0.10 prints no newline before the call
		g.oneLine, h.Verdict, h.Form, h.Len = true, lines.Whole, urEnter, int32(name)
	case lex.At(s, name, " ---> ") && (s[name-2:name] == "UR" || s[name-2:name] == "ZE"):
		g.oneLine, h.Verdict, h.Form, h.Mid, h.Len = true, lines.Whole, urEnter, int32(name-2), int32(name-2)
	default: // the program's output may follow the name
		if end := 5 + knownName(s[5:name]); 5 < end && end < len(s) {
			g.oneLine, h.Verdict, h.Form, h.Mid, h.Len = true, lines.Whole, urEnter, int32(end), int32(end)
		} else if name == len(s) {
			h.Verdict, h.Form = lines.Open, urEnter
		}
	}
}

func scanCall(s string, i int, form uint8, h *lines.Head) {
	name := lex.Name(s, i)
	if h.Verdict = lines.Partial; !lex.At(s, name, "(") {
		return
	}
	h.Form, h.Body, h.Mid = form, int32(i), int32(name)
	if !lex.At(s, name, "(.") && !lex.At(s, name, "()") {
		return
	}
	if form == urEnter {
		if strings.HasSuffix(s, ");") {
			h.Verdict, h.End = lines.Whole, int32(len(s)-2)
		}
		return
	}
	end := len(s)
	if strings.HasSuffix(s, "s)") {
		end = max(strings.LastIndex(s, " ("), 0)
	}
	if end <= name || s[end-1] != ';' {
		return
	}
	arrow := end - len(urArrow+"SUCCESS;")
	if arrow < name || s[arrow:end] != urArrow+"SUCCESS;" {
		if arrow = strings.LastIndex(s[:end], urArrow); arrow < name || lex.Name(s, arrow+5) != end-1 || !lex.At(s, arrow+len(urArrow), "ERROR_") {
			return
		}
	}
	if args := s[name : arrow+1]; args == "("+omitted+")" || validArgs(args) {
		h.Verdict, h.End = lines.Whole, int32(arrow)
	}
}

// validArgs checks the names and pointers in "(.a = 0x1f, .b = nullptr)". Half
// of one exit and half of another would otherwise pass for a line.
func validArgs(s string) bool {
	for at := 0; ; {
		i := strings.IndexByte(s[at:], '.')
		if i < 0 {
			return true
		}
		at += i
		end := lex.Name(s, at+1)
		named, opens := end > at+1 && lex.At(s, end, " = "), at == 1 || s[at-1] == '{' || s[at-1] == ' ' && s[at-2] == ','
		if named != opens && (named || at == 1 || !lex.At(s, end, ".") && !lex.At(s, end, "/")) {
			return false
		}
		if at = end; !named {
			continue
		}
		if at += 3; lex.At(s, at, "0x") {
			_, at = lex.Hex(s, at+2)
		} else if lex.At(s, at, "nullptr") {
			at += len("nullptr")
		} else {
			continue
		}
		if c := s[at]; c != ',' && c != ')' && c != '}' && !lex.At(s, at, " (") && !lex.At(s, at, " {") {
			return false
		}
	}
}

func (g *urGrammar) Find(s string) int {
	start := find(s, "-", func(at int) int {
		if at > 0 && s[at-1] == '<' {
			at--
		}
		if !lex.At(s, at, "---> ur") && !lex.At(s, at, "<--- ur") || strings.HasSuffix(s[:at], "UR ") || strings.HasSuffix(s[:at], "PI ") {
			return 0
		}
		if strings.HasSuffix(s[:at], "   ") && at > 3 {
			return at - 3 // its indent
		}
		return at
	})
	if start > 0 || g.twoLines {
		return start
	}
	return find(s, "(.", func(at int) int {
		name := lex.Back(s, at, lex.IsLetter)
		if !lex.At(s, name, "ur") || lex.HasAny(s[max(name-5, 0):name], "---> ", "<--- ") {
			return 0
		}
		if strings.HasSuffix(s[:name], ") - ") {
			return lex.Back(s, max(lex.Back(s, name-4, lex.IsDigit)-1, 0), lex.IsLetter)
		}
		return name
	})
}

func (*urGrammar) IsFragment(s string) bool {
	return strings.HasSuffix(s, "CESS;") || lex.HasAny(s, "-> UR_RESULT_", ", .p", "(.h")
}

// duration reads " (21.7873ms)", or " (2.81e-07s)" under urtrace --time-unit.
func duration(s string) (model.Time, bool) {
	if s == "" {
		return 0, false
	}
	s = strings.Trim(s, " ()")
	end := lex.Back(s, len(s), lex.IsLetter)
	unit, known := units[s[end:]]
	v, err := strconv.ParseFloat(s[:end], 64)
	if v *= float64(unit); known && err == nil && 0 <= v && v < float64(1000*time.Hour) {
		return model.Time(math.Round(v)), true
	}
	return 0, false
}

var units = map[string]time.Duration{"ns": time.Nanosecond, "us": time.Microsecond, "ms": time.Millisecond, "s": time.Second}

type urDecoder struct{ calls }

func (d *urDecoder) Decode(l *lines.Line) lines.Kind {
	s, r := l.Text, d.start(l, timeline.LayerRuntime)
	if r.Name = s[l.Body:l.Mid]; s[0] == 'b' || s[0] == 'e' {
		r.Key = uint64(lex.Int(lex.After(s, "("))) + 1
	}
	whole := l.Verdict != lines.Partial
	if whole && l.End > 0 {
		r.Args = s[l.Mid+1 : l.End]
	}
	if l.Form == urEnter {
		if endsInName(l) && (!whole || !urNames()[r.Name]) {
			return lines.Damaged // its name may be cut; its exit will give the call
		}
		d.read(r)
		d.t.Enter(r)
		return lines.Record
	}
	if r.Name == "" {
		r.Name = d.t.OnlyCall(r)
	}
	if r.Flags = timeline.NoResult; whole {
		var took string
		r.Result, took, _ = strings.Cut(s[l.End+5:], ";")
		if r.Flags = 0; r.Result != "UR_RESULT_SUCCESS" {
			r.Status = status(r.Name, r.Result)
		}
		if length, ok := duration(took); ok {
			r.Duration, r.Flags = length, timeline.HasDuration
		}
		d.read(r)
	}
	if l.Form == urWhole {
		r.Flags |= timeline.Alone
	}
	d.t.Exit(r)
	return lines.Record
}
