package main

import (
	"bytes"
	"context"
	"fmt"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/parse"
)

// mending prints calls recovered and spans invented, for each damage and kind of log.
func mending(s *settings) error {
	fmt.Print("| Damage |")
	for _, c := range loggen.Jobs {
		fmt.Printf(" %s |", c.Title)
	}
	fmt.Println("\n|---|---|---|---|---|---|")
	for _, damage := range loggen.Damages {
		row, invented := "", []string{}
		for _, c := range loggen.Jobs {
			if !s.only.MatchString(string(damage) + "/" + c.Title) {
				continue
			}
			var total loggen.Score
			for seed := s.seed; seed < s.seed+uint64(s.seeds); seed++ {
				mix := loggen.Interleave(loggen.Config{Format: c.Format, Seed: seed, Calls: max(s.calls, 10_000)}, c.Writers, damage)
				trace, err := parse.Read(context.Background(), bytes.NewReader(mix.Text))
				if err != nil {
					return err
				}
				score := mix.Compare(trace)
				total.Calls, total.Recovered = total.Calls+score.Calls, total.Recovered+score.Recovered
				total.Invented = append(total.Invented, score.Invented...)
				for _, text := range append(score.Invented[:min(len(score.Invented), 2)], score.Missed[:min(len(score.Missed), 2)]...) {
					invented = append(invented, fmt.Sprintf("%s, seed %d: %.230s", c.Title, seed, text))
				}
			}
			// Rounded down, so that 100% means all.
			row += fmt.Sprintf(" %.5g%% / %d |", float64(int(total.Percent()*100))/100, len(total.Invented))
		}
		if row != "" {
			fmt.Printf("| %s |%s\n", damage, row)
		}
		for i := 0; s.verbose && i < len(invented); i++ {
			fmt.Println("   ", invented[i])
		}
	}
	return nil
}
