package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tracemend/tracemend/internal/atomicfile"
	"github.com/tracemend/tracemend/internal/scratch"
	"github.com/tracemend/tracemend/internal/traceformat"
	"github.com/tracemend/tracemend/model"
)

const tempPrefix = ".tracemend-tmp"

// A folder is the output folder, as one run has claimed it.
type folder struct {
	dir      string
	resolved string // dir, absolute and without links
	index    string
	temp     *scratch.Space
	tempDir  string
	format   traceformat.Format
	made     sync.Map // the folders made so far
}

// openFolder claims the output folder. Each run first shows itself and then looks for others,
// so that of two that start together, at least one sees the other.
func openFolder(c *Config) (*folder, error) {
	tag := ""
	if c.Shards > 1 {
		tag = fmt.Sprintf("-%d-of-%d", c.Shard, c.Shards)
	}
	err := os.MkdirAll(c.Dir, 0o777)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: c.Dir, resolved: resolved(c.Dir), index: filepath.Join(c.Dir, "index"+tag+".jsonl"), format: c.traceFormat()}
	f.tempDir = filepath.Join(c.Dir, tempPrefix+tag)
	f.temp, err = scratch.Folder(f.tempDir)
	if errors.Is(err, scratch.ErrInUse) || err == nil && f.hasRival(c.Shards) {
		f.temp.Remove()
		return nil, fmt.Errorf("%s: %w; wait for it to end, or choose another folder", c.Dir, ErrBusy)
	}
	return f, err
}

// hasRival reports whether a run is at work in the folder that is not another of so many shards.
func (f *folder) hasRival(shards int) bool {
	entries, _ := os.ReadDir(f.dir) // reading the index reports this error
	for _, entry := range entries {
		name := filepath.Join(f.dir, entry.Name())
		isFriend := name == f.tempDir || strings.HasSuffix(name, fmt.Sprint("-of-", shards))
		if tempName.MatchString(entry.Name()) && !isFriend && scratch.InUse(name) {
			return true
		}
	}
	return false
}

func (f *folder) pathOf(output string) string {
	return filepath.Join(f.dir, filepath.FromSlash(output))
}

// write writes a trace whole or not at all, and returns its size.
func (f *folder) write(ctx context.Context, output string, trace *model.Trace) (int64, error) {
	name := f.pathOf(output)
	err := traceformat.CheckReplace(ctx, name)
	if err != nil {
		return 0, err
	}
	err = f.makeFolder(filepath.Dir(name))
	if err != nil {
		return 0, err
	}
	return atomicfile.Write(ctx, name, f.temp.Prefix(), func(w io.Writer) error { return f.format.Write(ctx, w, trace) })
}

func (f *folder) makeFolder(dir string) error {
	if _, made := f.made.Load(dir); made {
		return nil
	}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		f.made.Store(dir, true)
	}
	return err
}

// isOutput reports whether a path that the walk has found is a batch's own
// work. Anything else in the output folder is an input like any other.
func (f *folder) isOutput(ctx context.Context, path string) bool {
	if isOurs(filepath.Base(path)) {
		return resolved(filepath.Dir(path)) == f.resolved
	}
	ending := filepath.Ext(path)
	isNamedAsTrace := ending == ".pftrace" || ending == ".json"
	if !isNamedAsTrace || !within(resolved(filepath.Dir(path)), f.resolved) {
		return false
	}
	info, err := os.Stat(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) // it may be being replaced
	}
	return info.Mode().IsRegular() && traceformat.IsTrace(ctx, path)
}

func absolute(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return abs
}

func resolved(path string) string {
	path = absolute(path)
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return target
}

func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
