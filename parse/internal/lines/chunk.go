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

// chunkSize is how much is read at a time.
const chunkSize = 256 << 10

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
	parts []Line // those that mending made
	out   []*Line
}

// A row is one line of a chunk's text, as it stands in the input.
type row struct {
	end   int32 // before any CR
	next  int32 // after its newline, or past the text if it has none
	plain bool  // it is all printable ASCII
}

var chunks = sync.Pool{New: func() any { return &chunk{data: make([]byte, 0, chunkSize+8<<10)} }}

// reset prepares c for its lines, which follow those carried over.
func (c *chunk) reset(carried []Line) {
	c.arena, c.parts = c.arena[:0], c.parts[:0]
	if n := len(carried) + len(c.rows); n > cap(c.lines) {
		c.lines = make([]Line, 0, n+n/4)
	}
	c.lines = append(c.lines[:0], carried...)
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
	rest   []byte // the start of a line whose end has not been read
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
	data := slices.Grow(append(c.data[:0], in.rest...), chunkSize)
	var err error
	for size := len(data) + chunkSize; len(data) < size && err == nil; {
		var n int
		n, err = in.src.Read(data[len(data):size])
		data = data[:len(data)+n]
	}
	if c.data, c.read, c.last, c.err = data, len(data)-len(in.rest), err != nil, err; errors.Is(err, io.EOF) {
		c.err = nil
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	if end == 0 && len(data) > 1 {
		end = bytes.LastIndexByte(data[:len(data)-1], '\r') + 1
	}
	if c.last || end == 0 && len(data) >= MaxLine {
		end = len(data)
	}
	in.rest = append(in.rest[:0], data[end:]...)
	c.text = lex.View(data[:end])
	c.rows = in.cut(c.rows[:0], c.text)
	return c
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
	for from := 0; from < len(text); {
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
