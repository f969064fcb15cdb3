package batch

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tracemend/tracemend/parse"
)

// memoryBudget is how many bytes of input are converted at once. A larger input runs alone.
const memoryBudget = 1 << 30

// A runner walks the inputs, and hands the tasks that have to be done to its workers.
type runner struct {
	*Config
	out     *folder
	catalog *catalog
	ledger  *ledger

	queue  chan *task
	memory *semaphore.Weighted
}

func (r *runner) convertAll(ctx context.Context) {
	r.queue, r.memory = make(chan *task, r.Jobs), semaphore.NewWeighted(memoryBudget)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(r.queue)
	for range r.Jobs {
		workers.Go(func() {
			for t := range r.queue {
				r.convert(ctx, t)
				r.memory.Release(t.weight)
			}
		})
	}
	if r.GroupFolders {
		r.walkFolders(ctx)
	} else {
		r.walkRuns(ctx)
	}
}

// runs lists the runs that can be read, and passes the others to unread.
func (r *runner) runs(ctx context.Context, unread func(*parse.Run, error)) iter.Seq[*parse.Run] {
	isOutput := func(path string) bool { return r.out.isOutput(ctx, path) }
	return func(yield func(*parse.Run) bool) {
		for run, err := range parse.Runs(ctx, r.Paths, parse.Formats(r.Formats...), parse.WithLimits(r.Limits), parse.Skip(isOutput)) {
			if err != nil {
				unread(run, err)
			} else if !yield(run) {
				return
			}
		}
	}
}

// walkRuns makes a task of each run.
func (r *runner) walkRuns(ctx context.Context) {
	for run := range r.runs(ctx, r.enterUnread) {
		t := &task{row: r.meet(run), path: run.Path}
		t.expect(run, t.row)
		if r.isToDo(t) {
			r.give(ctx, t, run, t.row)
			r.submit(ctx, t)
		}
	}
}

func (r *runner) meet(run *parse.Run) *Row {
	return r.catalog.meet(run.Name, absolute(run.Name), r.stampWithFormats(run.Stamp))
}

// enterUnread makes the row of what the walk could not read.
func (r *runner) enterUnread(run *parse.Run, err error) {
	row := r.meet(run)
	if !r.isOwn(run.Path) {
		r.ledger.passBy(run.Size)
		return
	}
	row.fail(err)
	r.ledger.enter(r.ledger.reserve(), run.Size, entry{Row: row})
}

// isOwn reports whether a path falls to this shard.
func (r *runner) isOwn(path string) bool {
	hash := sha256.Sum256([]byte(path))
	return binary.BigEndian.Uint64(hash[:])%uint64(r.Shards) == uint64(r.Shard)
}

// isToDo names a task's trace, and settles the task at once if it is another shard's or an earlier run has done it.
func (r *runner) isToDo(t *task) bool {
	r.catalog.name(t.row, t.path)
	if !r.isOwn(t.path) {
		r.ledger.passBy(t.size)
		return false
	}
	t.place = r.ledger.reserve()
	done, isDone := t.recall(r.catalog)
	if isDone {
		r.ledger.enter(t.place, t.size, done...)
	}
	return !isDone
}

// give hands a task one of its runs. A streamed run is read now, once there is room for it.
// The room is not kept, since the walk may have to pass other tasks before this one has all its runs.
func (r *runner) give(ctx context.Context, t *task, run *parse.Run, row *Row) {
	if run.Streamed {
		err := r.memory.Acquire(ctx, t.weight)
		if err != nil {
			return
		}
		r.memory.Release(t.weight)
	}
	t.reader.add(ctx, run, row)
}

// submit queues a task that has all its runs.
func (r *runner) submit(ctx context.Context, t *task) {
	err := r.memory.Acquire(ctx, t.weight)
	if err != nil {
		t.reader.abandon()
		return
	}
	r.queue <- t
}

func (r *runner) convert(ctx context.Context, t *task) {
	trace, err := t.reader.finish(ctx)
	if err == nil {
		t.row.OutputBytes, err = r.out.write(ctx, t.row.Output, trace)
	}
	if err == nil {
		t.row.describe(trace)
	}
	entries := t.entries(err)
	t.reader = reader{} // the members of archives are in memory
	if ctx.Err() == nil {
		r.ledger.enter(t.place, t.size, entries...)
	}
}
