package sycl

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// PI is what SYCL_PI_TRACE prints, up to oneAPI 2024.2. A call is a block:
//
//	---> piKernelCreate(
//		<unknown> : 0x39d6450
//		<const char *>: _ZTS8fill_buf
//		<unknown> : 0x7ffcb1302858
//	) ---> 	pi_result : PI_SUCCESS
//		[out]<unknown> ** : 0x7ffcb1302858[ 0x3a19080 ... ]
//
// Two processes on one pipe shuffle their blocks line by line, and only the
// first line names its call.
var PI = timeline.Format{
	Name:    "SYCL_PI_TRACE",
	Runtime: "SYCL",
	Advice:  advice,
	Grammar: func() lines.Grammar { return piGrammar{} },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &piDecoder{calls: calls{t: t}} },
}

// The forms of a PI line. In its Head, Body is where the name or value starts.
const (
	piHead = iota + 1
	piArg
	piResult
	piOut
)

type piGrammar struct{}

func (g piGrammar) Fork() lines.Grammar { return g }

func (piGrammar) Scan(s string, h *lines.Head) {
	switch s[0] {
	case '-':
		if strings.HasPrefix(s, "---> pi") {
			if h.Verdict = lines.Partial; lex.Name(s, 5) == len(s)-1 && s[len(s)-1] == '(' {
				h.Verdict, h.Form, h.Body = lines.Whole, piHead, 5
			}
		}
	case ')':
		if strings.HasPrefix(s, ") --->") {
			h.Verdict, h.Form = lines.Partial, piResult
			if i := lex.Spaces(s, 6); lex.At(s, i, "pi_result : ") {
				code := s[i+len("pi_result : "):]
				if h.Body = int32(len(s) - len(code)); code == "PI_SUCCESS" {
					h.Verdict = lines.Whole
				} else if end := lex.NumberEnd(code, 1); end == len(code) && end > 1 && code[0] != 'P' {
					h.Verdict = lines.Open
				}
			}
		}
	case '[':
		if strings.HasPrefix(s, "[out]") {
			scanValue(s, piOut, h)
		}
	case '<':
		switch {
		case strings.HasPrefix(s, "<unknown> : "):
			h.Verdict, h.Form, h.Body = lines.Open, piArg, int32(len("<unknown> : "))
		case s == "<nullptr>":
			h.Verdict, h.Form = lines.Whole, piArg
		case strings.HasPrefix(s, "<const char *>:"): // any text may follow, so no shape can show a cut
			h.Verdict, h.Form, h.Body = lines.Whole, piArg, int32(lex.Spaces(s, len("<const char *>:")))
		case strings.HasPrefix(s, "<char *") || strings.HasPrefix(s, "<const char *") || strings.HasPrefix(s, "<unknown>"):
			scanValue(s, piArg, h)
		}
	case 'i':
		if strings.HasPrefix(s, "image_desc w/h/d : ") {
			scanValue(s, piArg, h)
		}
	case 'p', 'c':
		if strings.HasPrefix(strings.TrimPrefix(s, "const "), "pi_") && strings.Contains(s, " :") {
			scanValue(s, piArg, h)
		}
	}
}

func scanValue(s string, form uint8, h *lines.Head) {
	colon := strings.IndexByte(s, ':')
	if h.Verdict, h.Form = lines.Partial, form; colon > 0 && (s[len(s)-1] == ']' || s[0] == '<' || !strings.Contains(s[colon:], "[")) {
		h.Verdict, h.Body = lines.Open, int32(lex.Spaces(s, colon+1))
	}
}

func (g piGrammar) Find(s string) int {
	if len(s) < 8 {
		return -1
	}
	start := find(s, "-", func(at int) int {
		switch {
		case !lex.At(s, at, "---> "):
		case strings.HasSuffix(s[:at], ") "):
			return at - 2
		case lex.At(s, at+5, "pi") && !strings.HasSuffix(s[:at], "PI "):
			return at
		}
		return 0
	})
	if start > 0 {
		return start
	}
	indent := "\t"
	if strings.IndexByte(s, '\t') < 0 {
		if !lex.HasAny(s, "<", "pi_", "[out]") {
			return -1
		}
		indent = "       " // as in 2020
	}
	return find(s, indent, func(at int) int {
		value := lex.Trim(s[at:])
		if value == "" || strings.HasPrefix(value, "pi_result") || lex.Spaces(s, 0) >= at {
			return 0
		}
		var h lines.Head
		if g.Scan(value, &h); h.Verdict < lines.Open {
			return 0
		}
		return at
	})
}

