// Package batch converts every log under some paths to a trace of its own, and keeps an index of what
// became of each. It takes paths, and gives a [Result] with a [Row] for each input. It owns the output
// folder while it runs. A run can be killed at any moment; the next one does only what is missing or changed.
package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tracemend/tracemend/internal/traceformat"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

// A Config says what to convert, and how. Only Paths and Dir are needed.
type Config struct {
	// Paths are logs, folders and archives.
	Paths []string
	// Dir is the folder for the traces and the index. It is made if need be.
	Dir string
	// Chrome asks for Chrome's JSON in place of Perfetto's format.
	Chrome bool
	// GroupFolders makes one trace and one verdict of the logs that lie directly
	// in each folder, also inside an archive, as for the ranks of a job.
	GroupFolders bool
	// Jobs is how many traces are made at once. The default is one for each core.
	Jobs int
	// Limits apply to each input. One that passes a limit fails alone.
	Limits parse.Limits
	// Formats adds formats to the built-in ones. See [parse.Formats].
	Formats []*format.Format
	// Shard and Shards make this run task Shard, from 0, of Shards, which together convert each input once.
	Shard, Shards int
	// Progress, unless it is nil, is called as each input is finished, one call at a time.
	Progress func(Progress)
}

// Progress says how far a run has come.
type Progress struct {
	// Row is that of the input that has just been finished. It is nil if the input is another shard's.
	Row *Row
	// Inputs is how many rows there are so far.
	Inputs int
	// Bytes is how much of what is on disk has been dealt with. It ends at about [Config.Size].
	Bytes int64
}

// A Result is what became of the inputs of a run.
type Result struct {
	Index  string // the file that lists them
	Rows   []*Row // in the order of the walk
	Reused int    // how many of them are as an earlier run left them
}

// Count returns how many rows have a status.
func (r *Result) Count(status Status) (n int) {
	for _, row := range r.Rows {
		if row.Status == status {
			n++
		}
	}
	return n
}

// ErrBusy means that another batch is writing to the same folder. Only the shards of one batch can share it.
var ErrBusy = errors.New("another batch is writing to this folder")

// Run converts the inputs. An input that fails is a row, not an error.
// If ctx ends, the rows so far come with its error, and a later run goes on from there.
func Run(ctx context.Context, c Config) (*Result, error) {
	err := c.check()
	if err != nil {
		return nil, err
	}
	out, err := openFolder(&c)
	if err != nil {
		return nil, err
	}
	defer out.temp.Remove()
	books, err := openLedger(&c, out)
	if err != nil {
		return nil, err
	}
	r := runner{Config: &c, out: out, catalog: books.catalog, ledger: books}
	r.convertAll(ctx)
	return books.close(ctx)
}

// check fills in the defaults, and refuses what cannot be done.
func (c *Config) check() error {
	if c.Jobs <= 0 {
		c.Jobs = runtime.GOMAXPROCS(0)
	}
	c.Shards = max(c.Shards, 1)
	pipe := slices.IndexFunc(c.Paths, isPipe)
	switch {
	case c.Dir == "":
		return errors.New("a batch needs a folder for its traces")
	case c.Shard < 0 || c.Shard >= c.Shards:
		return fmt.Errorf("there is no shard %d of %d: they count from 0", c.Shard, c.Shards)
	case c.GroupFolders && pipe >= 0: // the inputs are walked twice
		return fmt.Errorf("%s is a pipe, which cannot be grouped by folder: save it to a file first", c.Paths[pipe])
	}
	return nil
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func (c *Config) traceFormat() traceformat.Format { return traceformat.Format{Chrome: c.Chrome} }

// Size returns the bytes on disk under the paths, outside the output folder. It walks them to find out.
func (c Config) Size() (total int64) {
	dir := absolute(c.Dir)
	for _, root := range c.Paths {
		_ = filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error { // Run reports what cannot be read
			if err != nil || entry.IsDir() && path != root && absolute(path) == dir {
				return filepath.SkipDir
			}
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() {
				total += info.Size()
			}
			return nil
		})
	}
	return total
}
