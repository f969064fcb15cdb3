package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

// A ranking is the statistics of one category.
type ranking struct {
	category model.Category
	noun     string
	byCount  bool // a second table shows the most frequent, even where there are times
}

// tables has the categories that a summary and a diff show, in their order.
var tables = []ranking{
	{model.CategoryAPI, "calls", true},
	{model.CategoryKernel, "kernels", true},
	{model.CategoryCopy, "copies", false},
	{model.CategoryMarker, "marker ranges", false},
	{model.CategoryCollective, "collectives", false},
	{model.CategoryOperator, "operators", false},
	{model.CategoryFrame, "Python functions", false},
}

func (p *page) time(s *model.Summary) {
	if len(s.Statistics) == 0 {
		return
	}
	p.heading("Where time went")
	p.devices(s)
	p.stragglers(s.Stragglers)
	p.whatIsAddedUp(s)
	unmeasured := false
	for _, t := range tables {
		stats := statisticsOf(s, t.category)
		if len(stats) == 0 || t.category == model.CategoryCopy { // they have a line of their own, by direction
			continue
		}
		p.table(t, stats)
		unmeasured = unmeasured || t.byCount && stats[0].Measured == 0
	}
	p.slowest(s.Slowest)
	p.memory(s)
	i := slices.IndexFunc(s.Processes, func(p model.ProcessSummary) bool { return p.RerunForTimes != "" })
	if unmeasured && i >= 0 {
		p.sentence(2, "Where there are only counts, the log has no times. To get them: "+s.Processes[i].RerunForTimes, model.Position{})
	}
}

// whatIsAddedUp says so when the tables are not of one process.
func (p *page) whatIsAddedUp(s *model.Summary) {
	var names []string
	for _, process := range s.Processes {
		if !process.Unowned {
			names = append(names, process.Name)
		}
	}
	switch {
	case s.Runs > 1:
		p.sentence(2, fmt.Sprintf(`The tables add up what seem to be %d separate runs (%s). To compare two, use "tracemend diff".`,
			s.Runs, display.List(names, listed)), model.Position{})
	case len(names) > 1:
		p.sentence(2, fmt.Sprintf("The tables add up all %d processes.", len(names)), model.Position{})
	}
}

func (p *page) table(t ranking, stats []model.Statistic) {
	if t.category == model.CategoryMarker { // a mark is no range
		stats = slices.DeleteFunc(stats, func(st model.Statistic) bool { return st.Measured > 0 && st.Max == 0 })
	}
	if len(stats) == 0 {
		return
	}
	rows, isMeasured := p.rows(listed), stats[0].Measured > 0
	if isMeasured {
		longest := slices.Clone(first(stats, rows))
		p.statistics(t.noun+" by time", slices.DeleteFunc(longest, func(st model.Statistic) bool { return st.Measured == 0 }))
	}
	if !isMeasured || t.byCount && len(stats) > min(rows, listed) {
		slices.SortStableFunc(stats, func(a, b model.Statistic) int { return cmp.Compare(b.Count, a.Count) })
		p.statistics(t.noun+" by count", first(stats, rows))
	}
}

func (p *page) statistics(title string, stats []model.Statistic) {
	p.item(2, title, model.Position{})
	for _, st := range stats {
		total := ""
		if st.Measured > 0 {
			total = duration(st.Total)
		}
		p.named(4, fmt.Sprintf("%9s %6d x ", total, st.Count), st.Name, st.Position)
	}
}

func (p *page) slowest(calls []model.SlowCall) {
	if len(calls) > 0 {
		p.item(2, "slowest calls", model.Position{})
	}
	for _, c := range first(calls, p.rows(listed)) {
		text := fmt.Sprintf("%9s  %s", duration(c.Duration), c.Name)
		if c.Bytes > 0 {
			text += " of " + display.Bytes(c.Bytes)
		}
		if c.Usual >= 0 {
			text += ", usually " + duration(c.Usual)
		}
		p.item(4, text, c.Position)
	}
}

func duration(t model.Time) string { return display.Duration(int64(t)) }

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
