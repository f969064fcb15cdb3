package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/tracemend/tracemend/internal/atomicfile"
	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/internal/scratch"
	"github.com/tracemend/tracemend/internal/traceformat"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

type converter struct {
	readFlags
	output     string
	formatFlag string
	split      int

	format  traceformat.Format
	files   []*atomicfile.File
	temp    *scratch.Space // nil until a file is written
	largest int
	parts   model.Summarizer // of a split
	whole   *model.Summary   // of any other trace, whose writer needs it too
}

func convertCommand(signals *supervisor) *cobra.Command {
	c := converter{parts: model.Summarizer{Brief: true}}
	cmd := &cobra.Command{
		Use:   "convert LOG... [-o OUT]",
		Short: "Write one trace from logs, folders or archives",
		Example: `  tracemend convert app.log                       writes app.pftrace
  tracemend convert rank*.log.gz -o run.json      several ranks, as Chrome JSON
  tracemend convert --from -30s hang.log          only the last 30 seconds
  ./app 2>&1 | tracemend convert - -o app.pftrace`,
		Args: needs("a log"),
		RunE: c.run,
	}
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "the trace: .pftrace, .json or .json.gz, or - for standard output")
	cmd.Flags().StringVar(&c.formatFlag, "format", "", "perfetto or chrome, whatever OUT's ending")
	cmd.Flags().IntVar(&c.split, "split", 0, "write numbered traces of about `N` events each")
	complete(cmd, "format", "perfetto", "chrome")
	c.register(cmd, signals)
	return cmd
}

func (c *converter) run(cmd *cobra.Command, logs []string) (err error) {
	meter := newMeter(false)
	options, err := c.options(cmd, logs, meter)
	if err != nil {
		return err
	}
	if c.format, err = traceformat.Choose(c.formatFlag, c.output); err != nil {
		return err
	}
	switch {
	case c.split < 0 || c.split == 0 && cmd.Flags().Changed("split"):
		return errors.New("--split needs a number of events above 0")
	case c.output == "-" && c.split > 0:
		return errors.New("--split writes several files, so it cannot go to standard output")
	case (!c.format.Chrome || c.format.Gzip) && namesTerminal(c.output):
		return errors.New("the trace is binary and is not written to a terminal: redirect it, or name a file with -o")
	case c.output == "" && len(logs) > 1 && meantAsOutput(logs[len(logs)-1]):
		return fmt.Errorf("%[1]s does not exist: to write the trace there, use -o %[1]s", logs[len(logs)-1])
	}
	if c.output, err = outputName(c.output, logs, c.format.Ending()); err == nil && c.split == 0 {
		err = checkOutput(cmd.Context(), c.output, logs) // before a long read
	}
	if err != nil {
		return failed(err)
	}
	defer c.cleanUp()
	err = c.convert(cmd.Context(), logs, options)
	if err == nil && c.selects && c.largest == 0 {
		err = errNothingKept
	}
	if meter.clear(); err != nil {
		return failed(suggestOpen(err))
	}
	summary, written := c.summary(), int64(0)
	for _, f := range c.files {
		if written += f.Size; err == nil {
			err = f.Commit()
		}
	}
	if err != nil {
		return failed(err)
	}
	account(summary, c.largest, c.selects)
	if n := len(c.files); n > 0 {
		names := c.files[0].Name
		if n > 1 {
			names += " to " + c.files[n-1].Name
		}
		say(fmt.Sprintf("wrote %s: %s, %s", names, display.Count(summary.Events, "event"), display.Bytes(written)))
	}
	if stale := numbered(c.output, len(c.files)+1); c.split > 0 && exists(stale) {
		say(stale + " and any after it are left from an earlier run")
	}
	return c.verdict(summary)
}

// cleanUp removes what was written and has not been given its name.
func (c *converter) cleanUp() {
	for _, f := range c.files {
		f.Discard()
	}
	c.temp.Remove()
}

func (c *converter) convert(ctx context.Context, logs []string, options []parse.Option) error {
	if c.split == 0 {
		trace, err := parse.Files(ctx, logs, options...)
		if err != nil {
			return err
		}
		freeParser(trace)
		return c.write(ctx, c.output, logs, trace)
	}
	for part, err := range parse.Parts(ctx, logs, c.split, append(options, parse.FullParts())...) {
		if err == nil {
			err = c.write(ctx, numbered(c.output, len(c.files)+1), logs, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) write(ctx context.Context, name string, logs []string, trace *model.Trace) error {
	if c.selects && trace.Len() == 0 {
		c.summarize(trace)
		return nil
	}
	c.largest = max(c.largest, trace.Len())
	for _, in := range trace.Inputs() {
		logs = append(logs[:len(logs):len(logs)], in.Name)
	}
	var work errgroup.Group
	work.Go(func() error {
		if name == "-" {
			return c.format.Write(ctx, os.Stdout, trace)
		}
		if err := checkOutput(ctx, name, logs); err != nil {
			return err
		}
		if c.temp == nil {
			c.temp = scratch.Beside(ctx, name)
		}
		f, err := atomicfile.Prepare(ctx, name, c.temp.Prefix(), func(w io.Writer) error { return c.format.Write(ctx, w, trace) })
		if err == nil {
			c.files = append(c.files, f)
		}
		return err
	})
	c.summarize(trace)
	return work.Wait()
}

func (c *converter) summarize(trace *model.Trace) {
	if c.split == 0 {
		c.whole = model.Brief(trace)
	} else {
		c.parts.Add(trace)
	}
}

func (c *converter) summary() *model.Summary {
	if c.whole != nil {
		return c.whole
	}
	return c.parts.Summary()
}
