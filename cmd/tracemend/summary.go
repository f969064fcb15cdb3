package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

type summarizer struct {
	readFlags
	json, csv bool
	category  string
}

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
	cmd.Flags().StringVar(&s.category, "category", "kernel", "for --csv: api, kernel, copy, barrier or marker")
	complete(cmd, "category", "api", "kernel", "copy", "barrier", "marker")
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
	case err != nil || category > model.CategoryMarker:
		return fmt.Errorf("--category %q has no statistics: use api, kernel, copy, barrier or marker", s.category)
	case s.json && s.csv:
		return errors.New("choose one of --json and --csv")
	case cmd.Flags().Changed("category") && !s.csv:
		return errors.New("--category goes with --csv")
	}
	summary, err := parse.Summarize(cmd.Context(), logs, options...)
	meter.clear()
	switch {
	case err != nil:
	case s.json:
		err = export.SummaryJSON(os.Stdout, summary)
	case s.csv:
		err = export.SummaryCSV(os.Stdout, summary, category)
	default:
		err = export.SummaryText(os.Stdout, summary, widthOf(os.Stdout))
	}
	if err != nil {
		return failed(suggestOpen(err))
	}
	return s.verdict(summary)
}
