package lines

import "strings"

const (
	// The end of each chunk is mended only once the next has come: this many
	// bytes where lines are torn, and this many lines elsewhere.
	lookAhead  = 96 << 10
	linesAhead = 256
)

// A reader holds the state of one input.
type reader struct {
	judge
	mender
	stamps stamps
	stats  Stats

	carried []Line // judged, but kept as look-ahead; it is the end of the previous chunk
	run     int64  // bytes of text since the last newline, when that is over MaxLine
	width   rewrapper
	wasTorn bool  // the previous chunk had torn lines
	err     error // what ended the input, other than io.EOF
}

func (r *reader) total() Stats {
	return Stats{r.stats.Bytes, r.stats.Lines, r.blanks + r.furniture}
}

// judgeRows makes the lines of c. It uses nothing that mending changes.
func (r *reader) judgeRows(c *chunk) *chunk {
	c.reset(len(r.carried))
	r.chunk, r.err, c.limit = c, c.err, len(c.lines)
	r.stats.Bytes += int64(c.read)
	r.usual.forget() // the grammars may have learnt something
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
			c.limit = len(c.lines)
		}
	}
	if r.stats.Bytes >= earlyChunk && len(r.seen) == 0 && r.noise > r.stats.Bytes/16 {
		c.last, r.err = true, ErrBinary
	}
	if c.last {
		r.flushContinued()
	}
	return c
}

// prepare puts the lines of c after those carried over, and chooses those to carry on.
func (r *reader) prepare(c *chunk) {
	carried := copy(c.lines, r.carried)
	r.judged, r.judge.torn = &r.scanner, r.plain.stream.confirmed()
	r.revisit()
	r.width.rewrap(&r.judge, max(carried-1, 0))
	c.torn, r.wasTorn = r.wasTorn, false
	for i := carried; i < len(c.lines); i++ {
		l := &c.lines[i]
		if l.offset = l.Writer.stream.size; !l.taken {
			l.Writer.stream.size += int64(len(l.raw)) + 1
		}
		if l.Verdict == Partial || l.glued > 0 && l.Len == 0 {
			c.torn, r.wasTorn = true, true
		}
	}
	switch {
	case c.last:
		c.limit = len(c.lines)
	case !c.torn || r.plain.stream.pieceMode && r.stats.Bytes > early: // pieces of one line lie close
		c.limit = max(c.limit, len(c.lines)-linesAhead)
	}
	r.carried = c.lines[c.limit:]
}

// finish mends the lines of c that are not carried on.
func (r *reader) finish(c *chunk) {
	r.credit += int64(c.read) / creditShare
	c.out = r.mend(c.out[:0], c.lines, c.limit, c.torn, c.last)
	r.stamps.check(c.out, c.lines[c.limit:], c.last)
	r.splitRows(c)
}

// addUnended takes the last line of the input, or a stretch of an overlong one.
func (r *reader) addUnended(line string, plain, ended bool) {
	c := r.judge.chunk
	before, count := len(c.lines), int32(0)
	if ended || c.last {
		count = 1
		r.stats.Lines++
	}
	long := r.run > 0 || len(line) >= MaxLine
	r.add(line, plain, count)
	if !ended && len(c.lines) > before {
		c.lines[len(c.lines)-1].unended = c.last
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
		c.last, r.err = true, ErrEndlessLine
	}
}
