package symbol

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// natures gives words in the names of GPU runtimes' calls. The first row that fits a name holds.
var natures = []struct {
	words  string
	nature format.Nature
}{
	{"Synchronize Finish urEventWait piEventsWait clWaitForEvents DeviceWait KmtWait", format.WaitsForWork},
	{"TearDown AdapterRelease zeContextDestroy clReleaseContext", format.ShutsDown},
	// These have words of the next row, but may have to ask the device or let it finish.
	{"Memset Memcpy Enqueue Append Ipc Module Symbol Count", format.MayBlock},
	{"Get Set Peek Query ElapsedTime IsCapturing CaptureMode CallConfiguration Retain " +
		"EventCreate EventRelease ReleaseEvent KernelRelease ReleaseKernel", format.ReturnsAtOnce},
}

var natureByName = NewMemo(func(name string) format.Nature {
	for _, row := range natures {
		if lex.HasAny(name, strings.Fields(row.words)...) {
			return row.nature
		}
	}
	return format.MayBlock
})

// NatureOf returns what the name of a GPU runtime's call says about how long it can take.
func NatureOf(name string) format.Nature { return natureByName.Get(name) }
