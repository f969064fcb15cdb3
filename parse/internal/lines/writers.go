package lines

import (
	"strings"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

func (j *judge) writer(t *tag) *Writer {
	if *t == (tag{}) {
		return j.plain
	}
	if j.recent == nil {
		j.recent = new([64]recentWriter)
	}
	recent := &j.recent[(intern.Hash(t.rank)+intern.Hash(t.name)+intern.Hash(t.pid))>>58]
	if recent.tag != *t {
		kept := tag{strings.Clone(t.rank), strings.Clone(t.host), strings.Clone(t.name), strings.Clone(t.pid), t.outer}
		*recent = recentWriter{kept, j.lookUp(t)}
	}
	return recent.writer
}

type recentWriter struct {
	tag
	writer *Writer
}

func (j *judge) lookUp(t *tag) *Writer {
	j.key = t.appendName(j.key[:0], j.rankWord)
	n := len(j.key)
	j.key = append(append(j.key, 0), t.pid...)
	w := j.writers[string(j.key)]
	if w == nil {
		if len(j.writers) >= maxWriters {
			return j.plain
		}
		if j.writers == nil {
			j.writers = map[string]*Writer{}
		}
		name := new(oddities).clean(nil, string(j.key[:n]))
		w = &Writer{Name: string(name), PID: lex.Int(t.pid)}
		j.writers[string(j.key)] = w
	}
	return w
}

// A tag is what the wrappers of one line say about its writer.
type tag struct {
	rank, host, name, pid string
	outer                 string // the name of the writer before a second rank or name came
}

func (t *tag) add(inner *tag) {
	if inner.rank != "" && t.rank != "" && inner.rank != t.rank || inner.name != "" && t.name != "" {
		*t = tag{outer: string(t.appendName(nil, "rank ")), pid: t.pid}
	}
	set := func(field *string, value string) {
		if value != "" {
			*field = value
		}
	}
	set(&t.rank, inner.rank)
	set(&t.host, inner.host)
	set(&t.name, inner.name)
	set(&t.pid, inner.pid)
}

// appendName appends a name such as "rank 3 on node7".
func (t *tag) appendName(b []byte, rankWord string) []byte {
	start := len(b)
	add := func(separator, word, s string) {
		if s == "" {
			return
		}
		if len(b) > start {
			b = append(b, separator...)
		}
		b = append(append(b, word...), s...)
	}
	add("", "", t.outer)
	add(" ", "", t.name)
	if rank := strings.TrimLeft(t.rank, "0"); rank != "" || t.rank == "" {
		add(" ", rankWord, rank)
	} else {
		add(" ", rankWord, "0")
	}
	add(" on ", "", t.host)
	return b
}
