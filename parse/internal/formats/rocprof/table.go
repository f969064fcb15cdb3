// Package rocprof reads the CSV files of rocprof v1, v2 and v3, and the text of v2.
// Columns move from release to release, so everything goes by header name.
package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// Format is any table that rocprof writes.
var Format = timeline.Format{
	Name:    "rocprof CSV",
	Runtime: "ROCm",
	Advice:  model.Advice{Times: "rocprofv3 --kernel-trace --output-format csv", Cause: "AMD_LOG_LEVEL=5 AMD_SERIALIZE_KERNEL=3"},
	Grammar: func() lines.Grammar { return &grammar{tables: map[*lines.Writer]*table{}} },
	Decoder: func(t *timeline.Timeline) timeline.Decoder { return &decoder{events: events{t: t}} },
}

// A column is what a header name means.
type column uint8

const (
	colCounter column = iota // any name not known is a hardware counter's
	colUnused
	colStart
	colEnd
	colTime
	colKind
	colFunction
	colOperation
	colKernel
	colPID
	colTID
	colCorrelation
	colDispatch
	colAgent
	colSource
	colDestination
	colQueue
	colStream
	colGridX
	colGridY
	colGridZ
	colGroupX
	colGroupY
	colGroupZ
	colCounterName
	colCounterValue
	colBytes
	colAddress
	colRange
	colMessage
	colTotal
	colAgentType
	colProduct
	colNode
	colSession
	colGraphSize
	columnCount
)

// columnNamed returns what a header name means. Only its letters and digits count, in either case.
func columnNamed(name string) column {
	name = strings.Map(func(r rune) rune {
		if r < 0x80 && (lex.IsLetter(byte(r)) || lex.IsDigit(byte(r))) {
			return r | 0x20
		}
		return -1
	}, name)
	for c, names := range headerNames {
		if strings.Contains(names, " "+name+" ") {
			return column(c)
		}
	}
	return colCounter
}

var headerNames = [columnCount]string{
	colStart: " starttimestamp begintimestamp beginns ", colEnd: " endtimestamp stoptimestamp endns ", colTime: " timestamp ",
	colKind: " kind domain ", colFunction: " function ", colOperation: " operation direction ", colKernel: " kernelname ",
	colPID: " processid pid ", colTID: " threadid tid ", colCorrelation: " correlationid ", colDispatch: " dispatchid index ",
	colAgent: " agentid gpuid ", colSource: " sourceagentid ", colDestination: " destinationagentid ",
	colQueue: " queueid ", colStream: " streamid ",
	colGridX: " gridsizex gridsize grd ", colGridY: " gridsizey ", colGridZ: " gridsizez ",
	colGroupX: " workgroupsizex workgroupsize wgr ", colGroupY: " workgroupsizey ", colGroupZ: " workgroupsizez ",
	colCounterName: " countername ", colCounterValue: " countervalue ", colBytes: " allocationsize bytes size ", colAddress: " address ",
	colRange: " roctxid ", colMessage: " message ", colTotal: " totaldurationns ", colAgentType: " agenttype ", colProduct: " productname ",
	colNode: " logicalnodeid ", colSession: " guid ", colGraphSize: " kerneldispatchcount ",
	colUnused: "  kernelid queueindex privatesegmentsize groupsegmentsize ldsblocksize scratchsize vgprcount accumvgprcount sgprcount" +
		" ldsperworkgroup scratchperworkitem lds scr vgpr archvgpr accumvgpr sgpr fbar wavesize sig obj dispatchns completens durationns allocflags" +
		" duration graphexecid graphnodeid eventhandle sourcequeueid ",
}

// A table is the layout that a header line gives.
type table struct {
	separator  byte
	separators string // the same, as text
	names      []string
	columns    []column
	at         [columnCount]int // the field of each column, or -1
	free       int              // the field that may hold quotes and separators
	last       []lastNumber     // by field, for split
	missing    []string         // the needed columns that it lacks
}

