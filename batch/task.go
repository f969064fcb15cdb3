package batch

import (
	"errors"
	"path/filepath"

	"github.com/tracemend/tracemend/internal/compression"
	"github.com/tracemend/tracemend/parse"
)

// A task is one trace to make, of one run or of those in a folder.
type task struct {
	row    *Row
	path   string // which the trace's name mirrors
	place  int    // in the ledger
	size   int64  // on disk
	weight int64  // in memory
	// members has a row for each run, which goes in the index if the run is skipped. A lone run's is the task's own.
	members    []*Row
	wasSkipped map[*Row]bool // the members that an earlier run skipped as they are now
	reader     reader
}

// expect adds a run to those that the task is made of.
func (t *task) expect(run *parse.Run, row *Row) {
	const expansion = 20 // high for a compressed log
	weight := run.Size
	if compression.IsEnding(filepath.Ext(run.Name)) || run.Streamed {
		weight *= expansion
	}
	t.members, t.size, t.weight = append(t.members, row), t.size+run.Size, min(t.weight+weight, memoryBudget)
}

// recall returns the rows that an earlier run made, if they still hold. A row that does not say
// why its input was skipped does not: the release that wrote it read fewer formats.
func (t *task) recall(c *catalog) (done []entry, holds bool) {
	isSure := true
	for _, member := range t.members {
		old := c.earlier(member, Skipped)
		if old == nil {
			continue
		}
		if t.wasSkipped == nil {
			t.wasSkipped = map[*Row]bool{}
		}
		t.wasSkipped[member] = true
		done, isSure = append(done, entry{old, true}), isSure && old.Why != ""
	}
	if len(done) == len(t.members) {
		return done, isSure
	}
	old := c.earlier(t.row, Converted)
	return append(done, entry{old, true}), isSure && old != nil
}

// entries returns the rows of a task that has ended with err: its skipped runs, and then its own
// unless it has no log. In that order, a kill between them cannot hide a skipped run from the next batch.
func (t *task) entries(err error) (all []entry) {
	for _, member := range t.members {
		if member.Status == Skipped {
			all = append(all, entry{member, t.wasSkipped[member]})
		}
	}
	if len(all) > 0 && errors.Is(err, parse.ErrNoRecords) {
		return all
	}
	if err != nil {
		t.row.fail(err)
	}
	return append(all, entry{Row: t.row})
}
