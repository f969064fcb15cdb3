package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracemend/tracemend/internal/deletion"
)

// deleted prints how often deleting lines from a real log makes up a hang, or hides one.
func deleted(s *settings) error {
	const trialsPerSeed = 100
	folder := os.Getenv("TRACEMEND_LOGS")
	if folder == "" {
		return errors.New("set TRACEMEND_LOGS to the folder of real logs")
	}
	fmt.Println("| Log | Ends inside a call | Trials | Wrong |\n|---|---|---|---|")
	for _, name := range deletion.Logs {
		if !s.only.MatchString(name) {
			continue
		}
		log, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		score, err := deletion.Measure(context.Background(), log, s.seed, s.seeds*trialsPerSeed)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %t | %d | %.1f%% |\n", name, score.Hangs, score.Trials, score.Percent())
		for i := 0; s.verbose && i < len(score.Wrong); i++ {
			fmt.Println("   ", score.Wrong[i])
		}
	}
	return nil
}
