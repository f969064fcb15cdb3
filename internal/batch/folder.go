package batch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/traceformat"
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
	return errors.Is(err, os.ErrNotExist) || err == nil && info.Mode().IsRegular() && traceformat.IsTrace(ctx, path) // it may be being replaced
}

// retained returns the earlier rows whose inputs this run did not meet. A trace
// outlives its log, since it may be all that is left of it, and so does its row.
func (b *batch) retained(result *Result) (kept []*Row) {
	met := map[string]bool{}
	for _, row := range result.Rows {
		met[row.Source] = true
	}
	for _, old := range b.earlier {
		if b.sources[old.Source] == 0 && !met[old.Source] && (!b.covers(old.Source) || b.hasTrace(old)) {
			kept = append(kept, old)
		}
	}
	return kept
}

// hasTrace reports whether an earlier row's trace is still there, and no other log has taken its name.
func (b *batch) hasTrace(old *Row) bool {
	if b.owners[strings.ToLower(old.Output)] != "" || !filepath.IsLocal(old.Output) {
		return false
	}
	_, err := os.Lstat(filepath.Join(b.Dir, filepath.FromSlash(old.Output)))
	return err == nil
}
