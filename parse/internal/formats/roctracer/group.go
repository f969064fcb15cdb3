package roctracer

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Group makes one run of the text files that rocprof v1 leaves in a folder. It writes
// a file for each process, and then appends them all to one with no pid:
//
//	rpl_data_230310_101530_4277/input0_results_230310_101530/4301_hip_api_trace.txt
//	rpl_data_230310_101530_4277/input0_results_230310_101530/hip_api_trace.txt
func Group(name string, head []byte) format.Member {
	dir, base := path.Split(name)
	pid, table := cutPID(base)
	if !isTable(table, head) {
		return format.Member{}
	}
	m := format.Member{Run: dir + "rocprof", PID: pid, Sure: true, Copies: dir + table}
	// The folders in an rpl_data folder are the passes of one run.
	if start := strings.LastIndex("/"+dir, "/rpl_data_"); start >= 0 {
		m.Run = dir[:start] + lex.Before(dir[start:], '/')
		m.KeepsName = true
	}
	return m
}

// cutPID takes "4301_" off the start of a file's name. The pid is 0 if there is none.
func cutPID(base string) (pid int64, rest string) {
	digits, rest, _ := strings.Cut(base, "_")
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, base
	}
	pid, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0, rest // too large for a pid
	}
	return pid, rest
}

// isTable reports whether a file with this name, less its pid, is one of rocprof's.
func isTable(name string, head []byte) bool {
	switch name {
	case "hip_api_trace.txt", "hcc_ops_trace.txt", "hsa_api_trace.txt", "async_copy_trace.txt", "roctx_trace.txt",
		"kfd_api_trace.txt", "pcs_trace.txt", "pc_sample_trace.txt", "begin_ts_file.txt", "hsa_handles.txt":
		return true
	case "results.txt": // anyone may call a file that
		return len(head) == 0 || bytes.Contains(head, []byte("dispatch["))
	}
	return false
}
