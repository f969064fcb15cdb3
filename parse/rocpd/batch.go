package rocpd

import (
	"math"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A batch is some rows of a table, copied out of SQLite.
type batch struct {
	// cells has each row's number, and then a cell for each column: an integer, a float's bits or a text's length.
	cells []int64
	text  []byte
	err   error // why the row after these could not be read
}

// batchCells and batchText bound a batch, so that it stays in the processor's cache.
const (
	batchCells = 8 << 10
	batchText  = 64 << 10
)

// fill replaces the batch's rows with the next of a cursor, and reports whether more follow.
func (b *batch) fill(c *cursor, wanted columns) (more bool) {
	b.cells, b.text, b.err = b.cells[:0], b.text[:0], nil
	for len(b.cells)+len(wanted) < batchCells && len(b.text) < batchText {
		if !c.next() {
			b.err = c.err
			return isCorruption(c.err) && c.skipGap()
		}
		b.cells = append(b.cells, c.row)
		for i := range wanted {
			b.add(c.statement, i+1, &wanted[i])
		}
	}
	return true
}

// add copies the value at an index of the statement's row.
func (b *batch) add(s *sqlite3.Stmt, at int, c *column) {
	var cell int64
	switch {
	case c.integer != nil:
		cell = s.ColumnInt64(at)
		if c.mayBeNull && cell == 0 && s.ColumnType(at) == sqlite3.NULL {
			cell = none
		}
	case c.text != nil:
		value := s.ColumnRawText(at)
		cell, b.text = int64(len(value)), append(b.text, value...)
	default:
		cell = int64(math.Float64bits(s.ColumnFloat(at)))
	}
	b.cells = append(b.cells, cell)
}

// play sets the columns' variables from each row in turn, and calls visit with its number.
func (b *batch) play(wanted columns, visit func(row int64) error) error {
	text := lex.View(b.text)
	for cells := b.cells; len(cells) > 0; cells = cells[1+len(wanted):] {
		for i, cell := range cells[1 : 1+len(wanted)] {
			switch c := &wanted[i]; {
			case c.integer != nil:
				*c.integer = cell
			case c.text != nil:
				*c.text, text = text[:cell], text[cell:]
			default:
				*c.number = math.Float64frombits(uint64(cell))
			}
		}
		err := visit(cells[0])
		if err != nil {
			return err
		}
	}
	return nil
}

// maxAhead is how many batches may wait for their user: about as many kernels as are read
// in the time that their events take. Only as many are made as do wait.
const maxAhead = 1024

// readAhead passes all the rows of a cursor to take. If there are several batches, SQLite works meanwhile
// on a goroutine of its own, which has ended when this returns. So take must leave the connection alone.
func readAhead(c *cursor, wanted columns, take func(*batch) error) error {
	first := new(batch)
	if !first.fill(c, wanted) {
		return take(first)
	}
	// One more batch is in the hands of each side.
	full, spare := make(chan *batch, maxAhead), make(chan *batch, maxAhead+2)
	stop := make(chan struct{})
	full <- first
	var reader sync.WaitGroup
	defer reader.Wait()
	defer close(stop)
	reader.Go(func() { fillBatches(c, wanted, spare, full, stop) })
	for b := range full {
		err := take(b)
		if err != nil {
			return err
		}
		spare <- b
	}
	return nil
}

// fillBatches sends the rest of a cursor's rows to full, until stop is closed.
func fillBatches(c *cursor, wanted columns, spare <-chan *batch, full chan<- *batch, stop <-chan struct{}) {
	defer close(full)
	for more := true; more; {
		var b *batch
		select {
		case b = <-spare:
		default:
			b = &batch{cells: make([]int64, 0, batchCells)}
		}
		more = b.fill(c, wanted)
		select {
		case full <- b:
		case <-stop:
			return
		}
	}
}
