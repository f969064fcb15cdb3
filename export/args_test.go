package export_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

func typedArgs() *model.Trace {
	var b model.Builder
	b.Add(&model.Span{
		Track: b.AddTrack(model.Track{Process: b.AddProcess(model.Process{})}), Name: "call", Start: 1000, End: 2000,
		Extra: []model.Arg{
			model.IntArg("a", -9007199254740993), model.UintArg("b", math.MaxUint64), model.FloatArg("c", 2), model.TextArg("d", ""),
			{Name: "e", Int: 9007199254740993}, {Name: "f", Uint: 7}, {Name: "g", Number: 4096}, {Name: "h", Number: 0.5},
		},
	})
	return b.Build()
}

func TestChromeArgsAreExact(t *testing.T) {
	const want = `{"a":-9007199254740993,"b":18446744073709551615,"c":2.0,"d":"","e":9007199254740993,"f":7,"g":4096,"h":0.5}`
	if got := string(tracetest.Bytes(t, typedArgs(), export.Chrome)); !strings.Contains(got, want) {
		t.Errorf("no %s in %s", want, got)
	}
}

func TestPerfettoArgsAreExact(t *testing.T) {
	const query = `SELECT key || ' ' || value_type || ' ' || CASE value_type WHEN 'uint' THEN printf('%u', int_value)
		ELSE coalesce(int_value, real_value, string_value) END FROM args WHERE key GLOB 'debug.*' ORDER BY key`
	want := [][]string{
		{"debug.a int -9007199254740993"}, {"debug.b uint 18446744073709551615"}, {"debug.c real 2.0"}, {"debug.d string "},
		{"debug.e int 9007199254740993"}, {"debug.f int 7"}, {"debug.g int 4096"}, {"debug.h real 0.5"},
	}
	if diff := cmp.Diff(want, tracetest.Query(t, typedArgs(), export.Perfetto, query)[0]); diff != "" {
		t.Error(diff)
	}
}
