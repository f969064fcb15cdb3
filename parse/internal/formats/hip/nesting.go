package hip

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/timeline"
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
	bytes int64
}

// maxCallers bounds the callers whose returns are lost.
const maxCallers = 64

// nest marks the enter r as inner if the runtime made it, and remembers it if it may make others.
func (d *decoder) nest(l *lines.Line, r *timeline.Record, a *api) {
	var bytes int64
	if r.Effect != nil && r.Effect.Op == timeline.Copy {
		bytes = r.Effect.Bytes
	}
	for i := len(d.callers) - 1; i >= 0; i-- {
		c := &d.callers[i]
		if c.tid != r.TID || c.pid != r.PID {
			continue
		}
		if c.bytes == bytes && c.api.calls(r.Name, l.Text[:l.Body]) && (r.TID != 0 || nestsWithoutThreads(c.api.name)) {
			r.Flags |= timeline.Inner
			break
		}
		d.callers = slices.Delete(d.callers, i, i+1)
	}
	if a.callees != nil {
		if len(d.callers) == maxCallers {
			d.callers = slices.Delete(d.callers, 0, 1)
		}
		d.callers = append(d.callers, caller{a, r.PID, r.TID, bytes})
	}
}

// calls reports whether a calls name in the release that prints prefix.
func (a *api) calls(name, prefix string) bool {
	if a.name == "hipLaunchKernel" && strings.Contains(prefix, " us") {
		return false // only 3.5 does, whose stamps have no unit
	}
	return slices.Contains(a.callees, name)
}

// unnest forgets the caller that r returns from.
func (d *decoder) unnest(r *timeline.Record) {
	for i, c := range d.callers {
		if c.tid == r.TID && c.pid == r.PID && c.api.name == r.Name {
			d.callers = slices.Delete(d.callers, i, i+1)
			return
		}
	}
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
