package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// Account returns a few sentences on what was read and what was mended.
// They hold file names as they are.
func Account(s *model.Summary) []string {
	formats, n := Totals(s)
	processes, start, end := int64(0), model.NoEnd, model.Time(0)
	for _, p := range s.Processes {
		if !p.Unowned {
			processes++
		}
		if !p.Unowned && !p.Untimed {
			start, end = min(start, p.Start), max(end, p.End)
		}
	}
	span := "no times"
	if start <= end {
		span = fmt.Sprintf("%s from %.6f s", Duration(int64(end-start)), float64(start)/1e9)
	}
	account := []string{
		fmt.Sprintf("%s: %s, %s, %s", strings.Join(formats, ", "), Count(int64(len(s.Inputs)), "file"), Count(processes, "process"), span),
		fmt.Sprintf("%s: %s, %d output, %d damaged, %d blank or wrapper", Count(n.Total, "line"), Count(n.Records, "record"), n.Output, n.Damaged, n.Wrapper),
	}
	var passed []string
	for _, in := range s.Inputs {
		if len(in.Formats) == 0 {
			passed = append(passed, in.Name)
		}
	}
	if len(passed) > 0 {
		account = append(account, fmt.Sprintf("passed over %s with no records: %s", Count(int64(len(passed)), "file"), List(passed, 3)))
	}
	account = append(account, misses(s.Inputs, formats)...)
	for _, d := range s.Damage {
		line := fmt.Sprintf("damage: %d x %s, first at %s", d.Count, d.Kind, d.Where())
		if d.Kind == model.DamageDropped {
			line += "; rerun with RAY_DEDUP_LOGS=0"
		}
		account = append(account, line)
	}
	return account
}

// Totals returns the formats and the lines of all inputs together.
func Totals(s *model.Summary) (formats []string, n model.Lines) {
	for _, in := range s.Inputs {
		for _, format := range in.Formats {
			if !slices.Contains(formats, format) {
				formats = append(formats, format)
			}
		}
		n.Total, n.Records, n.Output = n.Total+in.Lines.Total, n.Records+in.Lines.Records, n.Output+in.Lines.Output
		n.Damaged, n.Wrapper = n.Damaged+in.Lines.Damaged, n.Wrapper+in.Lines.Wrapper
	}
	return formats, n
}
