package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/compression"
	"github.com/tracemend/tracemend/internal/traceformat"
)

// isLogEnding reports whether ext is taken off an input's name. Others may tell logs apart, as in "amd.log_1234".
func isLogEnding(ext string) bool {
	ext = strings.ToLower(ext)
	return compression.IsEnding(ext) || slices.Contains([]string{".log", ".txt", ".csv", ".db", ".rpd", ".out", ".err", ".tar", ".tgz", ".zip"}, ext)
}

// outputName returns where the trace goes, and fails early if it cannot.
func outputName(flag string, logs []string, ending string) (string, error) {
	if flag == "-" {
		return flag, nil
	}
	name := flag
	if info, err := os.Stat(flag); flag == "" || err == nil && info.IsDir() {
		base := "stdin"
		if abs, err := filepath.Abs(logs[0]); err == nil && logs[0] != "-" {
			base = filepath.Base(abs)
		}
		// Between two JSON files, the ending stays, or the output would be named as its input.
		isDropped := func(ext string) bool { return isLogEnding(ext) || ext == ".json" && ending != ext }
		for ext := filepath.Ext(base); ext != base && isDropped(ext); ext = filepath.Ext(base) {
			base = strings.TrimSuffix(base, ext)
		}
		name = filepath.Join(flag, base+ending)
	}
	if info, err := os.Lstat(name); err == nil && info.Mode()&os.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			name = target
		}
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return "", fmt.Errorf("write %s: %w", name, errors.Unwrap(err))
	}
	return name, nil
}

// meantAsOutput reports whether an input is named like a trace and does not exist.
func meantAsOutput(name string) bool {
	ext := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return (ext == ".pftrace" || ext == ".json") && !exists(name)
}

// namesTerminal reports whether the output is a terminal, as "-" or by a name such as /dev/stdout.
func namesTerminal(output string) bool {
	if output == "-" {
		return isTerminal(os.Stdout)
	}
	if info, err := os.Stat(output); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	f, err := os.OpenFile(output, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // nothing was written
	return isTerminal(f)
}

// checkOutput fails if writing the output would destroy an input, or anything else but a trace.
func checkOutput(ctx context.Context, output string, inputs []string) error {
	if output == "-" {
		return nil
	}
	return cmp.Or(refuseInput(output, inputs), traceformat.CheckReplace(ctx, output))
}

// refuseInput fails if the output is one of the inputs, or an archive that holds one.
func refuseInput(output string, inputs []string) error {
	out, err := os.Stat(output)
	if err != nil || !out.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to replace
	}
	for _, name := range inputs {
		in, err := os.Stat(name)
		for path := name; err != nil && path != filepath.Dir(path); in, err = os.Stat(path) {
			path = filepath.Dir(path)
		}
		if name == "-" {
			in, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(in, out) {
			return fmt.Errorf("%s is an input, and is not replaced: name another output with -o", output)
		}
	}
	return nil
}

// numbered returns the name of part n: run.003.pftrace.
func numbered(name string, n int) string {
	stem := strings.TrimSuffix(name, ".gz")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	return fmt.Sprintf("%s.%03d%s", stem, n, name[len(stem):])
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