func (piGrammar) IsFragment(s string) bool {
	return lex.HasAny(s, "known> : ", "pi_result", " ... ]", "[ nullptr ]")
}

// A block is a call whose result has not come.
type block struct {
	key      uint64
	name     []byte
	names    *[]string // of its parameters, if known
	values   []byte
	ends     []int // of each value
	unowned  bool  // some of its arguments could not be told from another's
	unsure   bool  // its result may have gone to another block
	outlived int
}

func (b *block) value(i int) string {
	start := 0
	if i > 0 {
		start = b.ends[i-1]
	}
	return lex.View(b.values[start:b.ends[i]])
}

// missing returns how many arguments are still to come, or -1 if that is unknown.
func (b *block) missing() int {
	if b.names == nil {
		return -1
	}
	return max(len(*b.names)-len(b.ends), 0)
}

type piDecoder struct {
	calls
	parameters parameterCache
	open       []*block
	free       chunked.Spares[block]
	keys       uint64
	owed       int  // argument lines to come that belong to one of several blocks
	confused   bool // the same, when their number is unknown

	result  lines.Line // the last, without its text, which waits for its [out] lines; Number is 0 if none
	code    []byte
	outs    block
	scratch []byte
}

// maxBlocks bounds the blocks open at once.
const maxBlocks = 256

func (d *piDecoder) Decode(l *lines.Line) lines.Kind {
	value := l.Text[l.Body:]
	if l.Verdict == lines.Partial {
		value = ""
	}
	if l.Form == piOut {
		if d.result.Number == 0 {
			return lines.Damaged
		}
		d.outs.values = append(d.outs.values, value...)
		d.outs.ends = append(d.outs.ends, len(d.outs.values))
		return lines.Record
	}
	d.settle()
	switch l.Form {
	case piHead:
		d.head(l)
	case piResult:
		d.result.Number, d.result.Head, d.result.Stale, d.code = l.Number, l.Head, l.Stale, append(d.code[:0], value...)
		d.outs.values, d.outs.ends = d.outs.values[:0], d.outs.ends[:0]
	default:
		if len(d.open) == 0 || d.owed > 0 || d.confused {
			d.owed = max(d.owed-1, 0)
			return lines.Damaged
		}
		b := d.open[len(d.open)-1]
		if l.Body == 0 && value != "" {
			value = "nullptr"
		}
		b.values = append(b.values, value...)
		b.ends = append(b.ends, len(b.values))
	}
	return lines.Record
}

func (d *piDecoder) head(l *lines.Line) {
	b := d.free.Get()
	d.keys++
	name := l.Text[l.Body : len(l.Text)-1]
	*b = block{key: d.keys, name: append(b.name[:0], name...), names: d.parameters.of(name), values: b.values[:0], ends: b.ends[:0]}
	if n := len(d.open); n > 0 {
		if last := d.open[n-1]; !last.unowned && last.missing() != 0 && last.outlived == 0 {
			d.disown(last)
		}
		if d.owed > 0 || d.confused {
			d.disown(b)
		}
	}
	d.open = append(d.open[max(len(d.open)-maxBlocks+1, 0):], b)
	r := d.start(l, timeline.LayerRuntime)
	r.Name, r.Key = name, b.key
	d.t.Enter(r)
}

// disown gives up on the rest of b's arguments, which will be mixed with another block's.
func (d *piDecoder) disown(b *block) {
	b.unowned = true
	d.owed += max(b.missing(), 0)
	d.confused = d.confused || b.missing() < 0
}

// settle passes on the last result, which will get no more [out] lines.
func (d *piDecoder) settle() {
	if d.t.Resume(); d.result.Number != 0 {
		d.exit()
	}
}

