package batch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tracemend/tracemend/internal/atomicfile"
)

// A ledger keeps the index, and reports progress. Each new row is on disk at once.
type ledger struct {
	out     *folder
	catalog *catalog
	earlier []*Row // this shard's own
	report  func(Progress)

	mu       sync.Mutex
	journal  *os.File
	places   [][]*Row // in the order of the walk; nil until done
	progress Progress
	reused   int
	err      error // from the journal
}

// openLedger reads what earlier runs of any shard did. A run without shards takes
// over the shards' rows, and removes their indexes and temporary folders.
func openLedger(c *Config, out *folder) (*ledger, error) {
	l := &ledger{out: out, catalog: newCatalog(c.Paths, out), report: c.Progress}
	entries, err := os.ReadDir(c.Dir)
	if err != nil {
		return nil, err
	}
	takesOver := c.Shards == 1
	var ofShards []string
	for _, entry := range slices.Backward(entries) { // index.jsonl sorts last, and is read first
		name := filepath.Join(c.Dir, entry.Name())
		isOwn := name == out.index || name == out.tempDir
		if takesOver && isOurs(entry.Name()) && !isOwn {
			ofShards = append(ofShards, name)
		}
		if indexName.MatchString(entry.Name()) {
			err = errors.Join(err, l.read(name, takesOver))
		}
	}
	if err != nil {
		return nil, err
	}
	return l, l.begin(ofShards)
}

func (l *ledger) read(index string, takesOver bool) error {
	rows, err := ReadIndex(index)
	for _, row := range rows {
		if index == l.out.index || takesOver && l.catalog.known[row.Source] == nil {
			l.earlier = append(l.earlier, row)
		}
		l.catalog.learn(row)
	}
	return err
}

// begin saves the earlier rows, removes the files that this has made needless, and opens the journal.
func (l *ledger) begin(needless []string) error {
	err := l.writeIndex(l.earlier)
	if err != nil {
		return err
	}
	for _, name := range needless {
		err = os.RemoveAll(name)
		if err != nil {
			return err
		}
	}
	l.journal, err = os.OpenFile(l.out.index, os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func (l *ledger) writeIndex(rows []*Row) error {
	// An interrupted run saves its index too, so this does not take its context.
	_, err := atomicfile.Write(context.Background(), l.out.index, l.out.temp.Prefix(), func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		for _, row := range rows {
			err := writeRow(buffered, row)
			if err != nil {
				return err
			}
		}
		return buffered.Flush()
	})
	return err
}

// reserve returns the next place in the order of the index.
func (l *ledger) reserve() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.places = append(l.places, nil)
	return len(l.places) - 1
}

// An entry is a row that is ready for the index.
type entry struct {
	*Row
	isReused bool
}

// enter puts rows in a place. They stand for size bytes on disk.
func (l *ledger) enter(place int, size int64, entries ...entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.progress.Bytes += size
	for _, e := range entries {
		l.places[place] = append(l.places[place], e.Row)
		if e.isReused {
			l.reused++
		} else if l.err == nil {
			l.err = writeRow(l.journal, e.Row)
		}
		l.progress.Inputs++
		l.tell(e.Row)
	}
}

// passBy counts the bytes of another shard's input.
func (l *ledger) passBy(size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.progress.Bytes += size
	l.tell(nil)
}

func (l *ledger) tell(row *Row) {
	l.progress.Row = row
	if l.report != nil {
		l.report(l.progress)
	}
}

// close writes the index in the order of the walk. After an error, the journal stands as the index.
func (l *ledger) close(ctx context.Context) (*Result, error) {
	result := &Result{Index: l.out.index, Rows: slices.Concat(l.places...), Reused: l.reused}
	err := errors.Join(ctx.Err(), l.err, l.journal.Close())
	if err != nil {
		return result, err
	}
	kept := slices.DeleteFunc(l.earlier, func(old *Row) bool { return !l.catalog.outlives(old) })
	return result, l.writeIndex(append(kept, result.Rows...))
}
