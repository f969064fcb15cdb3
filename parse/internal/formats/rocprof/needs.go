package rocprof

import (
	"slices"
	"strings"
)

// isRocprofs reports whether the header is that of a table of events, whole or not.
// Names such as "pid" and "timestamp" prove nothing, since any program may print them.
func (t *table) isRocprofs() bool {
	timed := t.has(colStart) && t.has(colEnd)
	anyTime := t.has(colStart) || t.has(colEnd)
	named := t.has(colFunction) || t.has(colOperation)
	hasIDs := t.has(colCorrelation) || t.has(colAgent) && t.has(colQueue)
	switch {
	case t.has(colRange):
		return t.has(colTime) || t.has(colMessage)
	case t.has(colKernel):
		return anyTime || t.has(colAgent) || t.has(colDispatch)
	case named:
		return timed || hasIDs && (anyTime || t.has(colKind))
	}
	return hasIDs && (anyTime || t.has(colGridX))
}

// missingColumns names the columns that a table of events cannot be read without, as rocprof spells them.
func (t *table) missingColumns() (names []string) {
	need := func(c column, name string) {
		if !t.has(c) {
			names = append(names, name)
		}
	}
	if t.has(colRange) {
		need(colMessage, "Message")
		need(colTime, "Timestamp")
		return names
	}
	kernel, start, end := "Kernel_Name", "Start_Timestamp", "End_Timestamp"
	if t.isSpelled("gpu-id") || t.isSpelled("KernelName") { // rocprof v1
		kernel, start, end = "KernelName", "BeginNs", "EndNs"
	}
	isDispatches := t.has(colKernel) || t.has(colDispatch) || t.has(colGridX)
	switch {
	case t.has(colFunction) || t.has(colOperation):
	case t.has(colSource):
		need(colOperation, "Direction")
	case t.has(colAddress) || t.isSpelled("Alloc_Flags"):
		need(colOperation, "Operation")
	case isDispatches || t.has(colAgent):
		need(colKernel, kernel)
	default:
		need(colFunction, "Function")
	}
	// Counters are often collected with no times at all.
	if !isDispatches || t.has(colStart) || t.has(colEnd) {
		need(colStart, start)
		need(colEnd, end)
	}
	if t.has(colCounterName) || t.has(colCounterValue) {
		need(colCounterName, "Counter_Name")
		need(colCounterValue, "Counter_Value")
	}
	if t.has(colAddress) {
		need(colBytes, "Allocation_Size")
	}
	return names
}

func (t *table) isSpelled(name string) bool {
	return slices.ContainsFunc(t.names, func(other string) bool { return strings.EqualFold(name, other) })
}

// refusal says that the table lacks columns.
func (t *table) refusal() string {
	if len(t.missing) == 1 {
		return "the rocprof table lacks the column " + t.missing[0]
	}
	return "the rocprof table lacks the columns " + strings.Join(t.missing, ", ")
}
