package parse_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// inFolder moves the test to a new folder that holds the given files.
func inFolder(t *testing.T, contents map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range contents {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func processNames(trace *model.Trace) string {
	var names []string
	for _, p := range trace.Processes() {
		names = append(names, filepath.ToSlash(p.Name))
	}
	return strings.Join(names, "; ")
}

func TestMergeKeepsRepeatedPidsApartInNaturalOrder(t *testing.T) {
	log := call(0, 5, "hipInit")
	for want, paths := range map[string][]string{
		"rank2.log; rank10.log":                     {"rank10.log", "rank2.log"},
		"1_results.txt; 2_results.txt; results.txt": {"results.txt", "1_results.txt", "2_results.txt"},
	} {
		inFolder(t, map[string]string{paths[0]: log, paths[1]: log, paths[len(paths)-1]: log})
		for _, trace := range []*model.Trace{files(t, paths...), files(t, ".")} {
			if got := processNames(trace); got != want || trace.Len() != len(paths) || trace.Process(1).PID != 700 {
				t.Errorf("got %q with %d spans, want %q", got, trace.Len(), want)
			}
		}
	}
}

func TestMergeAlignsOnlyWhenAsked(t *testing.T) {
	inFolder(t, map[string]string{"a.log": call(0, 5, "hipA"), "b.log": call(3e6, 3e6+5, "hipB")})
	if plain := files(t, "."); plain.At(1).Start-plain.At(0).Start != 3e9 || model.Summarize(plain).ClockGroups != 2 {
		t.Error(tracetest.Dump(plain))
	}
	aligned, err := parse.Files(t.Context(), []string{"."}, parse.AlignStart())
	if err != nil {
		t.Fatal(err)
	}
	if aligned.At(0).Start != 5e12 || aligned.At(1).Start != 5e12 || processNames(aligned) != "a.log; b.log (shifted by -3s)" {
		t.Error(tracetest.Dump(aligned))
	}
	got, err := parse.Summarize(t.Context(), []string{"."}, parse.AlignStart())
	if diff := cmp.Diff(model.Summarize(aligned), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestMergeDropsOnlyRealCopiesOfRocprofFiles(t *testing.T) {
	const (
		a = "5000000001000:5000000002000 700:700 hipA()\n"
		b = "5000000003000:5000000004000 701:701 hipB()\n"
		c = "5000000005000:5000000006000 702:702 hipC()\n"
	)
	many := strings.Repeat(a, 2000)
	for name, test := range map[string]struct {
		first, second, plain string
		calls                int
	}{
		"concatenated":       {a, b, a + b, 2},
		"in another order":   {many, b, b + many, 2001},
		"copy cut short":     {many, b, b + many[:5000], 2001},
		"a piece is gone":    {a, b, a + c + b, 3},
		"unrelated":          {a, b, c, 3},
		"empty pieces":       {"", "", c, 1},
		"empty plain":        {a, b, "", 2},
		"same size and head": {many + b, "", many + c, 4002},
	} {
		inFolder(t, map[string]string{"700_hip_api_trace.txt": test.first, "701_hip_api_trace.txt": test.second, "hip_api_trace.txt": test.plain})
		for _, paths := range [][]string{{"."}, {"hip_api_trace.txt", "701_hip_api_trace.txt", "700_hip_api_trace.txt"}} {
			if _, n := display.Totals(model.Summarize(files(t, paths...))); n.Records != int64(test.calls) {
				t.Errorf("%s, %s: %d records, want %d", name, paths, n.Records, test.calls)
			}
		}
	}
}

func TestMergeListsFilesWithoutRecords(t *testing.T) {
	inFolder(t, map[string]string{"r0.log": "Traceback\n\nImportError: torch\n", "r1.log": call(0, 5, "hipInit"), "old.json": `{"displayTimeUnit":"ns","traceEvents":[` + "\n]}\n"})
	want := model.Input{Name: "r0.log", Formats: []string{}, Bytes: 30, Lines: model.Lines{Total: 3, Output: 2, Wrapper: 1}}
	for _, trace := range []*model.Trace{files(t, "."), files(t, "r0.log", "r1.log")} {
		if diff := cmp.Diff(want, trace.Inputs()[0]); diff != "" || len(trace.Inputs()) != 2 {
			t.Error(trace.Inputs(), diff)
		}
	}
	if _, err := parse.Files(t.Context(), []string{"r0.log", "old.json"}); !errors.Is(err, parse.ErrNoRecords) {
		t.Error(err)
	}
	empty := t.TempDir()
	if _, err := parse.Files(t.Context(), []string{empty}); !errors.Is(err, parse.ErrNoRecords) || !strings.HasPrefix(err.Error(), empty) {
		t.Error(err)
	}
}

func TestMergeReadsAFileOnce(t *testing.T) {
	inFolder(t, map[string]string{"in/sub/a.log": call(0, 5, "hipInit")})
	abs, err := filepath.Abs("in/sub/a.log")
	if err != nil {
		t.Fatal(err)
	}
	for _, paths := range [][]string{{"in", "in/sub/a.log"}, {abs, "in"}, {"in/sub", ".", abs}} {
		if got := files(t, paths...).Inputs(); len(got) != 1 {
			t.Error(paths, got)
		}
	}
}

func TestMergeChecksTheChecksumOfAnArchive(t *testing.T) {
	sound := gzipped(t, append(tarred(t, "a.log", []byte(call(0, 5, "hipInit"))), make([]byte, 8192)...))
	flipped := bytes.Clone(sound)
	flipped[len(flipped)-8] ^= 1
	for name, test := range map[string]struct {
		data   []byte
		damage int
	}{"sound": {sound, 0}, "padded": {slices.Concat(sound, make([]byte, 512)), 0}, "flipped": {flipped, 1}, "cut": {sound[:len(sound)-4], 1}} {
		if got := slices.Collect(read(t, test.data).Damage()); len(got) != test.damage {
			t.Error(name, got)
		}
	}
}

func TestMergeKeepsNamesAcrossParts(t *testing.T) {
	var long strings.Builder
	for i := range int64(80_000) {
		long.WriteString(call(2*i, 2*i+1, "hipGetDevice"))
	}
	long.WriteString(strings.ReplaceAll(call(200_000, 200_001, "hipInit"), "pid:700", "pid:701"))
	inFolder(t, map[string]string{"b.log": long.String(), "a.log": call(0, 5, "hipInit")})
	for part, err := range parse.Parts(t.Context(), []string{"b.log", "a.log"}, 30_000) {
		if err != nil {
			t.Fatal(err)
		}
		if got := part.Process(0).Name; got != "b.log" {
			t.Errorf("got %q", got)
		}
	}
}
