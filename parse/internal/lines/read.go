package lines

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
)

const (
	// The end of each chunk is mended only once the next has come: this many
	// bytes where lines are torn, and this many lines elsewhere.
	lookAhead  = 96 << 10
	linesAhead = 256
	inFlight   = 2 // chunks between two goroutines; more would only fall out of the cache

	// After a larger input, memory is worth more than chunks kept for the next.
	pooledInput = 32 << 20

	// MaxLine is the longest line that is read whole.
	MaxLine = 1 << 20
	// MaxRun is the most text without a newline that is searched for records.
	MaxRun = 256 << 20
)

// Errors of Read.
var (
	ErrEndlessLine = errors.New("a line is longer than 256 MiB")
	ErrBinary      = errors.New("it is binary data, not text")
)

// Stats says how much was read.
type Stats struct {
	Bytes, Lines int64
	Wrapper      int64 // lines that were not passed on, having no text of their own
}

// A reader holds the state of one input.
type reader struct {
	judge
	mender
	stamps stamps
	stats  Stats

	carried   []Line // judged, but kept as look-ahead; it is the end of the previous chunk
	run       int64  // bytes of text since the last newline, when that is over MaxLine
	width     rewrapper
	lastSplit chan struct{} // closed when the previous chunk has its cells
	done      bool
	wasTorn   bool  // the previous chunk had torn lines
	err       error // what ended the input, other than io.EOF
}

// Read passes the lines of src to sink, in batches, on the calling goroutine.
// A batch and its text are valid only during that call.
//
// If src fails, everything before the failure is still delivered.
func Read(ctx context.Context, src io.Reader, grammars []Grammar, sink func([]*Line) error) (Stats, error) {
	r, in := new(reader), &source{src: src}
	r.judge.init(grammars)
	r.judged, r.credit = &r.judge, firstCredit
	first := in.next()
	if r.process(first); r.done { // a small input needs no pipeline
		defer chunks.Put(first)
		return r.stats, cmp.Or(sink(first.batch()), r.err)
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	in.spare = make(chan *chunk, 2*inFlight+6)
	filled, ready := make(chan *chunk, inFlight), make(chan *chunk, inFlight)
	ready <- first
	go in.readAll(reading, filled)
	go func() {
		defer close(ready)
		for c := range filled {
			if reading.Err() != nil {
				continue
			}
			if r.process(c); r.done {
				stop()
			}
			ready <- c
		}
	}()
	var previous *chunk // a batch starts with lines that point into the chunk before
	var err error
	for c := range ready {
		if batch := c.batch(); err == nil {
			if err = sink(batch); err != nil {
				stop()
			}
		}
		if previous != nil {
			in.spare <- previous
		}
		previous = c
	}
	for chunks.Put(previous); len(in.spare) > 0 && r.stats.Bytes < pooledInput; {
		chunks.Put(<-in.spare)
	}
	if err == nil && !r.done {
		err = ctx.Err()
	}
	return r.stats, cmp.Or(err, r.err)
}

// process judges and mends the lines of one chunk.
func (r *reader) process(c *chunk) {
	r.done, r.err = c.last, c.err
	r.stats.Bytes += int64(c.read)
	c.reset(r.carried)
	r.judge.chunk, r.judge.torn = c, r.plain.stream.confirmed()
	carried := len(c.lines)
	limit := r.split(c)
	if r.done {
		r.flushContinued()
	}
	r.revisit()
	r.width.rewrap(&r.judge, max(carried-1, 0))
	torn := r.wasTorn
	r.wasTorn = false
	for i := carried; i < len(c.lines); i++ {
		l := &c.lines[i]
		if l.offset = l.Writer.stream.size; !l.taken {
			l.Writer.stream.size += int64(len(l.raw)) + 1
		}
		if l.Verdict == Partial || l.glued > 0 && l.Len == 0 {
			torn, r.wasTorn = true, true
		}
	}
	switch {
	case r.done:
		limit = len(c.lines)
	case !torn:
		limit = max(limit, len(c.lines)-linesAhead)
	}
	r.credit += int64(c.read) / creditShare
	c.out = r.mend(c.out[:0], c.lines, limit, torn, r.done)
	r.stamps.check(c.out, c.lines[limit:], r.done)
	r.splitRows(c)
	r.carried = c.lines[limit:]
	r.stats.Wrapper = r.blanks + r.furniture
	if r.stats.Bytes >= earlyChunk && len(r.seen) == 0 && r.noise > r.stats.Bytes/16 {
		r.done, r.err = true, ErrBinary
	}
}

// split judges each row of c. It returns how many lines come before the look-ahead.
func (r *reader) split(c *chunk) (limit int) {
	limit = len(c.lines)
	from := 0
	for _, row := range c.rows {
		line, next := c.text[from:row.end], int(row.next)
		ended := next <= len(c.text)
		r.number, r.judge.next = r.stats.Lines+1, next
		if ended && r.run == 0 && next-from <= MaxLine+1 {
			r.stats.Lines++
			r.add(line, row.plain, 1)
		} else {
			r.addUnended(line, row.plain, ended)
		}
		if from = next; len(c.text)-next >= lookAhead {
			limit = len(c.lines)
		}
	}
	return limit
}

// addUnended takes the last line of the input, or a stretch of an overlong one.
func (r *reader) addUnended(line string, plain, ended bool) {
	c := r.judge.chunk
	before, count := len(c.lines), int32(0)
	if ended || r.done {
		count = 1
		r.stats.Lines++
	}
	long := r.run > 0 || len(line) >= MaxLine
	r.add(line, plain, count)
	if !ended && len(c.lines) > before {
		c.lines[len(c.lines)-1].unended = r.done
	}
	if !long {
		return
	}
	for i := before; i < len(c.lines); i++ {
		if l := &c.lines[i]; l.Kind != Blank && l.glued == 0 && !l.junk {
			l.Kind, l.Head, l.Lost = Damaged, Head{}, Many
			if r.run == 0 {
				l.note = noteLong
			}
		}
	}
	if r.run += int64(len(line)-strings.Count(line, "\x00")) + 1; ended {
		r.run = 0
	} else if r.run > MaxRun {
		r.done, r.err = true, ErrEndlessLine
	}
}
