package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMirror(t *testing.T) {
	const header = "Kind,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
	enter(t, map[string]string{
		"logs/a.log":          logOf("a"),
		"logs/a.log.gz":       gzipOf(t, logOf("zipped")),
		"logs/deep/er/b":      logOf("b"),
		"logs/deep/notes.txt": "no records here\n",
		"logs/ci.zip": zipOf(t,
			member{name: "job/c.log", text: logOf("c")},
			member{name: "in.tgz", text: gzipOf(t, tarOf(t, member{name: "d.log.gz", text: gzipOf(t, logOf("d"))}))}),
		"logs/prof/7_kernel_trace.csv": header + "KERNEL_DISPATCH,4,1,seven,1,5000000001500,5000000004000\n",
		"logs/prof/7_hip_api_trace.csv": "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n" +
			"HIP_RUNTIME_API,hipLaunchKernel,7,7,1,5000000000000,5000000001000\n",
		"logs/prof/8_kernel_trace.csv": header + "KERNEL_DISPATCH,4,1,eight,1,5000000001500,5000000004000\n",
		"other/a.log":                  logOf("named"),
	})
	c := config("out", "logs", "other/a.log")
	result := run(t, c)
	equalMaps(t, "traces", kernels(t, "out"), map[string]string{
		"logs/a.log.json":                   "a",
		"logs/a.log.gz.json":                "zipped",
		"logs/deep/er/b.json":               "b",
		"logs/ci.zip/job/c.log.json":        "c",
		"logs/ci.zip/in.tgz/d.log.gz.json":  "d",
		"logs/prof/7_rocprof.json":          "seven",
		"logs/prof/8_kernel_trace.csv.json": "eight",
		"a.log.json":                        "named",
	})
	equal(t, "converted", result.Count(Converted), 8)
	equal(t, "skipped", result.Count(Skipped), 1)
	equal(t, "rows", len(rowsOf(t, "out/index.jsonl")), 9)

	size := len(logOf("named"))
	for _, text := range tree(t, "logs") {
		size += len(text)
	}
	equal(t, "Size", c.Size(), int64(size))
}

// A member too large to hold is parsed while the walk waits for it.
func TestLargeMember(t *testing.T) {
	large := logOf("first") + strings.Repeat(strings.Repeat(" ", 999)+"\n", 4300) +
		"5000000011000:5000000012000 2:0 last(int):9:700\n"
	enter(t, map[string]string{"ci.tar": tarOf(t, member{name: "large.log", text: large}, member{name: "next.log", text: logOf("next")})})
	run(t, config("out", "ci.tar"))
	equalMaps(t, "traces", kernels(t, "out"), map[string]string{"ci.tar/large.log.json": "first last(int)", "ci.tar/next.log.json": "next"})
	equal(t, "reused", run(t, config("out", "ci.tar")).Reused, 2)
}

func TestFailuresStopNothing(t *testing.T) {
	whole := tarOf(t, member{name: "kept.log", text: logOf("kept")}, member{name: "lost.log", text: logOf("lost")})
	enter(t, map[string]string{
		"logs/1.zip":     zipOf(t, member{name: "a.log", text: logOf("a")})[:60],
		"logs/2.tar":     whole[:1024+100], // inside the second header
		"logs/3/a.log":   logOf("blocked"),
		"logs/4.tar":     tarOf(t, member{name: "a", text: logOf("a")}, member{name: "b", text: logOf("b")}, member{name: "c", text: logOf("c")}),
		"logs/5.log":     logOf("last"),
		"out/logs/3":     `{"traceEvents":[]}`, // a file where a folder has to go
		"logs/empty.log": "",
	})
	c := config("out", "missing.log", "logs")
	c.Limits.Members = 2
	result := run(t, c)
	equalMaps(t, "statuses", statuses(t, "out/index.jsonl"), map[string]Status{
		"missing.log": Failed, "logs/1.zip": Failed, "logs/2.tar": Failed, "logs/3/a.log": Failed, "logs/4.tar": Failed,
		"logs/2.tar/kept.log": Converted, "logs/4.tar/a": Converted, "logs/4.tar/b": Converted, "logs/5.log": Converted,
		"logs/empty.log": Skipped,
	})
	for _, row := range result.Rows {
		if row.Status == Failed && (row.Error == "" || row.Output != "") {
			t.Errorf("a failed row has a cause and no output: %+v", row)
		}
		if strings.HasSuffix(row.Input, "4.tar") && !strings.Contains(row.Error, "--max-members") {
			t.Errorf("%q does not name the limit", row.Error)
		}
	}

	must(t, os.Remove("out/logs/3"))
	run(t, config("out", "logs"))
	equalMaps(t, "traces once the causes are gone", kernels(t, "out"), map[string]string{
		"logs/2.tar/kept.log.json": "kept", "logs/3/a.log.json": "blocked", "logs/5.log.json": "last",
		"logs/4.tar/a.json": "a", "logs/4.tar/b.json": "b", "logs/4.tar/c.json": "c",
	})
}

