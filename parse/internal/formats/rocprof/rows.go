package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/formats/counter"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

type decoder struct {
	events
	table     *table
	source    string // the row in hand, and after it any fields that had to be rewritten
	rewritten []byte // behind source, if any were
	fields    []field
	cells     [columnCount]*field // the fields by column; an absent one is empty
	op        timeline.Operation  // its Record serves for calls too
	extra     []model.Arg
	rounding
}

func (d *decoder) textOf(f *field) string { return d.source[f.From:f.To] }
func (d *decoder) text(c column) string   { return d.textOf(d.cells[c]) }
func (d *decoder) number(c column) int64  { return numberOf(d.cells[c]) }

// rewrite gives f a text that its row does not hold.
func (d *decoder) rewrite(f *field, text string) {
	if text == d.textOf(f) {
		return
	}
	if len(d.rewritten) == 0 {
		d.rewritten = append(d.rewritten, d.source...)
	}
	d.rewritten = append(d.rewritten, text...)
	d.source = lex.View(d.rewritten)
	*f = fieldAt(d.source, len(d.source)-len(text), len(d.source))
}

// begin starts a table.
func (d *decoder) begin(t *table) {
	d.table, d.rounding, d.fields = t, rounding{}, make([]field, len(t.columns))
	absent := new(field)
	for c, i := range t.at {
		if d.cells[c] = absent; i >= 0 {
			d.cells[c] = &d.fields[i]
		}
	}
}

// take makes l the row in hand, and reports whether it has the table's columns.
func (d *decoder) take(l *lines.Line) bool {
	if d.source, d.rewritten = l.Text, d.rewritten[:0]; copy(d.fields, l.Cells()) == 0 {
		return false
	}
	if name := &d.fields[d.table.free]; l.Mid != 0 {
		d.rewrite(name, strings.ReplaceAll(d.textOf(name), `""`, `"`)) // as a spreadsheet saves it
	}
	if isWorded(d.cells[colStart]) || isWorded(d.cells[colEnd]) || isWorded(d.cells[colTime]) { // they show whether numbers are formatted
		d.ungroup()
	}
	return true
}

// id reads 4, "Agent 4" or "GPU 0". It returns -1 for anything else.
func (d *decoder) id(c column) int64 {
	f := d.cells[c]
	if !isWorded(f) && !isEmpty(f) {
		return f.Value
	}
	s := d.textOf(f)
	s = s[strings.IndexByte(s, ' ')+1:]
	if v, end := lex.Number(s, 0); end > 0 && end == len(s) {
		return v
	}
	return -1
}

func (d *decoder) Decode(l *lines.Line) lines.Kind {
	switch {
	case l.Form == formHeader:
		d.Flush(true)
		d.header(l)
		return lines.Record
	case d.table == nil || d.table.missing != nil:
		return lines.Output
	case l.Form == formEmpty || d.table.has(colTotal) || d.table.has(colGraphSize):
		return lines.Record
	}
	if !d.take(l) || !d.hasTimes() || d.isShifted() {
		return lines.Damaged
	}
	if !d.decided && d.holdRow(l) {
		return lines.Record
	}
	d.pass(l.Number, l.Text)
	return lines.Record
}

// header starts a table, and says why it may give no events.
func (d *decoder) header(l *lines.Line) {
	d.begin(readHeader(l.Text))
	d.t.UseSession("")
	switch t := d.table; {
	case t.missing != nil:
		d.t.Explain(t.refusal())
		d.t.Damage(model.DamageFragment, l.Number, t.refusal()) // for when other tables do give events
	case t.has(colTotal):
		d.t.Explain("it holds rocprof's statistics, which have no events; convert the trace beside it, such as *_kernel_trace.csv or results.csv")
	case t.has(colGraphSize):
		d.t.Explain("it sums up graph launches, whose kernels are in the *_kernel_trace.csv beside it")
	default:
		d.t.Explain("it has the header of a rocprof table, but no row that holds an event")
	}
}

// hasTimes reports whether the row's time fields, if it has any, hold numbers.
func (d *decoder) hasTimes() bool {
	start, end := d.cells[colStart], d.cells[colEnd]
	if isEmpty(start) || isEmpty(end) {
		return isEmpty(start) && isEmpty(end) && !d.table.has(colFunction)
	}
	return lex.IsDigit(d.source[start.From]) && lex.IsDigit(d.source[end.From])
}

// isShifted reports whether the row has a number for a name or a word for an id,
// or names neither its kernel nor its device, as a row of totals does.
func (d *decoder) isShifted() bool {
	isNumber := func(c column) bool { // a kernel's name may start with a digit
		f := d.cells[c]
		return !isEmpty(f) && lex.IsDigit(d.source[f.From]) && strings.Trim(d.textOf(f), "0123456789.,eE+- ") == ""
	}
	isWord := func(c column) bool { f := d.cells[c]; return isWorded(f) && lex.IsLetter(d.source[f.From]) }
	nameless := d.table.has(colKernel) && d.table.has(colAgent) && isEmpty(d.cells[colKernel]) && isEmpty(d.cells[colAgent]) ||
		d.table.has(colFunction) && d.table.has(colCorrelation) && isEmpty(d.cells[colFunction]) && isEmpty(d.cells[colCorrelation])
	return nameless || isNumber(colKind) || isNumber(colKernel) || isWord(colCorrelation) || isWord(colDispatch) || isWord(colPID) || isWord(colTID)
}

