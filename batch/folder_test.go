package batch

import (
	"os"
	"testing"

	"github.com/tracemend/tracemend/internal/traceformat"
)

func TestNoLogIsReplaced(t *testing.T) {
	enter(t, map[string]string{"in/app.log": logOf("a"), "in/app.log.json": logOf("b")})
	for range 2 {
		run(t, config(".", "in"))
		equal(t, "the log", tree(t, "in")["app.log.json"], logOf("b"))
		equalMaps(t, "statuses", statuses(t, "index.jsonl"), map[string]Status{"in/app.log": Failed, "in/app.log.json": Converted})
	}
}

func TestCheckReplace(t *testing.T) {
	const trace = `{"displayTimeUnit":"ns","traceEvents":[` + "\n]}\n"
	free := map[string]string{"empty": "", "chrome": trace, "zipped": gzipOf(t, trace)}
	kept := map[string]string{"log": logOf("a"), "notes.json": `{"a":1}`, "profile.json": `{"traceEvents":[]}`, "traces.tar": tarOf(t, member{name: "a.json", text: trace})}
	enter(t, free)
	for name := range free {
		must(t, traceformat.CheckReplace(t.Context(), name))
	}
	for name, text := range kept {
		if put(t, name, text); traceformat.CheckReplace(t.Context(), name) == nil {
			t.Errorf("%s may be replaced", name)
		}
	}
}

func TestLogsInTheOutputFolder(t *testing.T) {
	for _, dir := range []string{"in", "in/in"} {
		enter(t, map[string]string{"in/a.log": logOf("a"), "in/in/b.json": logOf("b")})
		for range 2 {
			run(t, config(dir, "in"))
			equalMaps(t, "statuses", statuses(t, dir+"/index.jsonl"), map[string]Status{"in/a.log": Converted, "in/in/b.json": Converted})
		}
	}
}

func TestRunsNamedFileByFile(t *testing.T) {
	table := func(kernel string) string {
		return "Kind,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\nKERNEL_DISPATCH,4,1," + kernel + ",1,5000000001500,5000000004000\n"
	}
	enter(t, map[string]string{"a_kernel_trace.csv": table("a"), "a_agent_info.csv": "Node_Id\n1\n", "b_kernel_trace.csv": table("b"), "b_agent_info.csv": "Node_Id\n1\n"})
	for round := range 2 {
		for _, name := range []string{"a", "b"} {
			equal(t, "reused", run(t, config("out", name+"_kernel_trace.csv", name+"_agent_info.csv")).Reused, round)
		}
		equalMaps(t, "traces", kernels(t, "out"), map[string]string{"a_rocprof.json": "a", "b_rocprof.json": "b"})
		equalMaps(t, "statuses", statuses(t, "out/index.jsonl"), map[string]Status{"a_rocprof": Converted, "b_rocprof": Converted})
	}
}

func TestTracesOutliveTheirLogs(t *testing.T) {
	enter(t, map[string]string{
		"in/stays": logOf("stays"), "in/deleted": logOf("a"), "in/emptied": logOf("b"), "in/edited": logOf("c"),
		"in/ci.zip": zipOf(t, member{name: "m", text: logOf("member")}), "mount/far": logOf("far"),
	})
	c := config("out", "in", "mount")
	run(t, c)
	for _, name := range []string{"in/deleted", "in/edited", "mount"} {
		must(t, os.RemoveAll(name))
	}
	put(t, "in/emptied", "")
	put(t, "in/ci.zip", "PK\x03\x04")
	put(t, "out/in/edited.json", `{"traceEvents":[{"cat":"kernel","name":"by the user"}]}`)
	run(t, c)
	equalMaps(t, "traces", kernels(t, "out"), map[string]string{
		"in/deleted.json": "a", "in/emptied.json": "b",
		"in/stays.json": "stays", "in/edited.json": "by the user", "in/ci.zip/m.json": "member", "mount/far.json": "far",
	})
	equalMaps(t, "statuses", statuses(t, "out/index.jsonl"), map[string]Status{
		"in/deleted": Converted, "in/edited": Converted,
		"in/stays": Converted, "in/emptied": Skipped, "in/ci.zip": Failed, "in/ci.zip/m": Converted, "mount": Failed, "mount/far": Converted,
	})
}
