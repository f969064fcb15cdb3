package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

type differ struct {
	readFlags
	json     bool
	top      rowCount
	failOver percentage
}

func diffCommand(signals *supervisor) *cobra.Command {
	var d differ
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [--json] [--fail-over PERCENT]",
		Short: "Say which kernels, copies, calls and ranges changed between two runs",
		Example: `  tracemend diff old.log new.log
  tracemend diff monday/ tuesday/ --top 20        a folder or an archive is one run
  tracemend diff old.csv new.csv --fail-over 5    for CI: exit 4 if it got more than 5% slower`,
		Args: needsTwoRuns,
		RunE: d.run,
	}
	cmd.Flags().BoolVar(&d.json, "json", false, "write the comparison as JSON")
	cmd.Flags().Var(&d.top, "top", "show `N` rows in each table (default 10)")
	cmd.Flags().Var(&d.failOver, "fail-over", "exit with status 4 if measured time grew by more than this many `percent`")
	d.register(cmd, signals)
	return cmd
}

func needsTwoRuns(_ *cobra.Command, args []string) error {
	switch {
	case len(args) < 2:
		return errors.New(`diff needs two logs, as in "tracemend diff old.log new.log"`)
	case len(args) > 2:
		return fmt.Errorf("diff takes two logs, not %d: give a run of several files as its folder or archive", len(args))
	case args[0] == "-" && args[1] == "-":
		return errors.New("only one of the two logs can be standard input")
	}
	return nil
}

func (d *differ) run(cmd *cobra.Command, logs []string) error {
	meter := newMeter(false)
	options, err := d.options(cmd, logs, meter)
	if err != nil {
		return err
	}
	var summaries [2]*model.Summary
	for i := range summaries {
		summaries[i], err = parse.Summarize(cmd.Context(), logs[i:i+1], options...)
		meter.clear()
		if err != nil {
			return failed(suggestOpen(err))
		}
		sayLosses(logs[i], summaries[i])
	}
	diff := model.Compare(summaries[0], summaries[1])
	err = d.write(diff)
	if err != nil {
		return failed(err)
	}
	return cmp.Or(d.judge(diff), d.verdict(summaries[0]), d.verdict(summaries[1]))
}

// sayLosses warns of damage that lost events, since those show as a change.
func sayLosses(log string, s *model.Summary) {
	for _, d := range s.Damage {
		if d.Kind != model.DamageTorn && d.Kind != model.DamageRepeated {
			say(fmt.Sprintf("%s is damaged, which may show as a change: %d x %s, first at %s", log, d.Count, d.Kind, d.Where()))
			return
		}
	}
}

func (d *differ) write(diff *model.Diff) error {
	if !d.json {
		return export.DiffText(os.Stdout, diff, widthOf(os.Stdout), export.Top(int(d.top)))
	}
	if d.top > 0 {
		diff.Changes = diff.Changes[:min(len(diff.Changes), int(d.top))]
	}
	return export.DiffJSON(os.Stdout, diff)
}

// judge returns the error that --fail-over asks for. A check that cannot be made does not pass.
func (d *differ) judge(diff *model.Diff) error {
	switch total := diff.Total; {
	case !d.failOver.given:
		return nil
	case diff.Incomparable != "":
		return failed(errors.New("--fail-over: the runs cannot be judged, since " + diff.Incomparable))
	case total == nil:
		return failed(errors.New("--fail-over: the two have no measured device or call time in common, so there is nothing to judge"))
	case total.Percent > d.failOver.value:
		return exitError{fmt.Errorf("--fail-over: measured %s time grew by %.4g%%, which is more than %g%%", total.Of, total.Percent, d.failOver.value), exitFlagged}
	}
	return nil
}

// A percentage is the value of --fail-over.
type percentage struct {
	value float64
	given bool
}

func (p *percentage) Type() string   { return "percent" }
func (p *percentage) String() string { return "" }

func (p *percentage) Set(text string) (err error) {
	p.value, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	p.given = err == nil && p.value >= 0 && !math.IsInf(p.value, 0)
	if !p.given {
		return strconv.ErrRange
	}
	return nil
}
