package hip

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
)

// callees lists the API calls that the runtime itself makes inside a call, in some release.
var callees = map[string][]string{
	"hipLaunchKernel":                     {"hipModuleLaunchKernel"},
	"hipLaunchByPtr":                      {"hipModuleLaunchKernel"},
	"hipMemcpyToSymbol":                   {"hipMemcpy"},
	"hipMemcpyFromSymbol":                 {"hipMemcpy"},
	"hipMemcpyPeer":                       {"hipMemcpy"},
	"hipMemcpyToSymbolAsync":              {"hipMemcpyAsync"},
	"hipMemcpyFromSymbolAsync":            {"hipMemcpyAsync"},
	"hipMemcpyPeerAsync":                  {"hipMemcpyAsync"},
	"hipMalloc":                           {"hipMemGetInfo"}, // to report a failure
	"hipExtMallocWithFlags":               {"hipMemGetInfo"},
	"hipMemCreate":                        {"hipMemGetInfo"},
	"hipMemAllocPitch":                    {"hipMallocPitch"},
	"hipMemAllocHost":                     {"hipHostMalloc"},
	"hipChooseDevice":                     {"hipGetDeviceProperties"},
	"hipChooseDeviceR0000":                {"hipGetDevicePropertiesR0000"},
	"hipDeviceGetAttribute":               {"hipGetDeviceProperties"},
	"hipDeviceGetLimit":                   {"hipGetDeviceProperties"},
	"hipDeviceGetP2PAttribute":            {"hipGetDeviceProperties"},
	"hipDeviceGetPCIBusId":                {"hipGetDeviceProperties"},
	"hipDeviceGetByPCIBusId":              {"hipDeviceGet", "hipDeviceGetAttribute", "hipGetDeviceProperties"},
	"hipEventDestroy":                     {"hipEventSynchronize"},
	"hipEventRecordWithFlags":             {"hipGraphAddEventRecordNode"},
	"hipGraphRetainUserObject":            {"hipUserObjectRetain"},
	"hipGraphReleaseUserObject":           {"hipUserObjectRelease"},
	"hipGraphExecChildGraphNodeSetParams": {"hipGraphExecUpdate"},
	"hipDestroyTextureObject":             {"hipFree"},
	"hipTexObjectDestroy":                 {"hipFree"},
	"hipTexRefGetAddress":                 {"hipGetTextureObjectResourceDesc"},
	"hipTexRefGetArray":                   {"hipGetTextureObjectResourceDesc"},
	"hipTexRefGetMipmappedArray":          {"hipGetTextureObjectResourceDesc"},
}

// A caller is an open call that has callees.
type caller struct {
	api   *api
	pid   int64
	tid   uint64
	bytes int64 // of a copy, whose callee copies as many
}

// callers holds the open callers of all threads, the outermost first.
type callers []caller

// maxCallers bounds the callers whose returns are lost.
const maxCallers = 64

// enter marks the Enter r as inner if the runtime made it, and remembers it if it may make others.
func (cs *callers) enter(r *format.Record) {
	for i, c := range slices.Backward(*cs) {
		if !c.onThreadOf(r) {
			continue
		}
		if c.makes(r) {
			r.Flags |= format.Inner
			break
		}
		cs.forget(i) // its thread has moved on, so its return was lost
	}
	if r.Form != formCaller {
		return
	}
	if len(*cs) == maxCallers {
		cs.forget(0)
	}
	*cs = append(*cs, caller{apis.Get(r.Name), r.PID, r.TID, copiedBytes(r)})
}

// exit forgets the caller that r returns from.
func (cs *callers) exit(r *format.Record) {
	for i, c := range *cs {
		if c.onThreadOf(r) && c.api.name == r.Name {
			cs.forget(i)
			return
		}
	}
}

func (cs *callers) forget(i int) { *cs = slices.Delete(*cs, i, i+1) }

func (c caller) onThreadOf(r *format.Record) bool { return c.tid == r.TID && c.pid == r.PID }

// makes reports whether r enters a call that the runtime makes inside c.
func (c caller) makes(r *format.Record) bool {
	fits := c.bytes == copiedBytes(r) && slices.Contains(c.api.callees, r.Name)
	return fits && (r.TID != 0 || nestsWithoutThreads(c.api.name))
}

// copiedBytes returns the size of the copy that r enters, or 0 for any other call.
func copiedBytes(r *format.Record) int64 {
	if r.Effect == nil || r.Effect.Op != format.Copy {
		return 0
	}
	return r.Effect.Bytes
}

// mayNest reports whether a has callees in the release that prints prefix.
func (a *api) mayNest(prefix string) bool {
	if a.callees == nil {
		return false
	}
	return a.name != "hipLaunchKernel" || mayBe35(prefix) // only 3.5 launches through another call
}

// nestsWithoutThreads reports whether name has callees from 6.3 on, where lines may name no thread.
// For any other, a callee's name on such a line is another thread's call.
func nestsWithoutThreads(name string) bool {
	switch name {
	case "hipLaunchByPtr", "hipMemcpyFromSymbolAsync", "hipMemcpyFromSymbolAsync_spt", "hipMalloc", "hipExtMallocWithFlags",
		"hipMemCreate", "hipMemAllocPitch", "hipMemAllocHost", "hipChooseDeviceR0000", "hipEventRecordWithFlags",
		"hipGraphRetainUserObject", "hipGraphReleaseUserObject":
		return true
	}
	return false
}
