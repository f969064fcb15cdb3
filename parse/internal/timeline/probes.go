package timeline

import (
	"strings"

	"github.com/tracemend/tracemend/model"
)

// probes holds failed look-ups and allocations until it is known whether they
// were tried again. A library that searches its modules for a kernel fails on
// all but one, and an allocator frees its cache and retries.
type probes struct {
	failed []model.Span
	since  int // calls since the last of them
}

const (
	retryWithin = 256 // calls
	maxProbes   = 1024
)

// probe adds the call s, unless it is a failed probe, which is held.
func (t *Timeline) probe(p *process, s *model.Span, isProbe bool) {
	held := &p.probes
	same := len(held.failed) > 0 && held.failed[0].Name == s.Name
	failed := isProbe && s.Status == model.StatusFailed
	switch held.since++; {
	case same && s.Status == model.StatusOK && s.Result != "" && s.Bytes <= held.failed[0].Bytes && 2*s.Bytes >= held.failed[0].Bytes:
		t.releaseProbes(p, model.StatusNegative)
	case failed && !same || held.since > retryWithin || len(held.failed) >= maxProbes:
		t.releaseProbes(p, model.StatusFailed)
	}
	if !failed {
		t.b.Add(s)
		return
	}
	kept := *s
	for _, text := range [...]*string{&kept.Name, &kept.Args, &kept.Result, &kept.Outputs} {
		*text = strings.Clone(*text)
	}
	held.failed, held.since = append(held.failed, kept), 0
}

func (t *Timeline) releaseProbes(p *process, status model.Status) {
	for i := range p.probes.failed {
		s := &p.probes.failed[i]
		s.Status = status
		t.b.Add(s)
	}
	p.probes.failed = p.probes.failed[:0]
}
