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
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/tracemend/tracemend/internal/atomicfile"
	"github.com/tracemend/tracemend/internal/display"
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
	r.Formats, r.Counts.Lines = display.Totals(s)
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

// rowStart is how every row of this version begins.
const rowStart = `{"version":1,"input":"`

// readIndex returns the rows of a file. A later row of one input replaces an
// earlier one. A line that a kill or a full disk cut short is passed over,
// which only means that its input is converted again.
func readIndex(name string) (rows []*Row, err error) {
	data, err := os.ReadFile(name)
	at := map[string]int{}
	for line := range bytes.Lines(data) {
		row := new(Row)
		if json.Unmarshal(line, row) != nil || row.Version != Version || row.Source == "" {
			var stamp struct{ Version int }
			if json.Unmarshal(line, &stamp) == nil && stamp.Version > Version {
				return nil, fmt.Errorf("%s is of version %d, from a newer tracemend; upgrade, or choose another folder", name, stamp.Version)
			}
			text := strings.Trim(string(line), "\x00\r\n")
			if len(rows) == 0 && !strings.HasPrefix(text, rowStart) && !strings.HasPrefix(rowStart, text) {
				return nil, fmt.Errorf("%s is not an index of tracemend's; choose another folder", name)
			}
			continue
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
// index so that each new row is on disk at once. A run without shards takes
// over the shards' rows, and removes their indexes and temporary folders.
func (b *batch) openIndex() error {
	entries, err := os.ReadDir(b.Dir)
	if err != nil {
		return err
	}
	b.known = map[string][]*Row{}
	var ofShards []string
	for _, entry := range slices.Backward(entries) { // index.jsonl sorts last, and is read first
		name := filepath.Join(b.Dir, entry.Name())
		if b.Shards <= 1 && isOurs(entry.Name()) && name != b.index && name != b.temp {
			ofShards = append(ofShards, name)
		}
		if !indexName.MatchString(entry.Name()) {
			continue
		}
		rows, err := readIndex(name)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if name == b.index || b.Shards <= 1 && b.known[row.Source] == nil {
				b.earlier = append(b.earlier, row)
			}
			b.known[row.Source] = append(b.known[row.Source], row)
			if !b.covers(row.Source) && row.Output != "" { // another batch's trace is never replaced
				b.names.reserve(row.Output)
			}
		}
	}
	if err := b.writeIndex(b.earlier); err != nil {
		return err
	}
	for _, name := range ofShards {
		if err := os.RemoveAll(name); err != nil {
			return err
		}
	}
	b.journal, err = os.OpenFile(b.index, os.O_WRONLY|os.O_APPEND, 0)
	return err
}
