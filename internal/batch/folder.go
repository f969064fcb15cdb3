package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse"
)

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func resolved(path string) string {
	path = absolute(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// covers reports whether a source lies under one of this run's paths.
func (b *batch) covers(source string) bool {
	source, _, _ = strings.Cut(source, repeatMark)
	return slices.ContainsFunc(b.roots, func(root string) bool { return within(source, root) })
}

// isOutput reports whether a path that the walk has found is this command's own
// work. Anything else in the output folder is an input like any other.
func (b *batch) isOutput(ctx context.Context, path string) bool {
	if isOurs(filepath.Base(path)) {
		return resolved(filepath.Dir(path)) == b.dir
	}
	ending := filepath.Ext(path)
	if ending != ".pftrace" && ending != ".json" || !within(resolved(filepath.Dir(path)), b.dir) {
		return false
	}
	info, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist) || err == nil && info.Mode().IsRegular() && isTrace(ctx, path) // another shard may have just removed it
}

// CheckReplace fails if a file holds anything but a trace, so that writing one
// in its place never destroys a log.
func CheckReplace(ctx context.Context, name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isTrace(ctx, name) {
		return fmt.Errorf("%s is not a trace, and is not replaced: remove it, or name another output with -o", name)
	}
	return nil
}

// isTrace judges a regular file by its start.
func isTrace(ctx context.Context, name string) bool {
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
	_, err = parse.Read(ctx, io.LimitReader(f, 256<<10))
	return errors.Is(err, parse.ErrIsTrace)
}

// retire removes the traces of logs that a whole walk no longer found, and
// returns the earlier rows that stay. A log in a folder or an archive that could
// not be read is not known to be gone.
func (b *batch) retire(result *Result) (kept []*Row) {
	now := map[string]*Row{}
	for _, row := range result.Rows {
		now[row.Source] = row
	}
	for _, old := range b.earlier {
		row := now[old.Source]
		switch {
		case b.sources[old.Source] == 0 && row == nil && (!b.covers(old.Source) || b.isUnread(old.Source)):
			kept = append(kept, old)
		case row != nil && row.Status == Failed:
		case b.isStale(old, row) && os.Remove(filepath.Join(b.Dir, filepath.FromSlash(old.Output))) == nil:
			result.Removed++
		}
	}
	return kept
}

func (b *batch) isUnread(source string) bool {
	for ; source != filepath.Dir(source); source = filepath.Dir(source) {
		if b.unread[source] {
			return true
		}
	}
	return false
}

// isStale reports whether an earlier row's trace is still as it was written, and
// no log has its name any more. row is what became of its input, or nil.
func (b *batch) isStale(old, row *Row) bool {
	owner := b.owners[strings.ToLower(old.Output)]
	taken := owner != "" && (owner != old.Source || row == nil || row.Status != Skipped)
	if taken || !filepath.IsLocal(old.Output) || !strings.HasSuffix(old.Output, b.Format.Ending()) {
		return false
	}
	info, err := os.Lstat(filepath.Join(b.Dir, filepath.FromSlash(old.Output)))
	return err == nil && info.Mode().IsRegular() && info.Size() == old.OutputBytes
}
