package batch

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
)

func grouped(dir string, paths ...string) Config {
	c := config(dir, paths...)
	c.GroupFolders = true
	return c
}

func TestGroupFolders(t *testing.T) {
	enter(t, map[string]string{
		"in/a/0.log": logOf("a0"), "in/a/1/deep.log": logOf("deep"), "in/a/2.log.gz": gzipOf(t, logOf("a2")),
		"in/a/notes": "text\n", "in/a/more.7z": sevenZip, "in/a/broken.zip": "PK\x03\x04",
		"in/docs/notes": "text\n", "in/top.log": logOf("top"),
	})
	c := grouped("out", "in")
	run(t, c)
	first := tree(t, "out")
	equalMaps(t, "traces", kernels(t, "out"), map[string]string{"in/a.json": "a0 a2", "in/a/1.json": "deep", "in.json": "top"})
	equalMaps(t, "statuses", statuses(t, "out/index.jsonl"), map[string]Status{
		"in/a": Converted, "in/a/1": Converted, "in": Converted,
		"in/a/notes": Skipped, "in/a/more.7z": Skipped, "in/a/broken.zip": Failed, "in/docs/notes": Skipped,
	})
	equal(t, "with nothing changed", rewritten(t, c), "")
	equal(t, "reused", run(t, c).Reused, 6)
	equalMaps(t, "the folder", tree(t, "out"), first)

	put(t, "in/a/3.log", logOf("a3"))
	equal(t, "with a new rank", rewritten(t, c), "in/a.json")
	must(t, os.Remove("in/a/0.log"))
	equal(t, "with a rank gone", rewritten(t, c), "in/a.json")
	equal(t, "its kernels", kernels(t, "out")["in/a.json"], "a2 a3")

	for shard := range 3 {
		c := grouped("shared", "in")
		c.Shard, c.Shards = shard, 3
		run(t, c)
	}
	equalMaps(t, "traces of shards", traces(t, "shared"), traces(t, "out"))
}

func TestGroupNamedFiles(t *testing.T) {
	enter(t, map[string]string{"a/0": logOf("a0"), "a/1": logOf("a1"), "a/2": logOf("unnamed"), "b/0": logOf("b0")})
	for round := range 2 {
		equal(t, "reused", run(t, grouped("out", "a/0", "b/0", "a/1")).Reused, 2*round)
		equalMaps(t, "traces", kernels(t, "out"), map[string]string{"a.json": "a0 a1", "b.json": "b0"})
	}
}

// mixedArchive has two folders whose members alternate, and some are too large to hold.
func mixedArchive(t *testing.T) string {
	t.Helper()
	padding := strings.Repeat(strings.Repeat(" ", 999)+"\n", 4300)
	return tarOf(t,
		member{name: "a/0", text: logOf("a0")}, member{name: "b/0", text: logOf("b0") + padding},
		member{name: "a/1", text: logOf("a1") + padding}, member{name: "c/0", text: logOf("c0")},
		member{name: "b/1", text: logOf("b1")}, member{name: "a/0", text: logOf("again")})
}

func TestGroupInArchive(t *testing.T) {
	enter(t, map[string]string{"ci.tar": mixedArchive(t)})
	c := grouped("out", "ci.tar")
	c.Jobs = 1
	run(t, c)
	equalMaps(t, "traces", kernels(t, "out"), map[string]string{"ci.tar/a.json": "a0 a1 again", "ci.tar/b.json": "b0 b1", "ci.tar/c.json": "c0"})
	equal(t, "reused", run(t, c).Reused, 3)

	c.Dir, c.Limits.Events = "limited", 3
	run(t, c)
	equalMaps(t, "statuses", statuses(t, "limited/index.jsonl"), map[string]Status{"ci.tar/a": Failed, "ci.tar/b": Failed, "ci.tar/c": Converted})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c = grouped("stopped", "ci.tar")
	c.Progress = func(Progress) { cancel() }
	_, err := Run(ctx, c)
	equal(t, "is cancelled", errors.Is(err, context.Canceled), true)
}

func TestSecondBatchIsRefused(t *testing.T) {
	type share struct{ shard, shards int }
	for _, c := range []struct {
		first, second share
		isRefused     bool
	}{
		{share{0, 1}, share{0, 1}, true}, {share{0, 1}, share{0, 2}, true}, {share{0, 2}, share{0, 1}, true},
		{share{0, 2}, share{0, 2}, true}, {share{0, 2}, share{1, 12}, true}, {share{0, 2}, share{1, 2}, false},
	} {
		logs, _ := manyLogs(6)
		enter(t, logs)
		first, second := config("out", "in"), config("out", "in")
		first.Shard, first.Shards, second.Shard, second.Shards = c.first.shard, c.first.shards, c.second.shard, c.second.shards
		var err error
		first.Progress = func(p Progress) {
			if p.Row != nil && p.Inputs == 1 {
				_, err = Run(t.Context(), second)
			}
		}
		equal(t, "failures of the first", run(t, first).Count(Failed), 0)
		if errors.Is(err, ErrBusy) != c.isRefused || !c.isRefused && err != nil {
			t.Errorf("%+v: got %v", c, err)
		}
		run(t, second) // once the first has ended
	}
}

func TestBadConfig(t *testing.T) {
	enter(t, nil)
	for want, c := range map[string]Config{
		"needs a folder":  {Paths: []string{"in"}},
		"no shard 2 of 2": {Dir: "out", Shard: 2, Shards: 2},
		"is a pipe":       grouped("out", "-"),
	} {
		_, err := Run(t.Context(), c)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
