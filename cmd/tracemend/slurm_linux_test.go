package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracemend/tracemend/internal/tracetest"
)

const slurmConf = `ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
SlurmUser=root
AuthInfo=socket=DIR/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
NodeName=HOST NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES State=UP
`

// TestSlurm submits scripts/batch.sbatch to a one-node Slurm of its own. It needs
// root, slurm-wlm, munge and iproute2, and runs in a new network namespace, so
// it cannot meet a real cluster.
func TestSlurm(t *testing.T) {
	const inside = "TRACEMEND_SLURM_NAMESPACE"
	if tracetest.Env(t, "TRACEMEND_SLURM"); os.Getenv(inside) == "" {
		t.Setenv(inside, "1")
		t.Log(output(t, "unshare", "--net", os.Args[0], "-test.run=^TestSlurm$", "-test.v"))
		return
	}
	script, err := filepath.Abs("../../scripts/batch.sbatch")
	must(t, err)
	startSlurm(t)
	t.Chdir(t.TempDir())
	makeGated(t)
	submit := func(dir string, flags ...string) string {
		job := output(t, "sbatch", append(append(flags, "--parsable", script, "4", "-o", dir), gated...)...)
		return strings.TrimSpace(job)
	}

	job := submit("killed", "--array=2")
	holdAtGate(t, "killed/index-2-of-4.jsonl")
	submit("killed", "--array=0,1,3", "--wait")
	output(t, "scancel", "--signal=KILL", "--batch", job)
	await(t, "the killed task to end", func() bool { return output(t, "squeue", "--noheader") == "" })
	if n := len(shardTraces(t, "killed")); n >= 2*logsPerFolder {
		t.Fatalf("the kill left no work: %d traces", n)
	}
	job = submit("killed", "--array=2", "--wait")
	if out := tree(t, ".")["tracemend-"+job+"-2.out"]; !strings.Contains(out, " unchanged") || strings.Contains(out, "; 0 unchanged") {
		t.Errorf("the task did not resume:\n%s", out)
	}
	submit("whole", "--array=0-3", "--wait")

	output(t, "tracemend", append([]string{"batch", "-o", "single"}, gated...)...)
	want := tree(t, "single")
	if delete(want, "index.jsonl"); len(want) != 2*logsPerFolder {
		t.Fatalf("a single run wrote %d traces", len(want))
	}
	for _, dir := range []string{"whole", "killed"} {
		sameTree(t, shardTraces(t, dir), want)
		eachInputOnce(t, dir)
	}
}

func shardTraces(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := tree(t, dir)
	maps.DeleteFunc(all, func(name, _ string) bool { return strings.HasSuffix(name, "-of-4.jsonl") })
	return all
}

func eachInputOnce(t *testing.T, dir string) {
	t.Helper()
	all, seen := tree(t, dir), map[string]bool{}
	for i := range 4 {
		for line := range strings.Lines(all[fmt.Sprintf("index-%d-of-4.jsonl", i)]) {
			var row struct{ Input string }
			if must(t, json.Unmarshal([]byte(line), &row)); seen[row.Input] {
				t.Errorf("%s: %s has two rows", dir, row.Input)
			}
			seen[row.Input] = true
		}
	}
	if want := 2*logsPerFolder + 1; len(seen) != want {
		t.Errorf("%s: the indexes list %d inputs, want %d", dir, len(seen), want)
	}
}

func startSlurm(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	host, err := os.Hostname()
	must(t, err)
	host, _, _ = strings.Cut(host, ".")
	output(t, "ip", "link", "set", "lo", "up")
	output(t, "ip", "addr", "add", "127.0.0.2/8", "dev", "lo") // with 127.0.0.1 alone, Slurm resolves no address
	must(t, os.WriteFile(dir+"/munge.key", []byte(rand.Text()+rand.Text()), 0o600))
	must(t, os.WriteFile(dir+"/slurm.conf", []byte(strings.NewReplacer("HOST", host, "DIR", dir).Replace(slurmConf)), 0o600))
	t.Setenv("SLURM_CONF", dir+"/slurm.conf")

	daemon(t, "munged", "-F", "-f", "--key-file="+dir+"/munge.key", "--socket="+dir+"/munge.socket", "--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	await(t, "munged", func() bool { return exists(dir + "/munge.socket") })
	daemon(t, "slurmctld", "-D")
	daemon(t, "slurmd", "-D")
	await(t, "an idle node", func() bool {
		state, err := exec.CommandContext(t.Context(), "sinfo", "--noheader", "--format=%t").Output()
		return err == nil && string(state) == "idle\n"
	})
}

// daemon runs a program until the test ends, and shows its log if the test failed.
func daemon(t *testing.T, name string, args ...string) {
	t.Helper()
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Logf("%s: %v\n%s", name, err, &log)
		}
	})
}
