package rocpd_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ulikunitz/xz"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

// Each query gives the count and the total time of kernels, and the counts of calls, of copies and of arrows.
// The first two go through the views that the profilers put in their files, which the reader never uses.
const (
	rocpdTotals = `SELECT count(*), sum(duration), (SELECT count(*) FROM regions), (SELECT count(*) FROM memory_copies),
		(SELECT count(*) FROM kernels JOIN regions USING (stack_id)) FROM kernels`
	rpdTotals = `SELECT count(*), sum("end" - start), (SELECT count(*) FROM api WHERE apiName GLOB 'hip*'),
		(SELECT count(*) FROM op WHERE opType GLOB 'Copy*' OR opType GLOB 'Fill*'), (SELECT count(*) FROM rocpd_api_ops)
		FROM op WHERE opType IN ('KernelExecution', 'Task')`
	perfettoTotals = `SELECT count(*), sum(dur), (SELECT count(*) FROM slice WHERE category = 'api'),
		(SELECT count(*) FROM slice WHERE category = 'copy'), (SELECT count(*) FROM flow) FROM slice WHERE category = 'kernel'`
)

// totalsBySQL runs a query on a copy of a sample.
func totalsBySQL(t *testing.T, sample, query string) string {
	t.Helper()
	contents := must(os.ReadFile(sample))
	if strings.HasSuffix(sample, ".xz") {
		contents = must(io.ReadAll(must(xz.NewReader(bytes.NewReader(contents)))))
	}
	conn := must(sqlite3.Open(save(t, t.TempDir(), "copy.db", contents)))
	statement, _, err := conn.Prepare(query)
	check(t, err)
	if !statement.Step() {
		t.Fatal(statement.Err())
	}
	var totals []string
	for i := range statement.ColumnCount() {
		totals = append(totals, statement.ColumnText(i))
	}
	check(t, statement.Close())
	check(t, conn.Close())
	return strings.Join(totals, " ")
}

func totalsOf(trace *model.Trace) string {
	var time model.Time
	for _, kernel := range tracetest.Select(trace, model.CategoryKernel, "") {
		time += kernel.End - kernel.Start
	}
	flows := 0
	for range trace.Flows() {
		flows++
	}
	return fmt.Sprintf("%d %d %d %d %d", count(trace, model.CategoryKernel), time, count(trace, model.CategoryAPI), count(trace, model.CategoryCopy), flows)
}

func TestRealSamplesEqualTheirOwnViews(t *testing.T) {
	for pattern, query := range map[string]string{"*.db.xz": rocpdTotals, "*.rpd*": rpdTotals} {
		for _, sample := range tracetest.RealLogs(t, "../samples/profiles/rocpd/"+pattern) {
			want, trace := totalsBySQL(t, sample, query), readPath(t, sample)
			t.Log(sample, want)
			wantLines(t, totalsOf(trace)+damageOf(trace), want)
			t.Run("in Perfetto", func(t *testing.T) {
				tables := tracetest.Query(t, trace, export.Perfetto, perfettoTotals, tracetest.CleanSQL)
				wantLines(t, strings.Join(tables[0][0], " "), want)
				if len(tables[1]) > 0 {
					t.Errorf("the import was not clean: %v", tables[1])
				}
			})
		}
	}
}