// Flush lets the last result wait, since output may come before its [out] lines.
// At the end it passes on that, and the arguments of the calls that got none.
func (d *piDecoder) Flush(end bool) {
	if !end {
		if d.result.Number != 0 {
			d.t.Postpone(d.exit)
		}
		return
	}
	d.settle()
	for _, b := range d.open {
		r := d.start(&lines.Line{}, timeline.LayerRuntime)
		d.describe(r, b, false)
		d.t.Amend(r)
	}
	d.open, d.owed, d.confused = d.open[:0], 0, false
}

func (d *piDecoder) exit() {
	r := d.start(&d.result, timeline.LayerRuntime)
	d.result.Number = 0
	b, sure := d.owner()
	if b == nil {
		d.t.Unowned(r.Line, ") ---> pi_result : "+string(d.code))
		return
	}
	d.open = slices.DeleteFunc(d.open, func(other *block) bool { return other == b })
	if d.free.Put(b); len(d.open) == 0 {
		d.owed, d.confused = 0, false
	}
	d.describe(r, b, sure)
	switch code := lex.View(d.code); {
	case !sure || code == "":
		if r.Flags = timeline.NoResult; code != "PI_SUCCESS" && code != "" {
			d.t.Unowned(r.Line, ") ---> pi_result : "+code)
		}
	case code == "PI_SUCCESS":
		r.Result = code
	default:
		r.Result, r.Outputs = code, errorNames[code]
		r.Status = status(r.Name, code+r.Outputs)
	}
	d.t.Exit(r)
}

// stuckAfter is how many results may pass an open block while it counts as their possible owner.
const stuckAfter = 64

// owner returns the block that the last result belongs to, and whether that is sure.
// An [out] line repeats an argument's address, which settles it.
func (d *piDecoder) owner() (found *block, sure bool) {
	if len(d.open) == 1 {
		return d.open[0], !d.open[0].unsure || d.hasOut(d.open[0])
	}
	var candidates []*block
	for _, b := range d.open {
		if b.unowned || b.missing() <= 0 {
			candidates = append(candidates, b)
		}
	}
	if len(candidates) == 0 {
		candidates = slices.Clone(d.open)
	}
	if matching := slices.DeleteFunc(slices.Clone(candidates), func(b *block) bool { return !d.hasOut(b) }); len(matching) == 1 {
		return matching[0], true
	}
	if len(candidates) == 0 {
		return nil, false
	}
	found = candidates[len(candidates)-1]
	sure = !found.unsure
	for _, b := range candidates[:len(candidates)-1] {
		if b.unsure, b.outlived = true, b.outlived+1; b.outlived <= stuckAfter || string(d.code) != "PI_SUCCESS" {
			sure = false
		}
	}
	return found, sure
}

func address(value string) string { return lex.Before(value, '[') }

// isNull reports whether an address is 0, which Windows pads to 16 digits.
func isNull(address string) bool { return strings.TrimLeft(address, "0") == "" }

func (d *piDecoder) hasOut(b *block) bool {
	for k := range d.outs.ends {
		for i := range b.ends {
			if at := address(d.outs.value(k)); !isNull(at) && at == address(b.value(i)) {
				return true
			}
		}
	}
	return false
}

// describe fills r from b, naming its parameters if their number is the known one.
func (d *piDecoder) describe(r *timeline.Record, b *block, withOuts bool) {
	named := b.names != nil && (len(*b.names) == len(b.ends) || b.unowned && len(*b.names) > len(b.ends))
	text, out := d.scratch[:0], 0
	for i := range b.ends {
		if i > 0 {
			text = append(text, ", "...)
		}
		if named {
			text = append(append(text, (*b.names)[i]...), " = "...)
		}
		value := b.value(i)
		// Each [out] line goes to the next argument with its address. Null ones say nothing.
		for withOuts && out < len(d.outs.ends) && isNull(address(d.outs.value(out))) {
			out++
		}
		if withOuts && out < len(d.outs.ends) && address(d.outs.value(out)) == address(value) {
			value, out = d.outs.value(out), out+1
		}
		text = append(text, value...)
	}
	d.scratch = text
	if r.Name, r.Key, r.Args = lex.View(b.name), b.key, lex.View(text); named && !b.unowned {
		d.read(r)
	}
}