// rewritten returns the traces in "out" that a run writes.
func rewritten(t *testing.T, c Config) string {
	t.Helper()
	old := time.Unix(1_000_000_000, 0)
	for name := range traces(t, "out") {
		must(t, os.Chtimes(filepath.Join("out", name), old, old))
	}
	run(t, c)
	var names []string
	for _, name := range slices.Sorted(maps.Keys(traces(t, "out"))) {
		info, err := os.Stat(filepath.Join("out", name))
		if must(t, err); !info.ModTime().Equal(old) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestResume(t *testing.T) {
	archive := func(kernel string) string {
		return zipOf(t, member{name: "same", text: logOf("same")}, member{name: "edit", text: logOf(kernel)})
	}
	enter(t, map[string]string{"in/a": logOf("a"), "in/b": logOf("b"), "in/c": logOf("c"), "in/notes": "text\n", "in/z": archive("old")})
	c := config("out", "in")
	run(t, c)
	first := tree(t, "out")
	equal(t, "with nothing changed", rewritten(t, c), "")
	equalMaps(t, "the folder", tree(t, "out"), first)
	equal(t, "reused", run(t, c).Reused, 6)
	equal(t, "by an absolute path", rewritten(t, config("out", absolute("in"))), "")

	put(t, "in/a", logOf("A")) // of the same size
	must(t, os.Chtimes("in/a", time.Time{}, time.Unix(1_500_000_000, 0)))
	equal(t, "after an edit", rewritten(t, c), "in/a.json")
	put(t, "in/z", archive("new"))
	equal(t, "after a member's edit", rewritten(t, c), "in/z/edit.json")
	must(t, os.Remove("out/in/b.json"))
	must(t, os.Truncate("out/in/c.json", 100))
	equal(t, "after traces were lost", rewritten(t, c), "in/b.json in/c.json")
	put(t, "in/notes", logOf("notes"))
	put(t, "in/d", logOf("d"))
	equal(t, "with new logs", rewritten(t, c), "in/d.json in/notes.json")
	equalMaps(t, "traces", kernels(t, "out"), map[string]string{
		"in/a.json": "A", "in/b.json": "b", "in/c.json": "c", "in/d.json": "d", "in/notes.json": "notes",
		"in/z/same.json": "same", "in/z/edit.json": "new",
	})

	must(t, os.Remove("in/d"))
	run(t, c)
	equal(t, "rows after a log is removed", len(statuses(t, "out/index.jsonl")), 7)
	c.Chrome = false
	equal(t, "in another format", rewritten(t, c), "in/a.pftrace in/b.pftrace in/c.pftrace in/notes.pftrace in/z/edit.pftrace in/z/same.pftrace")
	equal(t, "traces in both formats", len(traces(t, "out")), 13)
}

func manyLogs(n int) (logs, want map[string]string) {
	logs, want = map[string]string{}, map[string]string{}
	for i := range n {
		name, kernel := fmt.Sprintf("in/%d/rank%d.log", i%3, i), fmt.Sprint("k", i)
		logs[name], want[name+".json"] = logOf(kernel), kernel
	}
	return logs, want
}

func TestResumeAfterInterrupt(t *testing.T) {
	logs, want := manyLogs(30)
	enter(t, logs)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, done := config("out", "in"), 0
	c.Jobs, c.Progress = 1, func(Progress) {
		if done++; done == 5 {
			cancel()
		}
	}
	if _, err := Run(ctx, c); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the context's error", err)
	}
	equal(t, "whole traces", len(kernels(t, "out")), 5)
	equal(t, "rows", len(rowsOf(t, "out/index.jsonl")), 5)

	// What kill -9 leaves as well: half a row and half a trace.
	put(t, "out/index.jsonl", tree(t, "out")["index.jsonl"]+`{"version":1,"input":"in/0/ra`)
	put(t, "out/.tracemend-tmp/.tracemend-ABC.tmp", `{"traceEv`)
	equal(t, "reused", run(t, config("out", "in")).Reused, 5)
	equalMaps(t, "traces", kernels(t, "out"), want)
	equal(t, "rows", len(statuses(t, "out/index.jsonl")), 30)
}

func TestOutputInsideInput(t *testing.T) {
	for _, dir := range []string{"in/traces", "in"} {
		t.Run(dir, func(t *testing.T) {
			enter(t, map[string]string{"in/a.log": logOf("a"), "in/sub/b.log": logOf("b")})
			run(t, config(dir, "in"))
			first := tree(t, ".")
			equal(t, "reused", run(t, config(dir, "in")).Reused, 2)
			equalMaps(t, "files", tree(t, "."), first)
			equalMaps(t, "traces", kernels(t, dir+"/in"), map[string]string{"a.log.json": "a", "sub/b.log.json": "b"})
			equalMaps(t, "statuses", statuses(t, dir+"/index.jsonl"), map[string]Status{"in/a.log": Converted, "in/sub/b.log": Converted})
		})
	}
}

func TestSecondBatchKeepsTheFirst(t *testing.T) {
	enter(t, map[string]string{"monday/app.log": logOf("monday"), "tuesday/app.log": logOf("tuesday")})
	for range 2 {
		run(t, config("out", "monday/app.log"))
		run(t, config("out", "tuesday/app.log"))
		equalMaps(t, "traces", kernels(t, "out"), map[string]string{"app.log.json": "monday", "app.log~2.json": "tuesday"})
		equalMaps(t, "statuses", statuses(t, "out/index.jsonl"), map[string]Status{"monday/app.log": Converted, "tuesday/app.log": Converted})
	}
}

func TestShards(t *testing.T) {
	const shards = 4
	logs, want := manyLogs(40)
	logs["in/notes"], logs["in/broken.zip"] = "text\n", "PK\x03\x04"
	logs["in/ci.tar"] = tarOf(t, member{name: "a:b", text: logOf("colon")}, member{name: "a?b", text: logOf("query")}, member{name: "A_B", text: logOf("upper")})
	maps.Copy(want, map[string]string{"in/ci.tar/a_b.json": "colon", "in/ci.tar/a_b~2.json": "query", "in/ci.tar/A_B~3.json": "upper"})
	enter(t, logs)
	run(t, config("single", "in"))
	equalMaps(t, "a single run", kernels(t, "single"), want)

	var indexes []string
	owner, errs := map[string]int{}, make(chan error)
	for i := range shards {
		c := config(fmt.Sprint("alone", i), "in")
		c.Shard, c.Shards = i, shards
		if len(run(t, c).Rows) == 0 {
			t.Errorf("shard %d has no share of 45 inputs", i)
		}
		for name := range traces(t, c.Dir) {
			if other, taken := owner[name]; taken {
				t.Errorf("shards %d and %d both write %s", other, i, name)
			}
			owner[name] = i
		}
		c.Dir, indexes = "shared", append(indexes, fmt.Sprintf("shared/index-%d-of-4.jsonl", i))
		go func() {
			_, err := Run(t.Context(), c)
			errs <- err
		}()
	}
	for range shards {
		must(t, <-errs)
	}
	equal(t, "traces of the shards", len(owner), len(want))
	equalMaps(t, "traces", traces(t, "shared"), traces(t, "single"))
	equalMaps(t, "statuses", statuses(t, indexes...), statuses(t, "single/index.jsonl"))
	put(t, "shared/.tracemend-tmp-1-of-4/left", "by a killed task")
	equal(t, "reused by a run without shards", run(t, config("shared", "in")).Reused, len(want)+1)
	equalMaps(t, "the folder after it", tree(t, "shared"), tree(t, "single"))

	put(t, "in/0/added.log", logOf("added"))
	for i := range shards {
		c := config("shared", "in")
		c.Shard, c.Shards = i, shards
		for _, row := range run(t, c).Rows {
			if was, ok := owner[row.Output]; ok && was != i {
				t.Errorf("a new log moved %s from shard %d to %d", row.Input, was, i)
			}
		}
	}
}

func TestMemberNamesStayInside(t *testing.T) {
	for kind, pack := range map[string]func(*testing.T, ...member) string{"tar": tarOf, "zip": zipOf} {
		t.Run(kind, func(t *testing.T) {
			enter(t, map[string]string{"outside/secret.log": logOf("secret")})
			outside := filepath.ToSlash(absolute("outside"))
			members := []member{{name: "link", link: outside}, {name: "link.log", link: outside + "/secret.log"}}
			names := []string{
				"../up", "../../../outside/up", "a/../../../../outside/b", `..\..\..\outside\c`, outside + "/absolute", "link/through",
				`C:\drive`, "..", "...", " ", "twice", "twice", "./twice", "TWICE", "twice~2", "x", "x.json/y", "z.json/y", "z",
				"new\nline\x1b[0m", "bad\xff", "bad\xfe", strings.Repeat("é", 200) + "1", strings.Repeat("é", 200) + "2", "../index.jsonl/x",
			}
			for i, name := range names {
				members = append(members, member{name: name, text: logOf(fmt.Sprint("k", i))})
			}
			put(t, "ci", pack(t, members...))
			before := tree(t, ".")
			run(t, config("top/out", "ci"))

			after := tree(t, ".")
			maps.DeleteFunc(after, func(name, _ string) bool { return strings.HasPrefix(name, "top/out/") })
			equalMaps(t, "files outside the output folder", after, before)
			found, rows, folded := kernels(t, "top/out"), rowsOf(t, "top/out/index.jsonl"), map[string]bool{}
			if len(rows) != len(names) {
				t.Fatalf("%d rows for %d files", len(rows), len(names))
			}
			for i, row := range rows {
				equal(t, fmt.Sprintf("the kernel of %q in %q", names[i], row.Output), found[row.Output], fmt.Sprint("k", i))
				if !filepath.IsLocal(row.Output) || strings.ContainsAny(row.Output, "\\:\n\x1b") {
					t.Errorf("%q is not a safe name", row.Output)
				}
				folded[strings.ToLower(row.Output)] = true
			}
			equal(t, "names that differ in more than case", len(folded), len(names))
			equal(t, "reused", run(t, config("top/out", "ci")).Reused, len(names))
		})
	}
}

func TestFolderNamedLikeTheIndex(t *testing.T) {
	enter(t, map[string]string{"index.jsonl/a": logOf("a"), ".tracemend-tmp/b": logOf("b")})
	for range 2 {
		run(t, config("out", "index.jsonl", ".tracemend-tmp"))
		equalMaps(t, "traces", kernels(t, "out"), map[string]string{"index.jsonl~/a.json": "a", ".tracemend-tmp~/b.json": "b"})
	}
}
