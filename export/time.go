package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

func (p *page) time(s *model.Summary) {
	if len(s.Statistics) == 0 {
		return
	}
	p.heading("Where time went")
	unmeasured := false
	for _, category := range [...]model.Category{model.CategoryAPI, model.CategoryKernel} {
		stats, noun := statisticsOf(s, category), map[model.Category]string{model.CategoryAPI: "calls", model.CategoryKernel: "kernels"}[category]
		if len(stats) == 0 {
			continue
		}
		if stats[0].Measured > 0 {
			p.statistics(noun+" by time", slices.DeleteFunc(slices.Clone(first(stats, listed)), func(st model.Statistic) bool { return st.Measured == 0 }))
		}
		unmeasured = unmeasured || stats[0].Measured == 0
		if stats[0].Measured == 0 || len(stats) > listed {
			slices.SortStableFunc(stats, func(a, b model.Statistic) int { return cmp.Compare(b.Count, a.Count) })
			p.statistics(noun+" by count", first(stats, listed))
		}
	}
	if len(s.Slowest) > 0 {
		p.item(2, "slowest calls", model.Position{})
	}
	for _, c := range first(s.Slowest, listed) {
		text := fmt.Sprintf("%9s  %s", display.Duration(int64(c.Duration)), c.Name)
		if c.Bytes > 0 {
			text += " of " + display.Bytes(c.Bytes)
		}
		if c.Usual >= 0 {
			text += ", usually " + display.Duration(int64(c.Usual))
		}
		p.item(4, text, c.Position)
	}
	p.memory(s)
	if i := slices.IndexFunc(s.Processes, func(p model.ProcessSummary) bool { return p.RerunForTimes != "" }); unmeasured && i >= 0 {
		p.sentence(2, "Where there are only counts, the log has no times. To get them: "+s.Processes[i].RerunForTimes, model.Position{})
	}
}

func (p *page) statistics(title string, stats []model.Statistic) {
	p.item(2, title, model.Position{})
	for _, st := range stats {
		total := ""
		if st.Measured > 0 {
			total = display.Duration(int64(st.Total))
		}
		p.item(4, fmt.Sprintf("%9s %6d x %s", total, st.Count, st.Name), st.Position)
	}
}

func (p *page) memory(s *model.Summary) {
	var parts []string
	for _, c := range s.Copies {
		size := display.Count(c.Count, "copy")
		if c.Bytes > 0 {
			size = display.Bytes(c.Bytes) + " in " + size
		}
		parts = append(parts, strings.Replace(c.Direction, "unknown", "direction unknown", 1)+" "+size)
	}
	if len(parts) > 0 {
		p.sentence(2, "copied: "+strings.Join(parts, "; "), model.Position{})
	}
	if len(s.Processes) == 0 {
		return
	}
	most := slices.MaxFunc(s.Processes, func(a, b model.ProcessSummary) int { return cmp.Compare(a.PeakDeviceMemory, b.PeakDeviceMemory) })
	if most.PeakDeviceMemory > 0 {
		p.sentence(2, "peak device memory seen allocated: "+display.Bytes(int64(most.PeakDeviceMemory))+" ("+most.Name+")", model.Position{})
	}
}
