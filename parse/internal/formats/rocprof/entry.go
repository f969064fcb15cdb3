package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// An entry is one line of rocprofv2's text: items of the form Key(value), with ", " between them.
//
// From ROCm 5.7:
//
//	Domain(HIP_API_DOMAIN), Function(hipLaunchKernel), Kernel_Name(fill), Start_Timestamp(5), End_Timestamp(9), Correlation_ID(1)
//	Domain(HIP_OPS_DOMAIN), Operation_Name(CopyHostToDevice), Start_Timestamp(5), End_Timestamp(9), Correlation_ID(1)
//	Domain(ROCTX_DOMAIN), Timestamp(5), ROCTX_ID(0), ROCTX_Message(step)
//	Dispatch_ID(1), GPU_ID(4), Queue_ID(1), Kernel_Name("fill(int*)"), Begin_Timestamp(5), End_Timestamp(9), Correlation_ID(0), SQ_WAVES(4.000000)
//
// In 5.5 and 5.6:
//
//	Record [1], Domain(HIP_API_DOMAIN), Begin(5), End(9), Correlation ID( 1), Function(hipMalloc)
type entry struct {
	values   [columnCount]string // by the column that a table has for the item
	counters string              // the items after a dispatch's times and id
	numbered bool                // it starts with the record's number, and so has the order of 5.5
}

// itemColumn returns what a key means, or colCounter if it is not known.
func itemColumn(key string) column {
	switch key {
	case "Domain":
		return colKind
	case "Function":
		return colFunction
	case "Operation_Name", "Operation":
		return colOperation
	case "Kernel_Name", "Kernel Name":
		return colKernel
	case "Start_Timestamp", "Begin_Timestamp", "Begin":
		return colStart
	case "End_Timestamp", "End":
		return colEnd
	case "Timestamp":
		return colTime
	case "Correlation_ID", "Correlation ID":
		return colCorrelation
	case "ROCTX_ID", "ROCTX ID":
		return colRange
	case "ROCTX_Message", "ROCTX Message":
		return colMessage
	case "Dispatch_ID":
		return colDispatch
	case "GPU_ID":
		return colAgent
	case "Queue_ID":
		return colQueue
	case "Process_ID":
		return colPID
	case "Thread_ID":
		return colTID
	case "Grid_Size":
		return colGridX
	case "Workgroup_Size":
		return colGroupX
	case "Arch_VGPR":
		return colVGPR
	case "Accum_VGPR":
		return colAccumVGPR
	case "SGPR":
		return colSGPR
	case "LDS_Per_Workgroup":
		return colLDS
	case "Scratch_Per_Workitem":
		return colScratch
	}
	return colCounter
}

// numberEnd returns the index after "Record [1], ", "Record(1), " or "Record_ID(1), " at the start of s, or 0.
func numberEnd(s string) int {
	for _, opening := range [...]string{"Record [", "Record(", "Record_ID("} {
		if !strings.HasPrefix(s, opening) {
			continue
		}
		end := lex.NumberEnd(s, len(opening))
		if end > len(opening) && (lex.At(s, end, "], ") || lex.At(s, end, "), ")) {
			return end + len("), ")
		}
	}
	return 0
}

// startsEntry reports whether s begins as only an entry does.
func startsEntry(s string) bool {
	if s[0] != 'D' && s[0] != 'R' {
		return false
	}
	s = s[numberEnd(s):]
	id, ok := strings.CutPrefix(s, "Dispatch_ID(")
	if ok {
		return lex.NumberEnd(id, 0) > 0
	}
	domain, ok := strings.CutPrefix(s, "Domain(")
	isKnown := strings.HasPrefix(domain, "HIP_") || strings.HasPrefix(domain, "HSA_") || strings.HasPrefix(domain, "ROCTX_")
	return ok && isKnown
}

// read fills e from s, and reports whether all of s is well-formed items.
func (e *entry) read(s string) bool {
	start := numberEnd(s)
	e.numbered = start > 0
	for rest := s[start:]; rest != ""; {
		key, value, next, ok := cutItem(rest)
		c := itemColumn(key)
		if !ok || !suits(c, value) || e.values[c] != "" {
			return false
		}
		if c != colCounter {
			e.values[c] = value
		} else if e.counters == "" && e.has(colEnd) {
			e.counters = rest
		}
		rest = next
	}
	return true
}

func (e *entry) has(c column) bool     { return e.values[c] != "" }
func (e *entry) number(c column) int64 { return lex.Int(e.values[c]) }
func (e *entry) isRocTX() bool         { return e.values[colKind] == "ROCTX_DOMAIN" }
func (e *entry) isCall() bool          { return strings.HasSuffix(e.values[colKind], "_API_DOMAIN") }

// id returns the number of a device or a queue, which may be unknown.
func (e *entry) id(c column) int64 {
	if !e.has(c) {
		return format.UnknownSite
	}
	return e.number(c)
}

// isComplete reports whether e has the items that its kind always has.
func (e *entry) isComplete() bool {
	timed := e.has(colStart) && e.has(colEnd)
	switch {
	case e.has(colDispatch):
		return timed && e.has(colKernel)
	case e.isRocTX():
		hasTime := e.has(colTime) || e.has(colStart)
		return hasTime && (e.has(colRange) || e.has(colMessage))
	case e.isCall() && e.numbered: // some builds print a call's two ends on two lines
		hasOneEnd := e.has(colStart) || e.has(colEnd)
		return hasOneEnd && e.has(colCorrelation) && e.has(colFunction)
	case e.isCall():
		return timed && e.has(colCorrelation) && e.has(colFunction)
	}
	return timed && e.has(colCorrelation)
}

// suits reports whether an item of the given meaning can have the value.
func suits(c column, value string) bool {
	switch c {
	case colKernel, colMessage:
		return true
	case colKind, colFunction, colOperation:
		return value != "" && !strings.ContainsAny(value, "(,")
	case colCounter:
		return strings.Trim(value, "0123456789.,+-exabcdfin") == "" // also an address, nan or inf
	}
	return isDigits(value)
}

// cutItem returns the first item of s, and the items after it. The last may be followed by a comma.
func cutItem(s string) (key, value, rest string, ok bool) {
	key, rest, ok = strings.Cut(s, "(")
	c := itemColumn(key)
	if !ok || c == colCounter && !isCounterName(key) {
		return "", "", "", false
	}
	end := strings.IndexByte(rest, ')')
	if c == colKernel || c == colMessage {
		end = textEnd(rest)
	}
	if end < 0 {
		return "", "", "", false
	}
	value, rest = lex.Trim(rest[:end]), rest[end+1:]
	if rest == "" || rest == "," {
		return key, value, "", true
	}
	rest, ok = strings.CutPrefix(rest, ", ")
	return key, value, rest, ok
}

// isCounterName accepts SQ_WAVES and TCC_HIT[0].
func isCounterName(key string) bool {
	end := lex.Name(key, 0)
	isIndexed := lex.At(key, end, "[") && strings.HasSuffix(key, "]")
	return end > 0 && (end == len(key) || isIndexed)
}

// textEnd returns the index of the bracket that ends a name or a message, which may hold brackets itself, or -1.
func textEnd(s string) int {
	for at := 0; ; at++ {
		i := strings.Index(s[at:], "), ")
		if i < 0 {
			break
		}
		at += i
		next := s[at+len("), "):]
		key, _, isItem := strings.Cut(next[:min(len(next), len("Start_Timestamp("))], "(")
		if isItem && itemColumn(key) != colCounter {
			return at
		}
	}
	if strings.HasSuffix(s, ")") {
		return len(s) - 1
	}
	return -1
}
