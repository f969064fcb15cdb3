package traceformat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tracemend/tracemend/parse"
)

// CheckReplace fails if a file holds anything but a trace, so that writing one
// in its place never destroys a log.
func CheckReplace(ctx context.Context, name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !IsTrace(ctx, name) {
		return fmt.Errorf("%s is not a trace, and is not replaced: remove it, or name another output with -o", name)
	}
	return nil
}

// IsTrace judges a regular file by its start. Another tool's JSON is an input like any log, and no trace of ours.
func IsTrace(ctx context.Context, name string) bool {
	for run := range parse.Runs(ctx, []string{name}) {
		if run.Name != name { // an archive, though it may hold traces
			return false
		}
	}
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // it is only read
	_, err = parse.Read(ctx, io.LimitReader(f, 256<<10), parse.SkipOutput())
	return errors.Is(err, parse.ErrIsTrace)
}
