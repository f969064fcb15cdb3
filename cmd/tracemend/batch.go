package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracemend/tracemend/internal/batch"
	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/internal/traceformat"
)

type batcher struct {
	batch.Config
	formatFlag, shard string
	strict            bool
	defined           definitions
}

func batchCommand() *cobra.Command {
	var b batcher
	cmd := &cobra.Command{
		Use:   "batch PATH... -o DIR",
		Short: "Write a trace for each log in folders and archives, and triage them",
		Long: `Batch writes one trace for each log or rocprof run, mirroring the input's paths under DIR,
and an index with a row for each input. Run again, it does only what is missing or changed.`,
		Example: `  tracemend batch ci-logs.zip -o traces
  tracemend batch logs/ -o traces --shard 3/8     this task's share of eight`,
		Args: needs("a folder, an archive or a log"),
		RunE: b.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&b.Dir, "output", "o", "", "the `folder` for the traces and the index")
	flags.StringVar(&b.formatFlag, "format", "", "perfetto (the default) or chrome")
	flags.IntVarP(&b.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many logs to convert at once")
	flags.StringVar(&b.shard, "shard", "0/1", "take share `I/N` of the inputs, with I from 0")
	complete(cmd, "format", "perfetto", "chrome")
	b.defined.register(cmd)
	registerShared(cmd, &b.strict, &b.Limits)
	return cmd
}

func (b *batcher) check() (err error) {
	i, n, _ := strings.Cut(b.shard, "/")
	var errI, errN error
	b.Shard, errI = strconv.Atoi(i)
	b.Shards, errN = strconv.Atoi(n)
	switch {
	case b.Dir == "" || b.Dir == "-":
		return errors.New("batch needs a folder for its traces: add -o DIR")
	case errI != nil || errN != nil || b.Shard < 0 || b.Shard >= b.Shards:
		return fmt.Errorf("--shard %q should be I/N, with I from 0 to N-1", b.shard)
	case b.Jobs < 1:
		return errors.New("--jobs needs a number above 0")
	}
	b.Formats, err = b.defined.formats()
	if err != nil {
		return err
	}
	b.Format, err = traceformat.Choose(b.formatFlag, "")
	return err
}

func (b *batcher) run(cmd *cobra.Command, paths []string) error {
	if err := b.check(); err != nil {
		return err
	}
	b.Paths = paths
	meter := newMeter(true)
	var inputs, done, total int64
	b.Done = func(row *batch.Row, bytes int64) {
		if done += bytes; row != nil {
			inputs++
		}
		meter.show(func(elapsed time.Duration) string {
			if total == 0 {
				total = max(b.Size(), 1)
			}
			rate := float64(max(done, 1)) / elapsed.Seconds()
			left := time.Duration(min(float64(max(total-done, 0))/rate, 1e6)) * time.Second
			return fmt.Sprintf("%s, %s of %s, %s/s, %v left", display.Count(inputs, "input"), display.Bytes(done), display.Bytes(max(total, done)), display.Bytes(int64(rate)), left)
		})
	}
	result, err := batch.Run(cmd.Context(), b.Config)
	if meter.clear(); err != nil {
		return failed(err)
	}
	if err := result.WriteTable(os.Stdout, widthOf(os.Stdout)); err != nil {
		return failed(err)
	}
	switch n := result.Count(batch.Failed); {
	case n > 0:
		return failed(fmt.Errorf("%s failed", display.Count(int64(n), "input")))
	case b.strict && slices.ContainsFunc(result.Rows, func(row *batch.Row) bool { return len(row.Damage) > 0 }):
		return exitError{errors.New("--strict: some logs are damaged"), exitDamaged}
	}
	return nil
}
