package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// readFlags are those of every command that reads logs into one trace.
type readFlags struct {
	from, to time.Duration
	exclude  []string
	align    string
	strict   bool
	limits   parse.Limits
	defined  definitions

	signals *supervisor
	selects bool // some of the log may be left out
}

var errNothingKept = errors.New("nothing is left after --from, --to and --exclude; \"tracemend summary\" says how long the log is")

func (f *readFlags) register(cmd *cobra.Command, signals *supervisor) {
	f.signals = signals
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.DurationVar(&f.from, "from", 0, "keep what reaches this far from the log's start, or from its end if negative (90s, -1m)")
	flags.DurationVar(&f.to, "to", 0, "keep what starts by then, counted in the same way")
	flags.StringSliceVar(&f.exclude, "exclude", nil, "drop these `categories`, such as log,output")
	flags.StringVar(&f.align, "align", "", "`start` logs together whose clocks are unrelated")
	complete(cmd, "exclude", "api", "kernel", "copy", "barrier", "marker", "log", "fault", "output", "damage",
		"error", "collective", "operator", "frame", "verdict")
	complete(cmd, "align", "start")
	f.defined.register(cmd)
	registerShared(cmd, &f.strict, &f.limits)
}

func registerShared(cmd *cobra.Command, strict *bool, limits *parse.Limits) {
	flags := cmd.Flags()
	flags.BoolVar(strict, "strict", false, "exit with status 3 if a log is damaged")
	flags.IntVar(&limits.Events, "max-events", 0, "refuse to hold more events in memory (default 25000000)")
	flags.IntVar(&limits.Nesting, "max-nesting", 0, "refuse more layers of archives and compression (default 16)")
	flags.IntVar(&limits.Members, "max-members", 0, "refuse an archive with more members (default 1000000)")
	flags.Int64Var(&limits.Size, "max-size", 0, "refuse a file that expands to more `bytes` (default 1 TiB)")
	flags.Int64Var(&limits.Ratio, "max-ratio", 0, "refuse a file that expands more than this many times, from 256 MiB on (default 500)")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		flags.Visit(func(f *pflag.Flag) {
			if n, _ := strconv.ParseInt(f.Value.String(), 10, 64); strings.HasPrefix(f.Name, "max-") && n < 1 {
				err = fmt.Errorf("--%s needs a number above 0", f.Name)
			}
		})
		return err
	}
}

func (f *readFlags) options(cmd *cobra.Command, logs []string, meter *meter) ([]parse.Option, error) {
	formats, err := f.defined.formats()
	if err != nil {
		return nil, err
	}
	f.signals.watchInputs(logs)
	options := []parse.Option{parse.Formats(formats...), parse.WithLimits(f.limits), parse.Progress(meter.lines), parse.EndPipes(f.signals.endPipes)}
	hasFrom, hasTo := cmd.Flags().Changed("from"), cmd.Flags().Changed("to")
	f.selects = hasFrom || hasTo || len(f.exclude) > 0
	if hasFrom {
		options = append(options, parse.From(f.from))
	}
	if hasTo {
		options = append(options, parse.To(f.to))
	}
	if hasFrom && hasTo && f.to < f.from && (f.from < 0) == (f.to < 0) {
		return nil, errors.New("--to is before --from")
	}
	for _, name := range f.exclude {
		category, err := model.ParseCategory(name)
		if err != nil {
			return nil, fmt.Errorf("--exclude: %w", err)
		}
		options = append(options, parse.Exclude(category))
	}
	switch f.align {
	case "":
	case "start":
		options = append(options, parse.AlignStart())
	default:
		return nil, fmt.Errorf("unknown --align %q: the only one is start", f.align)
	}
	return options, nil
}

// suggestOpen adds what to do with an input that is a finished trace.
func suggestOpen(err error) error {
	if errors.Is(err, parse.ErrIsTrace) {
		return fmt.Errorf("%w; give the log that it came from, or view it with \"tracemend open\"", err)
	}
	return err
}

// verdict returns the error that --strict asks for.
func (f *readFlags) verdict(s *model.Summary) error {
	var n int64
	for _, d := range s.Damage {
		n += d.Count
	}
	if !f.strict || n == 0 {
		return nil
	}
	return exitError{fmt.Errorf("--strict: %s of damage", display.Count(n, "case")), exitDamaged}
}
