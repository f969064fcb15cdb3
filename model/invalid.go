package model

import "slices"

// VerdictInvalid is given to a trace that fails [Trace.Check]. None from package parse does.
const VerdictInvalid Verdict = "invalid trace"

// validPart returns what a summary can use of a trace that fails Check: its spans
// and allocations that are valid, on the tracks that have a process.
func (t *Trace) validPart() *Trace {
	var b Builder
	b.t.processes, b.t.processGaps = slices.Clone(t.processes), t.processGaps
	b.t.inputs = t.inputs
	kept := map[TrackID]TrackID{}
	for _, track := range t.tracks {
		if id := track.ID; t.hasTrack(id) && t.hasProcess(track.Process) {
			track.ID = 0 // for the next in line
			kept[id] = b.AddTrack(track)
		}
	}
	for i := range t.Len() {
		s := t.At(i)
		track, ok := kept[s.Track]
		if ok && t.spanProblem(t.spans.row(i)) == "" {
			s.Track = track
			b.Add(&s)
		}
	}
	for a := range t.Allocations() {
		if t.hasProcess(a.Process) {
			b.AddAllocation(a)
		}
	}
	for d := range t.Damage() {
		b.AddDamage(d)
	}
	return b.Build()
}

// reportInvalid puts an error of Check first among the findings, and takes out any
// all-clear, since what was left out may have spoken against it.
func (s *Summary) reportInvalid(problem error) {
	group := new(evidence).summary(Process{Name: "whole trace", Unowned: true})
	group.Verdict = VerdictInvalid
	finding := Finding{
		Verdict: VerdictInvalid, Text: problem.Error(), Urgency: 2,
		Processes: []string{group.Name}, First: len(s.Processes),
	}
	s.Processes = append(s.Processes, group)
	s.Findings = slices.DeleteFunc(s.Findings, func(f Finding) bool { return f.Urgency == 0 })
	s.Findings = slices.Insert(s.Findings, 0, finding)
}
