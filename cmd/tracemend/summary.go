package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

type summarizer struct {
	readFlags
	json, csv bool
	category  string
	top       rowCount
}

// A rowCount is the value of --top, or 0 if that is not given.
type rowCount int

func (r *rowCount) Type() string   { return "rows" }
func (r *rowCount) String() string { return strconv.Itoa(int(*r)) }

func (r *rowCount) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return strconv.ErrRange
	}
	*r = rowCount(n)
	return nil
}

const categoriesWithStatistics = "api, kernel, copy, barrier, marker, collective, operator, frame"

func summaryCommand(signals *supervisor) *cobra.Command {
	var s summarizer
	cmd := &cobra.Command{
		Use:   "summary LOG... [--json | --csv]",
		Short: "Say where it hung, what faulted or failed, and where the time went",
		Example: `  tracemend summary app.log
  tracemend summary logs/ --json                  everything, for scripts
  tracemend summary app.log --csv --category api  statistics with rocprof's columns`,
		Args: needs("a log"),
		RunE: s.run,
	}
	cmd.Flags().BoolVar(&s.json, "json", false, "write all of the summary as JSON")
	cmd.Flags().BoolVar(&s.csv, "csv", false, "write the statistics of one category as CSV")
	cmd.Flags().StringVar(&s.category, "category", "kernel", "for --csv, one of "+categoriesWithStatistics)
	cmd.Flags().Var(&s.top, "top", "show `N` rows in each table (default 3)")
	complete(cmd, "category", strings.Split(categoriesWithStatistics, ", ")...)
	s.register(cmd, signals)
	return cmd
}

func (s *summarizer) run(cmd *cobra.Command, logs []string) error {
	meter := newMeter(false)
	options, err := s.options(cmd, logs, meter)
	if err != nil {
		return err
	}
	category, err := model.ParseCategory(s.category)
	switch {
	case err != nil || !category.HasStatistics():
		return fmt.Errorf("--category %q has no statistics: use one of %s", s.category, categoriesWithStatistics)
	case s.json && s.csv:
		return errors.New("choose one of --json and --csv")
	case cmd.Flags().Changed("category") && !s.csv:
		return errors.New("--category goes with --csv")
	case s.top > 0 && s.csv:
		return errors.New("--top does not go with --csv, which lists every name")
	}
	options = append(options, parse.Longest(int(s.top)))
	summary, err := parse.Summarize(cmd.Context(), logs, options...)
	meter.clear()
	switch {
	case err != nil:
	case s.json:
		err = export.SummaryJSON(os.Stdout, summary)
	case s.csv:
		err = export.SummaryCSV(os.Stdout, summary, category)
	default:
		err = export.SummaryText(os.Stdout, summary, widthOf(os.Stdout), export.Top(int(s.top)))
	}
	if err != nil {
		return failed(suggestOpen(err))
	}
	return s.verdict(summary)
}
