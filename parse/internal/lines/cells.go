package lines

import "slices"

// A Splitter is a Grammar whose records are rows of a table. Cutting those into
// cells costs half as much as decoding them, so it is done before a batch is
// handed over, while the caller is busy with the one before.
type Splitter interface {
	// Split appends the cells of a record, if it has any. It is given each finished record once, in order.
	// It may run beside the grammar's other methods, so it must share no state with them.
	Split(l *Line, cells []Cell) []Cell
}

// A Cell is a stretch of a line's text, and a number that its Splitter read there.
type Cell struct {
	From, To int32
	Value    int64
}

// Cells returns what the record's Splitter made of it.
func (l *Line) Cells() []Cell { return (*l.cells)[l.Body:l.End] }

// splitRows cuts the records of a finished batch into cells.
func (r *reader) splitRows(c *chunk) {
	if !r.hasRows() {
		return
	}
	cells := c.cells
	for _, l := range c.out {
		if splitter := r.splitters[l.Grammar]; l.Kind == Record && splitter != nil {
			from := len(cells)
			cells = splitter.Split(l, cells)
			l.cells, l.Body, l.End = &c.cells, int32(from), int32(len(cells))
		}
	}
	c.cells = cells
}

func (r *reader) hasRows() bool {
	return slices.ContainsFunc(r.judged.seen, func(g uint8) bool { return r.splitters[g] != nil })
}
