package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// realMending prints the table of real lines, for the logs under $TRACEMEND_LOGS or else for the given files.
// A cell is: calls recovered / false names and times / false values / wrong alarms.
func realMending(s *settings) error {
	logs, err := realLogs(s.files)
	if err != nil {
		return err
	}
	ways := slices.DeleteFunc(slices.Clone(loggen.Tearings), func(how loggen.Tearing) bool {
		return s.damage != "" && !slices.Contains(strings.Split(s.damage, ","), how.String())
	})
	fmt.Print("| Log (calls) |")
	for _, how := range ways {
		fmt.Printf(" %s |", how)
	}
	fmt.Println("\n|---|" + strings.Repeat("---|", len(ways)))
	for _, l := range logs {
		if !s.only.MatchString(l.Title) || len(ways) == 0 {
			continue
		}
		text, err := os.ReadFile(l.Path)
		if err != nil {
			return err
		}
		if l.Dialect == nil {
			l.Dialect = loggen.DialectOf(text)
		}
		s.printRealRow(l.Title, loggen.NewOriginal(text, l.Dialect), ways)
	}
	return nil
}

func realLogs(files []string) (logs []loggen.RealLog, err error) {
	for _, path := range files {
		logs = append(logs, loggen.RealLog{Title: filepath.Base(path), Path: path})
	}
	if len(logs) > 0 {
		return logs, nil
	}
	folder := os.Getenv("TRACEMEND_LOGS")
	if folder == "" {
		return nil, errors.New("name some logs, or set TRACEMEND_LOGS to the folder of real logs")
	}
	for _, l := range loggen.RealLogs {
		l.Path = filepath.Join(folder, l.Path)
		logs = append(logs, l)
	}
	return logs, nil
}

func (s *settings) printRealRow(title string, original *loggen.Original, ways []loggen.Tearing) {
	totals, notes := make([]loggen.Tally, len(ways)), ""
	for seed := s.seed; seed < s.seed+uint64(s.seeds); seed++ {
		for i, t := range original.Measure(seed, s.writers, ways, s.readTorn) {
			totals[i].Add(t)
			wrong := slices.Concat(t.WrongAlarms, t.FalseSpans, t.FalseValues)
			for _, text := range wrong[:min(len(wrong), 2)] {
				notes += fmt.Sprintf("    %s, seed %d: %.230s\n", ways[i], seed, text)
			}
		}
	}
	fmt.Printf("| %s (%d) |", title, totals[0].Calls)
	for _, t := range totals {
		roundedDown := float64(int(t.Percent()*10)) / 10 // so that 100% means all
		fmt.Printf(" %.4g%% / %d / %d / %d |", roundedDown, len(t.FalseSpans), len(t.FalseValues), len(t.WrongAlarms))
	}
	fmt.Println()
	if s.verbose {
		fmt.Print(notes)
	}
}

// readTorn reads a log, and leaves a copy in the file that -keep names.
func (s *settings) readTorn(text []byte) *model.Trace {
	trace, err := parse.Read(context.Background(), bytes.NewReader(text))
	if err == nil && s.keep != "" {
		err = os.WriteFile(s.keep, text, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
	return trace
}
