// Package batch converts every log under some paths to a trace of its own, and
// keeps an index of what became of each. A run can be killed at any moment;
// the next one does only what is missing or changed.
package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tracemend/tracemend/internal/atomicfile"
	"github.com/tracemend/tracemend/internal/compression"
	"github.com/tracemend/tracemend/internal/limitflag"
	"github.com/tracemend/tracemend/internal/traceformat"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

// A Config says what to convert, and how.
type Config struct {
	Paths  []string
	Dir    string
	Format traceformat.Format
	Jobs   int
	Limits parse.Limits
	// Formats adds formats to the built-in ones. See [parse.Formats].
	Formats []*format.Format
	// This is task Shard of Shards, which together convert each input once.
	Shard, Shards int
	// Done is called for each input of the walk, one call at a time, with the
	// bytes on disk it stands for. row is nil if it is another shard's.
	Done func(row *Row, bytes int64)
}

// A Result is the index as a run left it.
type Result struct {
	Index  string
	Rows   []*Row // of this run's inputs
	Reused int    // rows that an earlier run had made
}

const (
	tempPrefix = ".tracemend-tmp"
	// memoryBudget is how many bytes of input are converted at once. A larger input runs alone.
	memoryBudget = 1 << 30
)

type batch struct {
	Config
	index, temp string
	roots       []string // Paths, absolute
	dir         string   // Dir, absolute and without links
	names       names
	owners      map[string]string // the source that the walk gave each name, in lower case
	known       map[string][]*Row // by source
	earlier     []*Row            // this shard's own
	sources     map[string]int    // how often the walk met each

	mu      sync.Mutex
	journal *os.File
	folders map[string]bool // those made so far
	rows    []*Row          // in the order of the walk; nil until done
	reused  int
	err     error // from the journal
}

// Run converts the inputs. An input that fails is a row, not an error.
func Run(ctx context.Context, c Config) (*Result, error) {
	b := &batch{Config: c, sources: map[string]int{}, owners: map[string]string{}, folders: map[string]bool{}}
	tag := ""
	if c.Shards > 1 {
		tag = fmt.Sprintf("-%d-of-%d", c.Shard, c.Shards)
	}
	b.index, b.temp = filepath.Join(c.Dir, "index"+tag+".jsonl"), filepath.Join(c.Dir, tempPrefix+tag)
	if err := cmp.Or(os.MkdirAll(c.Dir, 0o777), os.RemoveAll(b.temp), os.Mkdir(b.temp, 0o777)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.temp) //nolint:errcheck // the next run removes what is left
	b.dir = resolved(c.Dir)
	for _, path := range c.Paths {
		b.roots = append(b.roots, absolute(path))
	}
	if err := b.openIndex(); err != nil {
		return nil, err
	}
	b.walk(ctx)
	result := &Result{Index: b.index, Rows: slices.DeleteFunc(b.rows, func(row *Row) bool { return row == nil }), Reused: b.reused}
	if err := errors.Join(b.err, b.journal.Close()); err != nil || ctx.Err() != nil {
		return result, errors.Join(ctx.Err(), err) // the journal stands as the index
	}
	return result, b.writeIndex(append(b.retained(result), result.Rows...))
}

func (b *batch) walk(ctx context.Context) {
	jobs, memory := make(chan func(), b.Jobs), semaphore.NewWeighted(memoryBudget)
	var workers sync.WaitGroup
	for range b.Jobs {
		workers.Go(func() {
			for job := range jobs {
				job()
			}
		})
	}
	for run, err := range parse.Runs(ctx, b.Paths, parse.Formats(b.Formats...), parse.WithLimits(b.Limits), parse.Skip(func(path string) bool { return b.isOutput(ctx, path) })) {
		row, at := b.begin(run, err)
		if row == nil {
			continue
		}
		weight := weightOf(run)
		if memory.Acquire(ctx, weight) != nil {
			break
		}
		finished := make(chan struct{})
		jobs <- func() {
			defer close(finished)
			defer memory.Release(weight)
			if b.convert(ctx, run, row); ctx.Err() == nil {
				b.finish(row, at, run.Size, true)
			}
		}
		if run.Streamed {
			<-finished
		}
	}
	close(jobs)
	workers.Wait()
}

// weightOf guesses how many bytes of text a run is, erring high for compressed files.
func weightOf(run *parse.Run) int64 {
	weight := run.Size
	if compression.IsEnding(filepath.Ext(run.Name)) || run.Streamed {
		weight *= 20
	}
	return min(weight, memoryBudget)
}

