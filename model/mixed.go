package model

// mixedRemark ends an alarming finding on a process that stands for several.
const mixedRemark = "; several processes are mixed in this log and cannot be told apart"

// markMixed takes out what holds only for a single process.
func (p *ProcessSummary) markMixed() {
	p.Mixed, p.PeakDeviceMemory = true, 0
	for i := range p.Faults {
		p.Faults[i].Location = "" // the block may be another process's
	}
}
