package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracemend/tracemend/batch"
	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/internal/traceformat"
)

type batcher struct {
	batch.Config
	formatFlag, shard, group string
	failOn                   int
	strict                   bool
	defined                  definitions
}

func batchCommand() *cobra.Command {
	var b batcher
	cmd := &cobra.Command{
		Use:   "batch PATH... -o DIR",
		Short: "Write a trace for each log in folders and archives, and triage them",
		Long: `Batch writes one trace for each log or rocprof run, mirroring the input's paths under DIR,
and an index with a row for each input. Run again, it does only what is missing or changed.`,
		Example: `  tracemend batch ci-logs.zip -o traces
  tracemend batch logs/ -o traces --shard 3/8     this task's share of eight
  tracemend batch jobs/ -o traces --group folder  one trace of each job's ranks
  tracemend batch logs/ -o traces --fail-on 2     exit 4 on any alarm, for CI`,
		Args: needs("a folder, an archive or a log"),
		RunE: b.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&b.Dir, "output", "o", "", "the `folder` for the traces and the index")
	flags.StringVar(&b.formatFlag, "format", "", "perfetto (the default) or chrome")
	flags.IntVarP(&b.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many logs to convert at once")
	flags.StringVar(&b.shard, "shard", "0/1", "take share `I/N` of the inputs, with I from 0")
	flags.StringVar(&b.group, "group", "", "make one trace and one verdict of the logs in each `folder`, as for the ranks of a job")
	flags.IntVar(&b.failOn, "fail-on", 0, "exit with status 4 if a log has this `urgency` or more: 1 an outlived error, 2 a hang, 3 a fatal error, 4 a fault")
	complete(cmd, "group", "folder")
	complete(cmd, "fail-on", "1", "2", "3", "4")
	complete(cmd, "format", "perfetto", "chrome")
	b.defined.register(cmd)
	registerShared(cmd, &b.strict, &b.Limits)
	return cmd
}

func (b *batcher) check(cmd *cobra.Command) (err error) {
	i, n, _ := strings.Cut(b.shard, "/")
	var errI, errN error
	b.Shard, errI = strconv.Atoi(i)
	b.Shards, errN = strconv.Atoi(n)
	isShard := errI == nil && errN == nil && 0 <= b.Shard
	switch {
	case b.Dir == "" || b.Dir == "-":
		return errors.New("batch needs a folder for its traces: add -o DIR")
	case !isShard || b.Shard >= b.Shards:
		return fmt.Errorf("--shard %q should be I/N, with I from 0 to N-1", b.shard)
	case b.Jobs < 1:
		return errors.New("--jobs needs a number above 0")
	case b.group != "" && b.group != "folder":
		return fmt.Errorf("unknown --group %q: the only one is folder", b.group)
	case cmd.Flags().Changed("fail-on") && (b.failOn < 1 || b.failOn > 4):
		return errors.New("--fail-on needs an urgency from 1 to 4; 2 takes in every alarm")
	}
	b.Formats, err = b.defined.formats()
	if err != nil {
		return err
	}
	format, err := traceformat.Choose(b.formatFlag, "")
	b.Chrome, b.GroupFolders = format.Chrome, b.group != ""
	return err
}

func (b *batcher) run(cmd *cobra.Command, paths []string) error {
	err := b.check(cmd)
	if err != nil {
		return err
	}
	b.Paths = paths
	meter := newMeter(true)
	size := sync.OnceValue(b.Size) // a quick batch shows no progress, and is spared this walk
	b.Progress = func(p batch.Progress) {
		meter.show(func(elapsed time.Duration) string { return progressLine(p, size(), elapsed) })
	}
	result, err := batch.Run(cmd.Context(), b.Config)
	meter.clear()
	if err != nil {
		return failed(err)
	}
	err = writeTriage(os.Stdout, result, widthOf(os.Stdout))
	if err != nil {
		return failed(err)
	}
	return b.verdict(result)
}

func progressLine(p batch.Progress, total int64, elapsed time.Duration) string {
	total = max(total, p.Bytes)
	rate := float64(max(p.Bytes, 1)) / elapsed.Seconds()
	left := time.Duration(min(float64(total-p.Bytes)/rate, 1e6)) * time.Second
	return fmt.Sprintf("%s, %s of %s, %s/s, %v left",
		display.Count(int64(p.Inputs), "input"), display.Bytes(p.Bytes), display.Bytes(total), display.Bytes(int64(rate)), left)
}

// verdict returns the error that sets the exit status. An urgent log comes first, so that a broken file beside it does not hide it.
func (b *batcher) verdict(result *batch.Result) error {
	var urgent int64
	for _, row := range result.Rows {
		if b.failOn > 0 && row.Finding != nil && row.Finding.Urgency >= b.failOn {
			urgent++
		}
	}
	switch n := result.Count(batch.Failed); {
	case urgent > 0:
		return exitError{fmt.Errorf("--fail-on: %s of urgency %d or more", display.Count(urgent, "input"), b.failOn), exitFlagged}
	case n > 0:
		return failed(fmt.Errorf("%s failed", display.Count(int64(n), "input")))
	case b.strict && slices.ContainsFunc(result.Rows, func(row *batch.Row) bool { return len(row.Damage) > 0 }):
		return exitError{errors.New("--strict: some logs are damaged"), exitDamaged}
	}
	return nil
}
