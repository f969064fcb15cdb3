package pair

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/store"
)

// probes holds failed look-ups and allocations until it is known whether they
// were tried again. A library that searches its modules for a kernel fails on
// all but one, and an allocator frees its cache and retries.
type probes struct {
	canvas *store.Canvas
	failed []model.Span // all of one name
	since  int          // calls since the last of them
}

const (
	retryWithin = 256 // calls
	maxProbes   = 1024
)

// add adds the span of a call, unless it is a failed probe, which is held.
func (ps *probes) add(s *model.Span, isProbe bool) {
	failed := isProbe && s.Status == model.StatusFailed
	if len(ps.failed) > 0 {
		ps.judge(s, failed)
	}
	if !failed {
		ps.canvas.Add(s)
		return
	}
	kept := *s
	for _, text := range [...]*string{&kept.Name, &kept.Args, &kept.Result, &kept.Outputs, &kept.Stream} {
		*text = strings.Clone(*text)
	}
	kept.Extra = ps.canvas.AppendArgs(nil, s.Extra)
	ps.failed, ps.since = append(ps.failed, kept), 0
}

// judge releases the held failures if the next call settles what they were.
func (ps *probes) judge(next *model.Span, nextIsFailedProbe bool) {
	ps.since++
	first := &ps.failed[0]
	sameName := next.Name == first.Name
	succeeded := next.Status == model.StatusOK && next.Result != ""
	sameSize := next.Bytes <= first.Bytes && 2*next.Bytes >= first.Bytes // an allocator may ask for less when it retries
	waitedEnough := ps.since > retryWithin || len(ps.failed) >= maxProbes
	switch {
	case sameName && succeeded && sameSize:
		ps.release(model.StatusNegative)
	case nextIsFailedProbe && !sameName || waitedEnough:
		ps.release(model.StatusFailed)
	}
}

func (ps *probes) release(status model.Status) {
	for i := range ps.failed {
		ps.failed[i].Status = status
		ps.canvas.Add(&ps.failed[i])
	}
	ps.failed = ps.failed[:0]
}
