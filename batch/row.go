package batch

import (
	"errors"
	"strings"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/internal/limitflag"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// A Status says what became of an input.
type Status string

// The statuses of a row.
const (
	Converted Status = "converted"
	Skipped   Status = "skipped" // it gave no records; see [Row.Why]
	Failed    Status = "failed"  // it could not be read or its trace written, or it passed a limit
)

// A Why says why an input was skipped.
type Why string

// The reasons to skip an input.
const (
	NoLog      Why = "no log"
	Unreadable Why = "unreadable" // it was recognised and may hold records, as a 7z archive or a corrupt database may
)

// A Row is one line of the index: what became of one input, or of one folder's logs.
type Row struct {
	Version int    `json:"version"`
	Input   string `json:"input"` // the path as given, continued into archives
	Status  Status `json:"status"`
	Why     Why    `json:"why,omitempty"`    // set if it was skipped, except in the rows of release 0.1.0
	Error   string `json:"error,omitempty"`  // why it was skipped or failed, in words
	Output  string `json:"output,omitempty"` // the trace, relative to the index, with slashes

	// These are set if it was converted.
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

// A Finding is the most urgent one of an input's summary. See [model.Finding].
type Finding struct {
	Verdict model.Verdict `json:"verdict"`
	Urgency int           `json:"urgency"`
	Text    string        `json:"text"`
	File    string        `json:"file,omitempty"`
	Line    int64         `json:"line,omitempty"`
	// Cause is set where Text is on a job, and one of its processes failed first. It says how that process ends.
	Cause string `json:"cause,omitempty"`
}

// fail records why an input has no trace.
func (r *Row) fail(err error) {
	r.Status, r.Output, r.Error = Failed, "", strings.TrimPrefix(limitflag.Message(err), r.Input+": ")
	if !errors.Is(err, parse.ErrNoRecords) {
		return
	}
	r.Status, r.Why = Skipped, NoLog
	r.Error, _, _ = strings.Cut(r.Error, ": tracemend reads")
	if errors.Is(err, parse.ErrUnreadable) {
		r.Why = Unreadable
	}
}

// describe records what an input's trace holds.
func (r *Row) describe(trace *model.Trace) {
	s := model.Brief(trace) // the writer has worked it out
	r.Status, r.Finding = Converted, findingOf(s)
	r.Counts = &Counts{
		Events: s.Events, Calls: trace.Count(model.CategoryAPI), Kernels: trace.Count(model.CategoryKernel), Copies: trace.Count(model.CategoryCopy),
	}
	for _, p := range s.Processes {
		if !p.Unowned {
			r.Counts.Processes++
		}
	}
	r.Formats, r.Counts.Lines = display.Totals(s)
	for _, d := range s.Damage {
		if r.Damage == nil {
			r.Damage = map[model.DamageKind]int64{}
		}
		r.Damage[d.Kind] = d.Count
	}
}
