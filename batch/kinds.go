package batch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// A Kind is the inputs that end alike: with one verdict, reason, call and kernel, or unconverted for one reason.
type Kind struct {
	// Text is what they have in common. N stands for a number in which they may differ, such as a pid or an address.
	Text    string
	Status  Status
	Urgency int    // as of a [Finding]; 0 unless they were converted
	Rows    []*Row // in the order of the walk
}

// Kinds sorts the rows into kinds, and leaves out the inputs that are no logs. Alarms come first, by urgency,
// then what could not be converted, and then the rest. Within each of these, the rarest come first.
func (r *Result) Kinds() []Kind {
	type key struct {
		text string
		rank int
	}
	var kinds []Kind
	index, texts := map[key]int{}, map[key]string{}
	for _, row := range r.Rows {
		if row.Status == Skipped && row.Why != Unreadable {
			continue
		}
		own := key{row.outcome(), row.rank()}
		if texts[own] == "" {
			texts[own] = row.kind()
		}
		shared := key{texts[own], own.rank}
		at, isKnown := index[shared]
		if !isKnown {
			at, index[shared] = len(kinds), len(kinds)
			kinds = append(kinds, Kind{Text: shared.text, Status: row.Status, Urgency: row.urgency()})
		}
		kinds[at].Rows = append(kinds[at].Rows, row)
	}
	slices.SortStableFunc(kinds, func(a, b Kind) int {
		return cmp.Or(b.Rows[0].rank()-a.Rows[0].rank(), len(a.Rows)-len(b.Rows))
	})
	return kinds
}

// The ranks of rows, from the last in a table to the first. An alarm's is rankAlarm plus its urgency.
const (
	rankFine = iota
	rankDamaged
	rankOutlived
	rankUnreadable
	rankFailed
	rankAlarm
)

func (r *Row) rank() int {
	switch urgency := r.urgency(); {
	case r.Status == Skipped:
		return rankUnreadable
	case r.Finding == nil:
		return rankFailed
	case urgency > 1:
		return rankAlarm + urgency
	case urgency == 1:
		return rankOutlived
	case len(r.Damage) > 0:
		return rankDamaged
	}
	return rankFine
}

func (r *Row) urgency() int {
	if r.Finding == nil {
		return 0
	}
	return r.Finding.Urgency
}

// outcome returns the sentence that a row's kind is drawn from.
func (r *Row) outcome() string {
	if r.Finding == nil {
		return r.Error
	}
	return cmp.Or(r.Finding.Cause, r.Finding.Text)
}

func (r *Row) kind() string {
	switch r.rank() {
	case rankFine:
		return string(model.VerdictFine)
	case rankDamaged:
		return string(model.VerdictFine) + ", but the log is damaged"
	case rankUnreadable:
		return strings.TrimPrefix(r.Error, "no records found: ")
	case rankFailed:
		return r.Error
	}
	return generalize(r.outcome())
}

// findingOf returns the most urgent finding of a summary.
func findingOf(s *model.Summary) *Finding {
	most := s.MostUrgent()
	f := &Finding{Verdict: most.Verdict, Urgency: most.Urgency, Text: most.Text, File: most.File, Line: most.Line}
	isOfJob := s.Job.Alarms() && most.Text == s.Job.Text
	if !isOfJob || len(most.Processes) == 0 {
		return f
	}
	culprit := &s.Processes[most.First]
	hasFailed := []model.Verdict{model.VerdictFaulted, model.VerdictFailed, model.VerdictError, model.VerdictKilled}
	for _, own := range s.Findings[1:] {
		isCulprits := own.Verdict == culprit.Verdict && slices.Contains(own.Processes, culprit.Name)
		if isCulprits && slices.Contains(hasFailed, own.Verdict) && slices.Contains(hasFailed, most.Verdict) {
			f.Cause = own.Text
			break
		}
	}
	return f
}
