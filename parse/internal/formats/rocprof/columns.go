package rocprof

import (
	"strings"
	"unicode"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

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
	colVGPR
	colAccumVGPR
	colSGPR
	colLDS
	colScratch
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

// spellings holds each column's names in all releases, as columnNamed reduces them.
var spellings = [columnCount]string{
	colStart:        "starttimestamp begintimestamp beginns",
	colEnd:          "endtimestamp stoptimestamp endns",
	colTime:         "timestamp",
	colKind:         "kind domain",
	colFunction:     "function",
	colOperation:    "operation direction",
	colKernel:       "kernelname",
	colPID:          "processid pid",
	colTID:          "threadid tid",
	colCorrelation:  "correlationid",
	colDispatch:     "dispatchid index",
	colAgent:        "agentid gpuid",
	colSource:       "sourceagentid",
	colDestination:  "destinationagentid",
	colQueue:        "queueid",
	colStream:       "streamid",
	colGridX:        "gridsizex gridsize grd",
	colGridY:        "gridsizey",
	colGridZ:        "gridsizez",
	colGroupX:       "workgroupsizex workgroupsize wgr",
	colGroupY:       "workgroupsizey",
	colGroupZ:       "workgroupsizez",
	colVGPR:         "vgprcount archvgpr vgpr",
	colAccumVGPR:    "accumvgprcount accumvgpr",
	colSGPR:         "sgprcount sgpr",
	colLDS:          "ldsblocksize groupsegmentsize ldsperworkgroup lds",
	colScratch:      "scratchsize privatesegmentsize scratchperworkitem scr",
	colCounterName:  "countername",
	colCounterValue: "countervalue",
	colBytes:        "allocationsize bytes size",
	colAddress:      "address",
	colRange:        "roctxid",
	colMessage:      "message",
	colTotal:        "totaldurationns",
	colAgentType:    "agenttype",
	colProduct:      "productname",
	colNode:         "logicalnodeid",
	colSession:      "guid",
	colGraphSize:    "kerneldispatchcount",
	colUnused: `kernelid queueindex fbar wavesize sig obj dispatchns completens durationns allocflags duration
		graphexecid graphnodeid eventhandle sourcequeueid`,
}

var columnSpelled = func() map[string]column {
	columns := map[string]column{"": colUnused} // a data frame saves its index under no name
	for c, names := range spellings {
		for _, name := range strings.Fields(names) {
			columns[name] = column(c)
		}
	}
	return columns
}()

// columnNamed returns what a header name means. Only its letters and digits count, in either case.
func columnNamed(name string) column {
	reduce := func(r rune) rune {
		counts := r <= unicode.MaxASCII && (lex.IsLetter(byte(r)) || lex.IsDigit(byte(r)))
		if !counts {
			return -1
		}
		return unicode.ToLower(r)
	}
	return columnSpelled[strings.Map(reduce, name)]
}

func (c column) isStamp() bool { return c == colStart || c == colEnd || c == colTime }