// readHeader returns the table that s heads, or nil.
func readHeader(s string) *table {
	at := strings.IndexAny(s, ",;\t(=:|[") // the last five are in no name, but soon in a wrapper and in most other lines
	if at < 0 || strings.IndexByte(",;\t", s[at]) < 0 || strings.Contains(strings.Trim(s[:at], `" `), `"`) {
		return nil
	}
	if !lex.HasAny(s, "Timestamp", "KernelName", "Kernel_Name", "TotalDurationNs", "Agent_Type", "TIMESTAMP", "timestamp", "KERNELNAME", "kernelname",
		"Correlation_I", "BeginNs", "EndNs", "gpu-id", "ROCTX_ID", "Agent_Id") {
		return nil
	}
	t := &table{separator: s[at], separators: string(s[at])}
	for c := range t.at {
		t.at[c] = -1
	}
	for i, name := range strings.Split(strings.Clone(s), s[at:at+1]) {
		name = strings.Trim(name, `" `)
		c := columnNamed(name)
		if t.names, t.columns = append(t.names, name), append(t.columns, c); t.at[c] < 0 {
			t.at[c] = i
		}
	}
	if t.has(colAgentType) { // an agent's Domain is a PCI number
		t.at[colKind] = -1
	}
	if t.free = max(t.at[colKernel], t.at[colFunction], t.at[colMessage]); t.free < 0 {
		t.free = len(t.columns) - 1
	}
	t.last = make([]lastNumber, len(t.columns))
	switch {
	case t.has(colTotal) || t.has(colGraphSize):
	case t.has(colAgentType) && (t.has(colNode) || t.has(colAgent)):
	case t.isRocprofs():
		t.missing = t.missingColumns()
	default:
		return nil
	}
	return t
}

func (t *table) has(c column) bool { return t.at[c] >= 0 }

const (
	formHeader = iota + 1
	formRow
	formEmpty
)

type grammar struct {
	table *table // the latest that Scan has seen

	// Split has the one that each writer printed last.
	tables  map[*lines.Writer]*table
	writer  *lines.Writer
	current *table
}

// Scan takes a header, and after one any line with its fields.
func (g *grammar) Scan(s string, h *lines.Head) {
	first := s[0]
	if first == '"' && len(s) > 1 {
		first = s[1]
	}
	// Most rows end in a number, which spares them the test for a header.
	if lex.IsLetter(first) && (g.table == nil || !lex.IsDigit(s[max(len(s)-2, 0)]) && !lex.IsDigit(s[len(s)-1])) {
		if t := readHeader(s); t != nil {
			if strings.Count(s, `"`)%2 != 0 { // columns are missing
				h.Verdict = lines.Partial
				return
			}
			g.table, h.Verdict, h.Form = t, lines.Whole, formHeader
			return
		}
	}
	t := g.table
	if t == nil || t.missing != nil {
		return
	}
	if s[0] != '"' && t.free != 0 && !t.has(colTotal) {
		end := lex.Name(s, 0)
		for t.columns[0] == colSession && lex.At(s, end, "-") {
			end = lex.Name(s, end+1)
		}
		if lex.At(s, end, ".") && isDigits(s[:end]) { // a fraction
			end = lex.Name(s, end+1)
		}
		if end == len(s) || s[end] != t.separator {
			return
		}
	}
	switch count := strings.Count(s, t.separators); {
	case !lex.IsLetter(first) && !lex.IsDigit(first) && strings.Trim(s, `",; `) == "":
		h.Verdict, h.Form = lines.Whole, formEmpty
	case count >= len(t.columns)-1:
		h.Verdict, h.Form = lines.Open, formRow
	case count > 0 && !t.has(colTotal):
		h.Verdict = lines.Partial
	}
}

func (g *grammar) Fork() lines.Grammar { return &grammar{table: g.table} }

func (*grammar) Find(string) int { return -1 }

func (g *grammar) IsFragment(s string) bool {
	s = strings.TrimSuffix(s, `"`)
	return g.table != nil && g.table.missing == nil && strings.Count(s, g.table.separators) >= 2 && lex.IsDigit(s[len(s)-1])
}
