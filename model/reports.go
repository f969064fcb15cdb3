package model

import (
	"cmp"
	"slices"
	"strings"
)

// A fault is one event on a GPU. The driver and each runtime above it may report it, in their own words.
type fault struct {
	sighting
	wordings []string // of its reports
	located  bool
	location string
}

// reportLines is how far apart the reports of one fault lie at most, unless they share an address.
// A packet's dump and the lines of other threads come between them.
const reportLines = 100

// addFault takes the report of a fault.
func (e *evidence) addFault(report sighting) {
	for i := range e.faults {
		if f := &e.faults[i]; f.isRetoldBy(&report) {
			f.absorb(report)
			return
		}
	}
	if len(e.faults) < maxListed {
		e.faults = append(e.faults, fault{sighting: report, wordings: []string{wording(report.Text)}})
	}
}

// wording returns the first words of a report, which tell its emitter from others.
func wording(text string) string {
	words := strings.Fields(text)
	return strings.Join(words[:min(len(words), 3)], " ")
}

// isRetoldBy reports whether another emitter tells of the same fault. No emitter reports a fault twice.
func (f *fault) isRetoldBy(report *sighting) bool {
	otherKernel := f.Kernel != "" && report.Kernel != "" && f.Kernel != report.Kernel
	if f.Name != report.Name || otherKernel || slices.Contains(f.wordings, wording(report.Text)) {
		return false
	}
	if len(f.memory) > 0 && len(report.memory) > 0 {
		return f.sharesPage(report)
	}
	return f.File != report.File || report.Line-f.Line <= reportLines
}

func (f *fault) sharesPage(report *sighting) bool {
	return len(f.memory) > 0 && len(report.memory) > 0 && f.memory[0].Address/pageSize == report.memory[0].Address/pageSize
}

// absorb adds what a further report says. The fault goes by the first report that has an address or a kernel.
func (f *fault) absorb(report sighting) {
	f.wordings = append(f.wordings, wording(report.Text))
	saysMore := len(f.memory) == 0 && f.Kernel == "" && (len(report.memory) > 0 || report.Kernel != "")
	if saysMore {
		f.Position, f.Text = report.Position, report.Text
		f.Result = cmp.Or(report.Result, f.Result)
	}
	if len(f.memory) == 0 {
		f.memory, f.located = report.memory, false
	}
	f.Kernel, f.Result = cmp.Or(f.Kernel, report.Kernel), cmp.Or(f.Result, report.Result)
}

// claimFaults returns the evidence on each process, with the faults that name no process
// moved to the only one that reports the same address. It leaves all as it is.
func claimFaults(all []*evidence, processes []Process) []evidence {
	claimed := make([]evidence, len(all))
	for i, e := range all {
		claimed[i] = *e
		claimed[i].faults = slices.Clone(e.faults)
	}
	for _, group := range processes {
		if !group.Unowned {
			continue
		}
		var unclaimed []fault
		for _, stray := range claimed[group.ID].faults {
			owners := faultsRetoldBy(&stray.sighting, claimed, group.ID)
			if len(owners) == 1 {
				owners[0].absorb(stray.sighting)
			} else {
				unclaimed = append(unclaimed, stray)
			}
		}
		claimed[group.ID].faults = unclaimed
	}
	return claimed
}

// faultsRetoldBy returns the faults at the report's address and in its file, but for those of its own group.
func faultsRetoldBy(report *sighting, all []evidence, own ProcessID) (same []*fault) {
	for id := range all {
		for i := range all[id].faults {
			f := &all[id].faults[i]
			if ProcessID(id) != own && f.File == report.File && f.sharesPage(report) && f.isRetoldBy(report) {
				same = append(same, f)
			}
		}
	}
	return same
}
