package batch

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/goccy/go-json"

	"github.com/tracemend/tracemend/internal/atomicfile"
	"github.com/tracemend/tracemend/model"
)

// Version is that of the index format. Rows of every earlier version must stay readable.
const Version = 1

// The statuses of a row.
const (
	Converted = "converted"
	Skipped   = "skipped" // it is no log
	Failed    = "failed"
)

// A Row is one line of the index: what became of one input.
type Row struct {
	Version int    `json:"version"`
	Input   string `json:"input"`
	Status  string `json:"status"`
	Error   string `json:"error,omitempty"`  // why it was skipped or failed
	Output  string `json:"output,omitempty"` // relative to the index, with slashes

	Formats []string                   `json:"formats,omitempty"`
	Counts  *Counts                    `json:"counts,omitempty"`
	Damage  map[model.DamageKind]int64 `json:"damage,omitempty"`
	Finding *Finding                   `json:"finding,omitempty"`

	// What a later run needs to tell whether the row still holds.
	Source      string `json:"source"` // the input as an absolute path
	Stamp       string `json:"stamp"`
	OutputBytes int64  `json:"output_bytes,omitempty"`
}

// Counts says how much an input held.
type Counts struct {
	Processes int         `json:"processes"`
	Events    int64       `json:"events"`
	Calls     int64       `json:"calls"`
	Kernels   int64       `json:"kernels"`
	Copies    int64       `json:"copies"`
	Lines     model.Lines `json:"lines"`
}

// A Finding is the most urgent one of an input's summary.
type Finding struct {
	Verdict model.Verdict `json:"verdict"`
	Urgency int           `json:"urgency"`
	Text    string        `json:"text"`
	File    string        `json:"file,omitempty"`
	Line    int64         `json:"line,omitempty"`
}

func (r *Row) fill(s *model.Summary) {
	r.Counts = &Counts{Events: s.Events}
	for _, p := range s.Processes {
		if !p.Unowned {
			r.Counts.Processes++
		}
	}
	for _, st := range s.Statistics {
		switch st.Category {
		case "api":
			r.Counts.Calls += st.Count
		case "kernel":
			r.Counts.Kernels += st.Count
		case "copy":
			r.Counts.Copies += st.Count
		}
	}
	r.Formats, r.Counts.Lines = s.Read()
	for _, d := range s.Damage {
		if r.Damage == nil {
			r.Damage = map[model.DamageKind]int64{}
		}
		r.Damage[d.Kind] = d.Count
	}
	f := s.MostUrgent()
	r.Finding = &Finding{f.Verdict, f.Urgency, f.Text, f.File, f.Line}
}

var indexName = regexp.MustCompile(`^index(-\d+-of-\d+)?\.jsonl$`)

// readIndex returns the rows of a file. A later row of one input replaces an
// earlier one. A line that a kill or a full disk cut short is passed over,
// which only means that its input is converted again.
func readIndex(name string) (rows []*Row, err error) {
	data, err := os.ReadFile(name)
	at := map[string]int{}
	for line := range bytes.Lines(data) {
		row := new(Row)
		if json.Unmarshal(line, row) != nil && row.Version <= Version || row.Version == 0 {
			if len(rows) == 0 && bytes.HasSuffix(line, []byte("\n")) && !bytes.HasPrefix(line, []byte(`{"version"`)) {
				return nil, fmt.Errorf("%s is not an index of tracemend's; choose another folder", name)
			}
			continue
		}
		if row.Version > Version {
			return nil, fmt.Errorf("%s is of version %d, from a newer tracemend; upgrade, or choose another folder", name, row.Version)
		}
		if i, ok := at[row.Source]; ok {
			rows[i] = row
		} else {
			at[row.Source], rows = len(rows), append(rows, row)
		}
	}
	return rows, err
}

func writeRow(w io.Writer, row *Row) error {
	return json.NewEncoder(w).EncodeWithOption(row, json.DisableHTMLEscape())
}

func (b *batch) writeIndex(rows []*Row) error {
	// An interrupted run saves its index too, so this does not take its context.
	_, err := atomicfile.Write(context.Background(), b.index, b.temp, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		for _, row := range rows {
			if err := writeRow(buffered, row); err != nil {
				return err
			}
		}
		return buffered.Flush()
	})
	return err
}

// openIndex reads what earlier runs of any shard did, and opens this shard's
// index so that each new row is on disk at once.
func (b *batch) openIndex() error {
	entries, err := os.ReadDir(b.Dir)
	if err != nil {
		return err
	}
	b.known = map[string][]*Row{}
	for _, entry := range entries {
		if !indexName.MatchString(entry.Name()) {
			continue
		}
		name := filepath.Join(b.Dir, entry.Name())
		rows, err := readIndex(name)
		if err != nil {
			return err
		}
		if name == b.index {
			b.earlier = rows
		}
		for _, row := range rows {
			b.known[row.Source] = append(b.known[row.Source], row)
			if !b.covers(row.Source) && row.Output != "" { // another batch's trace is never replaced
				b.names.reserve(row.Output)
			}
		}
	}
	if err := b.writeIndex(b.earlier); err != nil {
		return err
	}
	b.journal, err = os.OpenFile(b.index, os.O_WRONLY|os.O_APPEND, 0)
	return err
}
