package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/parse"
)

// speed times the command and the library beside mawk, on a large input and one a tenth its size.
func speed(s *settings) error {
	dir, err := os.MkdirTemp("", "tracemend-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is the system's temporary folder
	command := filepath.Join(dir, "tracemend")
	if _, _, err := run("go", "build", "-o", command, "github.com/tracemend/tracemend/cmd/tracemend"); err != nil {
		return err
	}
	fmt.Println("| Input | MB | mawk, s | Two at once | Command, s | × mawk | × clean | Library, s | Peak MB | Output MB | × a tenth of the input |\n|---|---|---|---|---|---|---|---|---|---|---|")
	for _, j := range jobs() {
		if !s.only.MatchString(j.name) {
			continue
		}
		small, err := s.measure(j, command, s.megabytes/10)
		if err != nil {
			return err
		}
		r, err := s.measure(j, command, s.megabytes)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %.2f | %.2f | %.2f | %.1f | %s | %s | %.0f | %.1f | %.1f |\n", j.name, r.input/1e6, r.mawk, r.twoAtOnce, r.command, r.command/r.mawk,
			cell(r.overClean), cell(r.library), r.peak/1e6, r.output/1e6, r.command/small.command)
		if r.files > 0 {
			fmt.Printf("| creating those files alone | | | | %.2f | | | | | | |\n", r.files)
		}
	}
	if s.only.MatchString("10 kB") {
		r, err := s.measure(jobs()[0], command, -1)
		fmt.Printf("\nA log of 10 kB, start to exit: %.1f ms\n", r.command*1e3)
		return err
	}
	return nil
}

func cell(v float64) string {
	if v == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", v)
}

type result struct{ input, mawk, twoAtOnce, command, overClean, library, peak, output, files float64 }

// measure runs one job, and mawk in turn with it. A negative size means 10 kB.
func (s *settings) measure(j job, command string, megabytes float64) (r result, err error) {
	dir, err := os.MkdirTemp(filepath.Dir(command), "job")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // speed removes it too
	text := j.input(s, max(megabytes, 0.01))
	if megabytes < 0 {
		text = text[:bytes.LastIndexByte(text[:10_000], '\n')+1]
	}
	plain := filepath.Join(dir, "log")
	input, size := plain, len(text)
	if err = os.WriteFile(plain, text, 0o666); err == nil && j.pack != nil {
		input, err = j.pack(dir, text)
	}
	cleanLog := filepath.Join(dir, "clean")
	if j.clean != nil && err == nil {
		err = os.WriteFile(cleanLog, j.clean(s, megabytes), 0o666)
	}
	err = errors.Join(err, settle(dir))
	var mawk, two, whole, overClean, library []float64
	for i := 0; i < s.runs && err == nil; i++ {
		debug.FreeOSMemory() // or the runtime would do it beside the command
		out := filepath.Join(dir, "out"+strconv.Itoa(i))
		yardstick, errMawk := timeMawk(plain, 1)
		both, errBoth := timeMawk(plain, 2)
		errDir := os.Mkdir(out, 0o777)
		took, peak, errCommand := timed(command, strings.NewReplacer("IN", input, "OUT", filepath.Join(out, "t")).Replace(j.args))
		mawk, two, whole, r.peak = append(mawk, yardstick), append(two, both/yardstick), append(whole, took), max(r.peak, peak)
		if r.output, err = sizeOf(out), errors.Join(errMawk, errBoth, errDir, errCommand); strings.HasPrefix(j.args, "batch") && i == 0 {
			r.files = copyTime(out)
		}
		if j.clean != nil && err == nil {
			var clean float64
			clean, _, err = timed(command, "convert "+cleanLog+" -o "+filepath.Join(out, "clean.pftrace"))
			overClean = append(overClean, took/clean)
		}
		if err = errors.Join(err, os.RemoveAll(out)); err == nil && j.args == toPerfetto {
			took, err = inProcess(input)
			library = append(library, took)
		}
	}
	r.input, r.mawk, r.command, r.overClean, r.library = float64(size), median(mawk), median(whole), median(overClean), median(library)
	r.twoAtOnce = median(two)
	return r, err
}

// timeMawk runs some copies of the yardstick at once. Two finish as fast as one when two whole cores are free.
func timeMawk(name string, copies int) (float64, error) {
	var all errgroup.Group
	start := time.Now()
	for range copies {
		all.Go(func() error {
			_, _, err := run("mawk", "{n+=NF}END{print n}", name)
			return err
		})
	}
	err := all.Wait()
	return time.Since(start).Seconds(), err
}

// settle waits until the files in dir are on disk, since writing them there would take a core from what is timed.
func settle(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(f.Sync(), f.Close())
	})
}

func median(v []float64) float64 {
	if slices.Sort(v); len(v) == 0 {
		return 0
	}
	return v[len(v)/2]
}

func run(name string, args ...string) (seconds float64, stderr string, err error) {
	cmd := exec.CommandContext(context.Background(), name, args...)
	var text strings.Builder
	cmd.Stderr = &text
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, "", fmt.Errorf("%s: %w: %s", name, err, &text)
	}
	return time.Since(start).Seconds(), text.String(), nil
}

// timed runs the command under GNU time. Asked directly, the kernel would report our own peak for the child.
func timed(command, args string) (seconds, peak float64, err error) {
	seconds, stderr, err := run("time", append([]string{"-f", "%M", command}, strings.Fields(args)...)...)
	if err != nil {
		return 0, 0, err
	}
	words := strings.Fields(stderr)
	peak, err = strconv.ParseFloat(words[len(words)-1], 64)
	return seconds, peak * 1024, err
}

func inProcess(input string) (float64, error) {
	start := time.Now()
	trace, err := parse.Files(context.Background(), []string{input})
	if err == nil {
		err = export.Perfetto(io.Discard, trace)
	}
	return time.Since(start).Seconds(), err
}

func sizeOf(dir string) (total float64) {
	_ = filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error { // what cannot be read has no size
		if err == nil && !info.IsDir() {
			total += float64(info.Size())
		}
		return err
	})
	return total
}

// copyTime returns how long it takes to create the files of dir again.
func copyTime(dir string) float64 {
	start := time.Now()
	if os.CopyFS(dir+"-copy", os.DirFS(dir)) != nil {
		return 0
	}
	return time.Since(start).Seconds()
}
