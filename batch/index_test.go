package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tracemend/tracemend/model"
)

// hipLog returns a HIP log of one thread, with a microsecond between messages.
func hipLog(messages ...string) string {
	var b strings.Builder
	for i, m := range messages {
		fmt.Fprintf(&b, ":3:hip_api.cpp              :100 : %d us: [pid:700   tid:0x7f0000001000] %s\n", 5_000_000_000+i, m)
	}
	return b.String()
}

var (
	fineLog    = hipLog(" hipMalloc ( 0x10, 4096 ) ", "hipMalloc: Returned hipSuccess : 0x7f0000200000")
	failedLog  = hipLog(" hipMalloc ( 0x10, 4096 ) ", "hipMalloc: Returned hipErrorOutOfMemory : ")
	openLog    = hipLog(" hipDeviceSynchronize (  ) ")
	damagedLog = fineLog + ":3:hip_api.cpp              :100 : 50000\n"
	faultLog   = fineLog + "Memory access fault by GPU node-2 (Agent handle: 0x5500d000) on address 0x7f0000201000. Reason: Unknown.\n"
)

func TestRows(t *testing.T) {
	busy := logOf("fill") + "step 1 done\n\n" +
		"5000000010000:5000000011000 700:700 hipMemcpyAsync(dst=0x1000, src=0x2000, sizeBytes=4096, kind=2, stream=0x1) :2\n" +
		"5000000012000:5000000016000 0:1 CopyDeviceToHost:2:700\n" +
		"5000000020000:5000000021000 701:701 hipFree(ptr=0x1000) :1\n"
	enter(t, map[string]string{"busy": busy, "damaged": damagedLog, "failed": failedLog, "notes": "text\n"})
	run(t, config("out", "busy", "damaged", "failed", "notes"))
	rows := rowsOf(t, "out/index.jsonl")
	fine, hip := &Finding{Verdict: "nothing wrong seen", Text: "nothing wrong seen"}, []string{"HIP runtime log"}
	want := []Row{
		{
			Input: "busy", Status: "converted", Output: "busy.json", Formats: []string{"ROCTracer tool text"}, Finding: fine,
			Counts: &Counts{Processes: 2, Calls: 3, Kernels: 1, Copies: 1, Lines: model.Lines{Total: 7, Records: 5, Output: 1, Wrapper: 1}},
		},
		{
			Input: "damaged", Status: "converted", Output: "damaged.json", Formats: hip, Finding: fine,
			Counts: &Counts{Processes: 1, Calls: 1, Lines: model.Lines{Total: 3, Records: 2, Damaged: 1}},
			Damage: map[model.DamageKind]int64{"fragment": 1},
		},
		{
			Input: "failed", Status: "converted", Output: "failed.json", Formats: hip,
			Counts:  &Counts{Processes: 1, Calls: 1, Lines: model.Lines{Total: 2, Records: 2}},
			Finding: &Finding{model.VerdictFailed, 3, string(model.VerdictFailed) + ": hipMalloc returned hipErrorOutOfMemory", "failed", 1, ""},
		},
		{Input: "notes", Status: "skipped", Why: "no log", Error: "no records found"},
	}
	files := traces(t, "out")
	for i := range want {
		row := &want[i]
		row.Version, row.Source, row.OutputBytes = 1, absolute(row.Input), int64(len(files[row.Output]))
		if text := files[row.Output]; row.Counts != nil {
			row.Counts.Events = int64(strings.Count(text, `"ph":"X"`) + strings.Count(text, `"ph":"i"`))
			row.Counts.Events -= int64(strings.Count(text, `"cat":"verdict"`)) // it is no event of the log
		}
	}
	if diff := cmp.Diff(want, rows, cmpopts.IgnoreFields(Row{}, "Stamp")); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}

// testdata/index-v1.jsonl is synthetic, has every key that release 0.1.0 wrote, and is never changed.
func TestVersion1(t *testing.T) {
	fixture := tree(t, "testdata")["index-v1.jsonl"]
	want := []*Row{
		{
			Version: 1, Input: "logs/fault.log", Status: Converted, Output: "logs/fault.log.json", Formats: []string{"HIP runtime log"},
			Counts:  &Counts{Processes: 2, Events: 19, Calls: 7, Kernels: 3, Copies: 1, Lines: model.Lines{Total: 40, Records: 29, Output: 6, Damaged: 1, Wrapper: 4}},
			Damage:  map[model.DamageKind]int64{model.DamageCut: 1, model.DamageTorn: 2},
			Finding: &Finding{model.VerdictFaulted, 4, "faulted: Memory access fault in scale<2>", "logs/fault.log", 9, ""},
			Source:  "/data/logs/fault.log", Stamp: "5@1700000000000000000", OutputBytes: 2,
		},
		{Version: 1, Input: "logs/notes.txt", Status: Skipped, Error: "no records found", Source: "/data/logs/notes.txt", Stamp: "5@1700000000000000000"},
		{
			Version: 1, Input: "ci.tar/é.log", Status: Failed, Error: "write traces/ci.tar/é.log~2.json: no space left on device",
			Source: "/data/ci.tar/é.log\x002", Stamp: "403#1c291ca3",
		},
	}
	t.Run("opens whole", func(t *testing.T) {
		got, err := ReadIndex("testdata/index-v1.jsonl")
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("rows (-want +got):\n%s", diff)
		}
	})
	t.Run("survives another batch", func(t *testing.T) {
		enter(t, map[string]string{"out/index.jsonl": fixture, "new.log": logOf("k")})
		run(t, config("out", "new.log"))
		if got := tree(t, "out")["index.jsonl"]; !strings.HasPrefix(got, fixture) || strings.Count(got, "\n") != 4 {
			t.Errorf("want the old rows as they were, and one more:\n%s", got)
		}
	})
	t.Run("is resumed", func(t *testing.T) {
		if filepath.Separator != '/' {
			t.Skip("the fixture has Unix paths")
		}
		enter(t, map[string]string{"logs/fault.log": "12345", "logs/notes.txt": "12345", "out/logs/fault.log.json": "{}"})
		put(t, "out/index.jsonl", strings.ReplaceAll(fixture, "/data", absolute(".")))
		for name := range tree(t, "logs") {
			must(t, os.Chtimes("logs/"+name, time.Time{}, time.Unix(1_700_000_000, 0)))
		}
		result := run(t, config("out", "logs"))
		equal(t, "reused", result.Reused, 2)
		equal(t, "finding", *result.Rows[0].Finding, *want[0].Finding)
	})
}