// repeatMark sets apart the members that an archive holds under one name.
const repeatMark = "\x00"

// begin names a run. It returns its row if it has to be converted now.
func (b *batch) begin(run *parse.Run, err error) (row *Row, at int) {
	row = &Row{Version: Version, Input: run.Name, Source: strings.ToValidUTF8(absolute(run.Name), "\ufffd"), Stamp: b.stampWithFormats(run.Stamp)}
	if b.sources[row.Source]++; b.sources[row.Source] > 1 {
		row.Source += fmt.Sprint(repeatMark, b.sources[row.Source])
	}
	if err == nil {
		row.Output = b.outputOf(row.Source, run.Path)
		b.owners[strings.ToLower(row.Output)] = row.Source
	}
	hash := sha256.Sum256([]byte(run.Path))
	b.mu.Lock()
	if b.Shards > 1 && binary.BigEndian.Uint64(hash[:])%uint64(b.Shards) != uint64(b.Shard) {
		b.Done(nil, run.Size)
		b.mu.Unlock()
		return nil, 0
	}
	at, b.rows = len(b.rows), append(b.rows, nil)
	b.mu.Unlock()
	if err != nil {
		row.fail(err)
		b.finish(row, at, run.Size, true)
		return nil, 0
	}
	if i := slices.IndexFunc(b.known[row.Source], func(old *Row) bool { return b.holds(old, row) }); i >= 0 {
		b.finish(b.known[row.Source][i], at, run.Size, false)
		return nil, 0
	}
	return row, at
}

// outputOf names a trace. A rocprof run whose files are named one by one lies
// under none of the paths, so its earlier name has been reserved, and is given back.
func (b *batch) outputOf(source, runPath string) string {
	for _, old := range b.known[source] {
		if strings.HasSuffix(old.Output, b.Format.Ending()) && filepath.IsLocal(old.Output) && !b.covers(source) {
			return old.Output
		}
	}
	return b.names.take(runPath, b.Format.Ending())
}

// holds reports whether an earlier row is still true of an input.
func (b *batch) holds(old, row *Row) bool {
	if old.Stamp != row.Stamp || row.Stamp == "" || old.Status != Converted {
		return old.Stamp == row.Stamp && row.Stamp != "" && old.Status == Skipped
	}
	info, err := os.Stat(filepath.Join(b.Dir, filepath.FromSlash(row.Output)))
	return old.Output == row.Output && err == nil && info.Size() == old.OutputBytes
}

func (r *Row) fail(err error) {
	r.Status, r.Output, r.Error = Failed, "", strings.TrimPrefix(limitflag.Message(err), r.Input+": ")
	if errors.Is(err, parse.ErrNoRecords) {
		r.Status = Skipped
		r.Error, _, _ = strings.Cut(r.Error, ": tracemend reads")
	}
}

func (b *batch) convert(ctx context.Context, run *parse.Run, row *Row) {
	name := filepath.Join(b.Dir, filepath.FromSlash(row.Output))
	trace, err := run.Parse(ctx)
	if err == nil {
		err = traceformat.CheckReplace(ctx, name)
	}
	if err == nil {
		err = b.makeFolder(filepath.Dir(name))
	}
	if err == nil {
		row.OutputBytes, err = atomicfile.Write(ctx, name, b.temp, func(w io.Writer) error { return b.Format.Write(ctx, w, trace) })
	}
	if err != nil {
		row.fail(err)
		return
	}
	row.Status = Converted
	row.fill(model.Summarize(trace))
}

func (b *batch) makeFolder(dir string) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.folders[dir] {
		err = os.MkdirAll(dir, 0o777)
		b.folders[dir] = err == nil
	}
	return err
}

func (b *batch) finish(row *Row, at int, size int64, fresh bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rows[at] = row; !fresh {
		b.reused++
	} else if b.err == nil {
		b.err = writeRow(b.journal, row)
	}
	b.Done(row, size)
}

// Size returns the bytes on disk under the paths, outside the output folder.
func (c Config) Size() (total int64) {
	dir := absolute(c.Dir)
	for _, root := range c.Paths {
		_ = filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error { // Run reports what cannot be read
			if err != nil || entry.IsDir() && path != root && absolute(path) == dir {
				return filepath.SkipDir
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				total += info.Size()
			}
			return nil
		})
	}
	return total
}
