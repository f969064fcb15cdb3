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
	hasSite := t.has(colAgent) && t.has(colQueue)
	hasIDs := t.has(colCorrelation) || hasSite
	switch {
	case t.has(colRange):
		return t.has(colTime) || t.has(colMessage)
	case t.has(colKernel):
		return anyTime || t.has(colAgent) || t.has(colDispatch)
	case named && hasIDs:
		return anyTime || t.has(colKind)
	case named:
		return timed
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

// whyNoEvents says why a file with this table has no events, should it turn out to have none.
func (t *table) whyNoEvents() string {
	switch {
	case len(t.missing) == 1:
		return "the rocprof table lacks the column " + t.missing[0]
	case len(t.missing) > 1:
		return "the rocprof table lacks the columns " + strings.Join(t.missing, ", ")
	case t.has(colTotal):
		return "it holds rocprof's statistics, which have no events; convert the trace beside it, such as *_kernel_trace.csv or results.csv"
	case t.has(colGraphSize):
		return "it sums up graph launches, whose kernels are in the *_kernel_trace.csv beside it"
	}
	return "it has the header of a rocprof table, but no row that holds an event"
}
