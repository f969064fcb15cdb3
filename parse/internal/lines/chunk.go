package lines

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

const (
	// A chunk and its lines should fit a core's cache. But mending learns more
	// from a larger one, which matters until it has seen much of the log.
	chunkSize  = 128 << 10
	earlyChunk = 256 << 10
	early      = 8 << 20 // bytes of the input

	maxRows = 16 << 10 // in a chunk, since each takes far more memory than a short line
)

// A chunk owns the memory behind a run of lines.
type chunk struct {
	data []byte
	text string // the whole lines of data
	read int    // bytes taken from the input
	rows []row
	last bool
	err  error // what ended the input, other than io.EOF

	arena []byte // text that had to be rewritten
	lines []Line
	limit int    // how many of them come before the look-ahead
	torn  bool   // some are, or some of the chunk before
	parts []Line // those that mending made
	out   []*Line
	cells []Cell
}

// A row is one line of a chunk's text, as it stands in the input.
type row struct {
	end   int32 // before any CR
	next  int32 // after its newline, or past the text if it has none
	plain bool  // it is all printable ASCII
}

var chunks = sync.Pool{New: func() any { return &chunk{data: make([]byte, 0, earlyChunk+8<<10)} }}

// reset prepares c for its lines, after room for those that will be carried over.
//
// Another core has just read these buffers. Clearing them takes them back from
// its cache all at once, where writing line by line would wait for each.
func (c *chunk) reset(carried int) {
	clear(c.lines)
	clear(c.out)
	clear(c.cells)
	clear(c.arena)
	c.arena, c.parts, c.cells = c.arena[:0], c.parts[:0], c.cells[:0]
	if n := carried + len(c.rows); n > cap(c.lines) {
		c.lines = make([]Line, 0, n+n/4)
	}
	c.lines = c.lines[:carried]
}

// reserve makes room for n more bytes in the arena. It never moves text that lines point to.
func (c *chunk) reserve(n int) {
	if cap(c.arena)-len(c.arena) < n {
		c.arena = make([]byte, 0, max(n, min(2*cap(c.arena), 4*chunkSize), 4<<10))
	}
}

// keep returns a copy of s that lasts as long as the chunk's lines.
func (c *chunk) keep(s string) string {
	c.reserve(len(s))
	c.arena = append(c.arena, s...)
	return lex.View(c.arena[len(c.arena)-len(s):])
}

// newPart returns an empty line that lasts as long as the chunk's own.
func (c *chunk) newPart() *Line {
	if len(c.parts) == cap(c.parts) {
		c.parts = make([]Line, 0, max(2*cap(c.parts), 16))
	}
	c.parts = append(c.parts, Line{})
	return &c.parts[len(c.parts)-1]
}

// A source cuts an input into chunks.
type source struct {
	src    io.Reader
	read   int64  // bytes so far
	rest   []byte // the start of a line whose end has not been read
	err    error  // what ended src
	full   bool   // rest holds whole lines too
	spare  chan *chunk
	begun  bool
	bareCR bool // lines end in CR alone
}

// readAll sends the remaining chunks, until ctx ends.
func (in *source) readAll(ctx context.Context, filled chan<- *chunk) {
	defer close(filled)
	for last := false; !last && ctx.Err() == nil; {
		c := in.next()
		last = c.last
		filled <- c
	}
}

func (in *source) next() (c *chunk) {
	select {
	case c = <-in.spare:
	default:
		c = chunks.Get().(*chunk)
	}
	data := append(c.data[:0], in.rest...)
	if !in.full {
		size := chunkSize
		if in.read < early {
			size = earlyChunk
		}
		data = in.fill(slices.Grow(data, size), len(data)+size)
	}
	c.data, c.read = data, len(data)-len(in.rest)
	in.read += int64(c.read)
	end := bytes.LastIndexByte(data, '\n') + 1
	if end == 0 && len(data) > 1 {
		end = bytes.LastIndexByte(data[:len(data)-1], '\r') + 1
	}
	if in.err != nil || end == 0 && len(data) >= MaxLine {
		end = len(data)
	}
	clear(c.rows) // as in reset
	c.rows = in.cut(c.rows[:0], lex.View(data[:end]))
	if in.full = len(c.rows) == maxRows && int(c.rows[maxRows-1].next) < end; in.full {
		end = int(c.rows[maxRows-1].next)
	}
	c.text, in.rest = lex.View(data[:end]), append(in.rest[:0], data[end:]...)
	if c.last, c.err = in.err != nil && !in.full, nil; c.last && !errors.Is(in.err, io.EOF) {
		c.err = in.err
	}
	return c
}

// fill reads until data has the given size, or the input ends.
func (in *source) fill(data []byte, size int) []byte {
	for len(data) < size && in.err == nil {
		var n int
		n, in.err = in.src.Read(data[len(data):size])
		data = data[:len(data)+n]
	}
	return data
}

// cut appends the rows of text.
func (in *source) cut(rows []row, text string) []row {
	newline := byte('\n')
	if (!in.begun || in.bareCR) && strings.IndexByte(text, '\n') < 0 {
		if in.bareCR = in.bareCR || strings.IndexByte(text, '\r') >= 0; in.bareCR {
			newline = '\r'
		}
	}
	in.begun = in.begun || text != ""
	for from := 0; from < len(text) && len(rows) < maxRows; {
		rest := text[from:]
		n := plainPrefix(rest)
		end, plain := n, true
		if n < len(rest) && rest[n] != newline {
			if more := strings.IndexByte(rest[n:], newline); more >= 0 {
				n += more
			} else {
				n = len(rest)
			}
			if plain = n == end+1 && rest[end] == '\r'; !plain {
				end = len(strings.TrimRight(rest[:n], "\r"))
			}
		}
		rows = append(rows, row{int32(from + end), int32(from + n + 1), plain})
		from += n + 1
	}
	return rows
}