func TestIndexRefused(t *testing.T) {
	const newer, foreign = "is of version 2, from a newer tracemend", "is not an index of tracemend's"
	v1 := tree(t, "testdata")["index-v1.jsonl"]
	for name, c := range map[string]struct{ file, text, want string }{
		"newer":                   {"index.jsonl", `{"version":2,"input":"a"}` + "\n", newer},
		"newer after older":       {"index.jsonl", v1 + `{"version":2,"input":"a"}` + "\n", newer},
		"newer with other types":  {"index.jsonl", `{"version":2,"input":["a"],"counts":7}` + "\n", newer},
		"newer in another order":  {"index.jsonl", v1 + `{"input":["a"],"version":2}` + "\n", newer},
		"newer in another shard":  {"index-1-of-2.jsonl", `{"version":2}` + "\n", newer},
		"foreign":                 {"index.jsonl", `{"title":"mine"}` + "\n", foreign},
		"foreign with no newline": {"index.jsonl", `{"title":"mine"}`, foreign},
		"foreign with a version":  {"index.jsonl", `{"version":"1.4","title":"mine"}` + "\n", foreign},
		"foreign of version 1":    {"index.jsonl", `{"version":1,"title":"a"}` + "\n" + `{"version":1,"title":"b"}` + "\n", foreign},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, map[string]string{"out/" + c.file: c.text, "a.log": logOf("a")})
			_, err := Run(t.Context(), config("out", "a.log"))
			if err == nil || !strings.Contains(err.Error(), c.file+" "+c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			equalMaps(t, "the folder", tree(t, "out"), map[string]string{c.file: c.text})
		})
	}
}

// A kill can cut the first row at any byte, and a power cut can leave zeros in its place.
func TestFirstRowCut(t *testing.T) {
	row, _, _ := strings.Cut(tree(t, "testdata")["index-v1.jsonl"], "\n")
	texts := []string{strings.Repeat("\x00", 100)}
	for n := range len(row) {
		texts = append(texts, row[:n])
	}
	enter(t, nil)
	for _, text := range texts {
		put(t, "index.jsonl", text)
		if rows, err := ReadIndex("index.jsonl"); len(rows) != 0 || err != nil {
			t.Fatalf("%q gives %d rows and %v", text, len(rows), err)
		}
	}
}

// Release 0.1.0 wrote testdata/index-0.1.0.jsonl in /tmp/ci, for testdata/logs and two more files. It is never changed.
func TestIndexOfFirstRelease(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the fixture has Unix paths")
	}
	files := tree(t, "testdata")
	old, err := ReadIndex("testdata/index-0.1.0.jsonl")
	must(t, err)
	files["logs/notes.txt"], files["logs/more.7z"] = "notes\n", sevenZip
	enter(t, files)
	put(t, "out/index.jsonl", strings.ReplaceAll(files["index-0.1.0.jsonl"], "/tmp/ci", absolute(".")))
	for _, row := range old {
		must(t, os.Chtimes(row.Input, time.Time{}, time.Unix(1_700_000_000, 0)))
		if row.Output != "" {
			put(t, "out/"+row.Output, strings.Repeat("x", int(row.OutputBytes)))
		}
	}
	put(t, "logs/again.log", files["logs/app.log"])
	result := run(t, Config{Paths: []string{"logs"}, Dir: "out"})
	equal(t, "reused", result.Reused, 5)
	equal(t, "kinds", describeKinds(result), `1 faulted: Memory access fault in overrun
1 it is a 7z archive, which has to be unpacked first
1 nothing wrong seen, but the log is damaged
2 nothing wrong seen
`)
}

// A later release reads more formats, so what the first one skipped may be a log.
func TestSkippedByFirstReleaseIsReadAgain(t *testing.T) {
	enter(t, map[string]string{"a.log": faultLog})
	row := run(t, config("first", "a.log")).Rows[0]
	var index strings.Builder
	must(t, writeRow(&index, &Row{Version: 1, Input: row.Input, Status: Skipped, Error: "no records found", Source: row.Source, Stamp: row.Stamp}))
	put(t, "out/index.jsonl", index.String())
	equal(t, "converted", run(t, config("out", "a.log")).Count(Converted), 1)
}