// pass passes on the row in hand.
func (d *decoder) pass(line int64, text string) {
	t, r := d.table, &d.op.Record
	*r = timeline.Record{}
	if t.has(colSession) {
		d.t.UseSession(d.text(colSession))
	}
	r.Line, r.PID, r.TID, r.Key = line, d.number(colPID), uint64(d.number(colTID)), uint64(d.number(colCorrelation))
	start, end := d.cells[colStart], d.cells[colEnd]
	if t.has(colRange) && !t.has(colStart) {
		start, end = d.cells[colTime], d.cells[colTime]
	}
	switch {
	case isWorded(start) || isWorded(end): // such as 8.1097E+14
		d.t.Damage(model.DamageTime, line, "rounded, as a spreadsheet does; only the order is drawn: "+text)
	case end.Value > 0:
		if r.Time, r.End, r.Clock = model.Time(start.Value), model.Time(end.Value), lines.Late; d.rounded {
			r.Flags = timeline.Rounded
		}
	}
	switch kind := d.text(colKind); {
	case t.has(colAgentType):
		if node := d.id(colNode); node >= 0 {
			d.t.DescribeAgent(node, d.text(colAgentType) == "CPU")
		}
		if d.text(colAgentType) == "GPU" {
			d.t.Describe(&timeline.Source{}, d.text(colProduct), "")
		}
	case t.has(colRange):
		d.rocTX(r, d.text(colMessage), d.number(colRange))
	case t.has(colFunction):
		if r.Name = d.text(colFunction); strings.HasPrefix(kind, "MARKER") {
			r.Category = model.CategoryMarker
		} else {
			r.Effect = d.effectOf(r.Name)
		}
		d.t.Call(r)
	case isAllocation(kind) || isAllocation(d.text(colOperation)):
		d.allocation(r)
	default:
		d.operation()
	}
}

func isAllocation(name string) bool {
	return strings.HasPrefix(name, "MEMORY_ALLOCATION") || strings.HasPrefix(name, "SCRATCH_MEMORY")
}

func (d *decoder) allocation(r *timeline.Record) {
	r.Name, r.Out, r.Args = d.text(colOperation), lex.Pointer(d.text(colAddress)), d.text(colAddress)
	agent := d.text(colAgent)
	e := timeline.Effect{Op: timeline.Allocate, Address: r.Out, Bytes: d.number(colBytes), Host: agent == "Agent 0" || agent == "0" || strings.HasPrefix(agent, "CPU")}
	if strings.HasSuffix(r.Name, "FREE") {
		e.Op = timeline.Free
	}
	r.Effect = &e
	if strings.HasPrefix(agent, "CPU") || strings.HasPrefix(agent, "GPU") { // each type is numbered on its own
		d.t.Call(r)
		return
	}
	d.t.CallOnAgent(r, d.id(colAgent))
}

func (d *decoder) operation() {
	t, op := d.table, &d.op
	agent := colAgent
	op.TID, op.What = 0, ""
	domain := d.text(colKind)
	if t.has(colSource) {
		domain = "MEMORY_COPY"
	}
	d.nameOperation(op, domain, d.text(colOperation), d.text(colKernel))
	if t.has(colSource) {
		if agent, op.What = colSource, "copies"; op.Direction == model.DirectionHostToDevice {
			agent = colDestination
		}
	}
	// rocprofv3's agent numbers count CPUs too, so they are not the GPU numbers that people know.
	op.IsAgent = t.has(colKind) && !strings.HasPrefix(d.text(agent), "GPU") || t.has(colCounterName)
	op.Device, op.Queue, op.Stream, op.Bytes = d.id(agent), d.id(colQueue), d.text(colStream), d.number(colBytes)
	op.Dispatch = uint64(d.id(colDispatch) + 1)
	for i := range column(3) {
		op.Grid[i], op.Workgroup[i] = uint64(d.number(colGridX+i)), uint64(d.number(colGroupX+i))
	}
	d.extra = d.extra[:0]
	if t.has(colCounterName) {
		d.counter(d.text(colCounterName), d.text(colCounterValue))
	}
	if t.has(colCounter) {
		for i, c := range t.columns {
			if c == colCounter {
				d.counter(t.names[i], d.textOf(&d.fields[i]))
			}
		}
	}
	op.Extra = d.extra
	d.t.Operation(op)
}

func (d *decoder) counter(name, value string) {
	if value == "" || value == "None" { // rocprof v1's word for a counter that a dispatch lacks
		return
	}
	number := value
	if d.table.separator != ',' { // the locales that separate with semicolons write decimal commas
		number = strings.Replace(value, ",", ".", 1)
	}
	a, ok := counter.Arg(name, number)
	if !ok {
		a = model.Arg{Name: name, Text: value}
	}
	d.extra = append(d.extra, a)
}
