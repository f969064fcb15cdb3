package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/parse"
)

// pipe scores a log that real processes tear: each copies one generated log
// through C's buffered output to a pipe that they all share.
func pipe(s *settings) error {
	config := loggen.Config{Format: loggen.Format(s.format), Seed: s.seed, Calls: max(s.calls, 10_000)}
	mix := loggen.Interleave(config, s.writers, loggen.WholeLines)
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	var writers []*exec.Cmd
	for _, log := range mix.Logs {
		cmd := exec.CommandContext(context.Background(), "sed", "")
		cmd.Stdin, cmd.Stdout = bytes.NewReader(log.Text), w
		if err := cmd.Start(); err != nil {
			return err
		}
		writers = append(writers, cmd)
	}
	closed := w.Close()
	text, err := io.ReadAll(r)
	for _, cmd := range writers {
		err = errors.Join(err, cmd.Wait())
	}
	if err = errors.Join(err, closed); err != nil {
		return err
	}
	trace, err := parse.Read(context.Background(), bytes.NewReader(text))
	if err != nil {
		return err
	}
	damage, score := 0, mix.Compare(trace)
	for range trace.Damage() {
		damage++
	}
	fmt.Printf("%d cases of damage; %d of %d calls recovered, %d invented\n", damage, score.Recovered, score.Calls, len(score.Invented))
	return nil
}
