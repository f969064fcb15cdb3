package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracemend/tracemend/internal/loggen"
)

func kinetoText(s *settings, megabytes float64) []byte {
	return loggen.NewKineto(s.seed, int(megabytes*1e6)).Text
}

func kinetoJobs() []job {
	return []job{
		{name: "kineto", input: kinetoText, args: toPerfetto},
		{name: "kineto, no frames", input: kinetoText, args: toPerfetto + " --exclude frame"},
		{name: "kineto, split", input: kinetoText, args: toPerfetto + " --split 100000"},
		{name: "kineto, last 100 ms", input: kinetoText, args: toPerfetto + " --from -100ms"},
	}
}

// kineto times the command on a trace of PyTorch's profiler, in turn with Python's json.load on the same file.
func kineto(s *settings) error {
	dir, err := os.MkdirTemp("", "tracemend-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is the system's temporary folder
	command, input, text := filepath.Join(dir, "tracemend"), filepath.Join(dir, "trace.json"), kinetoText(s, s.megabytes)
	_, _, err = run("go", "build", "-o", command, "github.com/tracemend/tracemend/cmd/tracemend")
	err = errors.Join(err, os.WriteFile(input, text, 0o666), settle(dir))
	var ours, pythons []float64
	var peak float64
	for i := 0; i < s.runs && err == nil; i++ {
		took, used, errCommand := timed(command, "convert "+input+" -o "+filepath.Join(dir, "out.pftrace"))
		python, _, errPython := run("python3", "-c", "import json, sys; json.load(open(sys.argv[1]))", input)
		ours, pythons, peak, err = append(ours, took), append(pythons, python), max(peak, used), errors.Join(errCommand, errPython)
	}
	if err != nil {
		return err
	}
	fmt.Printf("%.0f MB in %.2f s, which is %.2f × the %.2f s of json.load, with a peak of %.0f MB\n",
		float64(len(text))/1e6, median(ours), median(ours)/median(pythons), median(pythons), peak/1e6)
	return nil
}
