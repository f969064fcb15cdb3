package rocprof

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tracemend/tracemend/parse/format"
)

// fileNames match the names of the CSV files. The one group in each is the label that a
// run's files share, which is the pid unless the user chose another. They never run on lines.
var fileNames = sync.OnceValue(func() []*regexp.Regexp {
	const (
		api    = `(?:hip|hsa|marker|rccl|rocdecode|rocjpeg)(?:_core)?(?:_api)?`
		domain = api + `|kernel|memory_copy|memory_allocation|scratch_memory|domain|regions|graph_launch|hip_event`
		table  = `(?:` + domain + `)_(?:trace|stats)|(?:spm_)?counter_collection(?:_trace)?|agent_info`
	)
	return []*regexp.Regexp{
		// rocprofv3: 4301_kernel_trace.csv
		regexp.MustCompile(`^(?:(.*)[_.-])??(?:` + table + `)\.csv$`),
		// rocprofv2: hip_api_trace_4301.csv
		regexp.MustCompile(`^(?:(?:hip_api|hsa_api|hcc_ops|async_copy|roctx|pcs)_trace|results)_(.+)\.csv$`),
	}
})

// Group makes one run of the CSV files that have one folder and one label.
func Group(name string, _ []byte) format.Member {
	dir, base := path.Split(name)
	if path.Ext(base) != ".csv" {
		return format.Member{}
	}
	for _, pattern := range fileNames() {
		if match := pattern.FindStringSubmatch(base); match != nil {
			label := match[1]
			return format.Member{Run: dir + strings.TrimPrefix(label+"_rocprof", "_"), PID: pidInLabel(label)}
		}
	}
	return format.Member{}
}

// pidInLabel returns the pid that a label spells, or 0.
func pidInLabel(label string) int64 {
	pid, err := strconv.ParseInt(label, 10, 32)
	if err != nil {
		return 0
	}
	return pid
}
