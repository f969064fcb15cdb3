package export_test

import (
	"errors"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

func TestRealLogsConform(t *testing.T) {
	tracetest.Env(t, "TRACEMEND_PERFETTO")
	traces := map[string]*model.Trace{}
	for _, name := range tracetest.RealLogs(t, "*/*") {
		trace, err := parse.Files(t.Context(), []string{name})
		switch {
		case errors.Is(err, parse.ErrNoRecords) && strings.HasSuffix(name, "stats.csv"):
		case err != nil:
			t.Error(err)
		default:
			traces[filepath.Base(filepath.Dir(name))+"/"+filepath.Base(name)] = trace
		}
	}
	conform(t, traces)
}

// A fact is a query and its rows, with "|" between cells and "; " between rows.
// In a query, {name} is that argument of the slice s, and NS(x) a duration.
type fact struct{ sql, want string }

const (
	// caused lists each span of device work s with the call c that points to it.
	caused    = ` FROM flow f JOIN slice c ON c.id = f.slice_out JOIN slice s ON s.id = f.slice_in WHERE c.category = 'api' AND s.category IN ('kernel', 'copy', 'barrier')`
	byCall    = `SELECT c.name, s.category, count(*), count(DISTINCT c.id), count(DISTINCT s.id)` + caused + ` GROUP BY 1, 2 ORDER BY 1, 2`
	kernels   = `SELECT name, count(*), sum(NS(dur)) FROM slice WHERE category = 'kernel' GROUP BY name`
	copies    = `SELECT count(*), sum(NS(dur)) FROM slice WHERE category = 'copy'`
	calls     = `SELECT count(*) FROM slice WHERE category = 'api'`
	marks     = `SELECT count(*), max(dur) FROM slice WHERE category = 'marker'`
	transpose = "matrixTranspose(float*, float*, int)"
)

var referenceFacts = map[string][]fact{
	"hip-runtime.txt": {
		{calls, "9"},
		{`SELECT NS(dur) FROM slice WHERE category = 'api' AND name = 'hipMemcpy' ORDER BY ts`, "184491000; 476000; 2659000"},
		{`SELECT name, {timing} FROM slice s WHERE category = 'kernel'`, "vadd_hip(float const*, float const*, float*, int)|bounded"},
		{`SELECT {bytes}, {timing}, count(*) FROM slice s WHERE category = 'copy' GROUP BY 1, 2`, "4000000|bounded|3"},
		{byCall, "hipLaunchKernel|kernel|1|1|1; hipMemcpy|barrier|3|3|3; hipMemcpy|copy|3|3|3"},
		{`SELECT count(*) FROM counter c JOIN counter_track t ON t.id = c.track_id WHERE t.name LIKE '%free%'`, "3"},
		{`SELECT category FROM slice WHERE name = 'PASSED!'`, "output"},
	},
	"roctracer-tool.txt": {
		{calls, "49"},
		{marks, "200|0"},
		{kernels, transpose + "|9|10796814"},
		{copies, "19|40159629"},
		{byCall, "hipLaunchKernel|kernel|9|9|9; hipMemcpy|copy|19|19|19"},
	},
	"roctx.txt": {
		{`SELECT s.name, NS(s.dur), coalesce(p.name, '') FROM slice s LEFT JOIN slice p ON p.id = s.parent_id
			WHERE s.category = 'marker' AND s.dur != 0 ORDER BY 1`,
			"NestedRangeA|12022|; NestedRangeB|4228|; NestedRangeC|3046|NestedRangeB; NestedRangeD|4339|; " +
				"NestedRangeE|511|NestedRangeD; StartStopRangeA|79430|"},
	},
	"roctracer-callbacks.txt": {
		{`SELECT count(*), count({timing}), count({args}), count({external_id}), count({unfinished})
			FROM slice s WHERE category = 'api' AND name NOT GLOB 'hsaKmt*'`, "450|0|350|250|0"},
		{`SELECT count(*), sum(NS(dur)) FROM slice WHERE category = 'api' AND name = 'hipMemcpy'`, "100|322564626"},
		{kernels, transpose + "|50|59845933"},
		{copies, "100|257033497"},
		{`SELECT DISTINCT {bytes} FROM slice s WHERE category = 'copy'`, "4194304"},
		{byCall, "hipMemcpy|barrier|50|50|50; hipMemcpy|copy|100|100|100; hipModuleLaunchKernel|kernel|50|50|50"},
		{`SELECT count(*), count(DISTINCT track_id), max(depth) > 0, sum({timing} = 'order') FROM slice s WHERE name GLOB 'hsaKmt*'`, "2098|2|1|2098"},
		{marks, "200|0"},
	},
	"sycl-pi.txt": {
		{`SELECT count(*), sum({timing} = 'order') FROM slice s WHERE category = 'api' AND name GLOB 'pi*'`, "258|258"},
		{`SELECT count(*) FROM slice s WHERE category = 'api' AND name GLOB 'pi*' AND {args} GLOB '*<unknown>*'`, "0"},
		{`SELECT count(*), sum(depth > 0), sum({timing} = 'order') FROM slice s WHERE category = 'api' AND name NOT GLOB 'pi*'`, "18|18|18"},
		{byCall, "piEnqueueKernelLaunch|kernel|1|1|1"},
		{`SELECT count(*) FROM slice s JOIN slice k ON k.name = {kernel}
			WHERE s.name = 'piEnqueueKernelLaunch' AND k.category = 'kernel' AND k.name NOT GLOB '_Z*'`, "1"},
		{`SELECT iif(category = 'api', name, category) FROM slice s WHERE {unfinished} ORDER BY category`, "piEventsWait; kernel"},
	},
}

func TestReferenceLogs(t *testing.T) {
	tracetest.Env(t, "TRACEMEND_PERFETTO")
	short := truncatesJSON(t)
	argument, duration := regexp.MustCompile(`\{(\w+)\}`), regexp.MustCompile(`NS\(([\w.]+)\)`)
	for name, facts := range referenceFacts {
		trace, err := parse.Files(t.Context(), tracetest.RealLogs(t, "reference/"+name))
		if err != nil {
			t.Fatal(err)
		}
		for format, write := range formats {
			t.Run(name+"/"+format, func(t *testing.T) {
				t.Parallel()
				prefix, length := "debug", "$1"
				if format == "chrome" {
					if prefix = "args"; short {
						length = "($1 + ($1 + 1 IN (" + shortLengths(trace) + ")))"
					}
				}
				var queries []string
				for _, f := range facts {
					sql := argument.ReplaceAllString(f.sql, "extract_arg(s.arg_set_id, '"+prefix+".$1')")
					queries = append(queries, duration.ReplaceAllString(sql, length))
				}
				for i, table := range tracetest.Query(t, trace, write, queries...) {
					var rows []string
					for _, row := range table {
						rows = append(rows, strings.Join(row, "|"))
					}
					if got := strings.Join(rows, "; "); got != facts[i].want {
						t.Errorf("%s\n got %s\nwant %s", facts[i].sql, got, facts[i].want)
					}
				}
			})
		}
	}
}

// shortLengths lists the durations of a trace for which readShort holds.
func shortLengths(trace *model.Trace) string {
	var lengths []string
	for s := range trace.Spans() {
		if ns := s.Duration().Nanoseconds(); readShort(ns) {
			lengths = append(lengths, strconv.FormatInt(ns, 10))
		}
	}
	return strings.Join(lengths, ", ")
}
