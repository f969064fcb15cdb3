package parse_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

// jsonEvent is an event as another JSON library reads it.
type jsonEvent struct {
	Ph, Cat string
	Pid     json.RawMessage
	Dur     json.Number
	Args    struct{ Correlation, DurationNs json.Number }
}

func jsonEvents(t *testing.T, name string) []jsonEvent {
	t.Helper()
	tool := map[string]string{".gz": "zcat", ".xz": "xzcat", ".json": "cat"}[filepath.Ext(name)]
	text, err := exec.CommandContext(t.Context(), tool, name).Output()
	var document struct{ TraceEvents []jsonEvent }
	if err == nil && json.Unmarshal(text, &document.TraceEvents) != nil {
		err = json.Unmarshal(text, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document.TraceEvents
}

// jsonReading returns the number of slices, kernels, their nanoseconds, calls, and pieces of work with a call.
func jsonReading(events []jsonEvent) string {
	var slices, kernels, calls, launched int
	total, called := new(big.Rat), map[json.Number]bool{}
	var work []json.Number
	for _, e := range events {
		category, isRocprof := strings.ToLower(e.Cat), e.Args.DurationNs != ""
		if e.Ph == "X" || e.Ph == "i" {
			slices++
		}
		switch {
		case isRocprof && string(e.Pid) == `"2"`, strings.HasSuffix(category, "runtime"), category == "cuda_driver":
			calls++
			called[e.Args.Correlation] = true
		case isRocprof && string(e.Pid) != `"1"`:
			e.Dur = e.Args.DurationNs + "e-3"
			fallthrough
		case category == "kernel":
			kernels++
			length, _ := new(big.Rat).SetString(string(e.Dur))
			total.Add(total, length)
			fallthrough
		case isRocprof, strings.Contains(category, "mem"):
			work = append(work, e.Args.Correlation)
		}
	}
	for _, id := range work {
		if called[id] {
			launched++
		}
	}
	return fmt.Sprint([]string{fmt.Sprint(slices), fmt.Sprint(kernels), total.Mul(total, big.NewRat(1000, 1)).FloatString(0), fmt.Sprint(calls), fmt.Sprint(launched)})
}

func TestRealJSONInPerfetto(t *testing.T) {
	names := append(tracetest.RealLogs(t, "../samples/profiles/json/0*"), tracetest.RealLogs(t, "../samples/profiles/json/1[0-2]*")...)
	var traces []*model.Trace
	for _, name := range names {
		traces = append(traces, files(t, name))
	}
	const totals = `SELECT COUNT(*), SUM(category = 'kernel'), SUM(IIF(category = 'kernel', dur, 0)), SUM(category = 'api'),
		(SELECT COUNT(*) FROM flow JOIN slice s ON s.id = slice_in WHERE s.category IN ('kernel', 'copy')) FROM slice`
	for i, tables := range tracetest.QueryEach(t, traces, export.Perfetto, totals, tracetest.CleanSQL) {
		got, want := fmt.Sprint(tables[0][0]), jsonReading(jsonEvents(t, names[i]))
		t.Log(filepath.Base(names[i]), got)
		if got != want || len(tables[1]) > 0 {
			t.Errorf("%s: %s, want %s; %v", names[i], got, want, tables[1])
		}
	}
}

func TestReallyBrokenJSON(t *testing.T) {
	for number, want := range map[string]struct {
		slices int
		name   string
	}{
		"13": {97, `load "train" split`}, "14": {199, `{"device": "cpu"}(1): run`}, "15": {96, "aten::conv2d"}, "16": {757, "aten::add_"},
	} {
		trace := files(t, tracetest.RealLogs(t, "../samples/profiles/json/"+number+"*")...)
		count, named := 0, false
		for s := range trace.Spans() {
			if s.End > s.Start {
				count++
			}
			named = named || s.Name == want.name
		}
		if count != want.slices || !named || len(jsonDamage(trace)) == 0 {
			t.Errorf("%s: %d slices and %q, want %+v", number, count, jsonDamage(trace), want)
		}
	}
}
