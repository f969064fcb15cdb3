package roster

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// Cover widens a process to the times of one of its drawings.
func (p *Process) Cover(start, end model.Time) {
	if end == model.NoEnd {
		end = start
	}
	if !p.timed {
		p.first, p.Last.Time, p.timed = start, end, true
	}
	p.first, p.Last.Time = min(p.first, start), max(p.Last.Time, end)
	p.Writer.Placer.SawLate(start)
}

// TakeLegend takes what a file of drawings says of a process.
func (p *Process) TakeLegend(legend *format.Legend) {
	stated := legend.Process
	for _, text := range []*string{&stated.Name, &stated.Host, &stated.GPU, &stated.Runtime} {
		*text = strings.Clone(*text)
	}
	p.stated, p.Writer.Epoch = &stated, legend.Epoch
	p.Info.Rank, p.Info.HasRank, p.Info.Host = stated.Rank, stated.HasRank, stated.Host
}

// asStated is Describe for a process with a legend.
func (p *Process) asStated() model.Process {
	info := *p.stated
	info.ID, info.Clock = p.Info.ID, p.Info.Clock
	info.Start, info.End = 0, 0
	if p.timed {
		info.Start, info.End = p.first+p.Writer.Epoch, max(p.Last.Time+p.Writer.Epoch, 1)
	}
	return info
}
