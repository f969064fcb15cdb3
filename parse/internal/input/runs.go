package input

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracemend/tracemend/internal/compression"
)

// A membership says that a file's name makes it part of a profiler's run.
type membership struct {
	run   string // the run's name; "" for a file that stands alone
	pid   int64
	sure  bool   // all its records are that process's
	table string // for rocprof v1: the file's folder and name without the pid
	part  logPart
}

// These run on names, never on lines.
var (
	v1Name = lazyRegexp(`^(?:(\d+)_)?((?:hip_api|hcc_ops|hsa_api|async_copy|roctx|kfd_api|pcs|pc_sample)_trace|begin_ts_file|hsa_handles|results)\.txt$`)
	v3Name = lazyRegexp(`^(?:(.*)[_.-])??(?:(?:(?:hip|hsa|marker|rccl|rocdecode|rocjpeg)(?:_core)?(?:_api)?|kernel|memory_copy|memory_allocation|scratch_memory|domain|regions|graph_launch|hip_event)_(?:trace|stats)|(?:spm_)?counter_collection(?:_trace)?|agent_info)\.csv$`)
	v2Name = lazyRegexp(`^(?:(?:hip_api|hsa_api|hcc_ops|async_copy|roctx|pcs)_trace|results)_(.+)\.csv$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// plainName is a file's name without its folder and the ending of its compression.
func plainName(name string) (dir, base string) {
	dir, base = path.Split(filepath.ToSlash(name))
	if ext := path.Ext(base); compression.IsEnding(ext) {
		base = strings.TrimSuffix(base, ext)
	}
	return dir, base
}

func number(s string) int64 {
	n, err := strconv.ParseInt(s, 10, 32)
	if err != nil {
		return 0
	}
	return n
}

func membershipOf(name string) membership {
	dir, base := plainName(name)
	switch path.Ext(base) {
	case ".txt":
		m := v1Name().FindStringSubmatch(base)
		if m == nil {
			break
		}
		run := dir + "rocprof"
		if at := strings.LastIndex("/"+dir, "/rpl_data_"); at >= 0 { // its passes make one run
			run = dir[:at+strings.IndexByte(dir[at:], '/')]
		}
		return membership{run: run, pid: number(m[1]), sure: true, table: dir + m[2]}
	case ".csv":
		m := v3Name().FindStringSubmatch(base)
		if m == nil {
			m = v2Name().FindStringSubmatch(base)
		}
		if m == nil {
			break
		}
		return membership{run: dir + strings.TrimPrefix(m[1]+"_rocprof", "_"), pid: number(m[1])}
	default:
		// AMD_LOG_LEVEL_FILE=x writes x_1234 or x_pid1234.
		if at := strings.LastIndexByte(base, '_'); at >= 0 {
			return membership{pid: number(strings.TrimPrefix(base[at+1:], "pid"))}
		}
	}
	return membership{}
}

// A grouping collects the files of profiler runs until all of them have been seen.
type grouping struct {
	runs       []*Run
	byName     map[string]*Run
	held       int64
	candidates map[*Run][]candidate // of the runs that may turn out to be none
}

// add puts a file into its run.
func (g *grouping) add(one *Run, m membership) {
	if g.byName == nil {
		g.byName, g.candidates = map[string]*Run{}, map[*Run][]candidate{}
	}
	run := g.byName[m.run]
	if run == nil {
		run = &Run{Name: m.run, Found: one.Found}
		// The run lies this many folders above its file.
		up := strings.Count(filepath.ToSlash(one.Name), "/") - strings.Count(m.run, "/")
		parts := strings.Split(one.Path, "/")
		run.Path = path.Join(append(parts[:max(len(parts)-up-1, 0)], path.Base(m.run))...)
		g.byName[m.run], g.runs = run, append(g.runs, run)
	}
	if m.part != 0 {
		g.candidates[run] = append(g.candidates[run], candidate{one, m.part})
	}
	run.Size += one.Size
	run.Files, run.Stamp = append(run.Files, one.Files...), run.Stamp+one.Stamp+";"
	g.held += one.held
	run.held += one.held
}

// take removes and returns the runs that done accepts.
func (g *grouping) take(done func(*Run) bool) (runs []*Run) {
	g.runs = slices.DeleteFunc(g.runs, func(run *Run) bool {
		if !done(run) {
			return false
		}
		delete(g.byName, run.Name)
		g.held -= run.held
		if files := g.candidates[run]; files != nil {
			delete(g.candidates, run)
			runs = append(runs, joinLogFile(files)...)
			return true
		}
		slices.SortStableFunc(run.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
		if len(run.Files) == 1 && !strings.Contains(path.Base(run.Name), "rpl_data_") { // it goes by its own name
			run.Name, run.Path = run.Files[0].Name, path.Join(path.Dir(run.Path), path.Base(filepath.ToSlash(run.Files[0].Name)))
		}
		runs = append(runs, run)
		return true
	})
	return runs
}
