package decode

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// Sift shows the lines of output to the formats that have a Sift, and puts a record in the place of each that one matches.
func Sift(lines []*scan.Line, formats []*format.Format) {
	for index, f := range formats {
		if f.Sift == nil {
			continue
		}
		for i, l := range lines {
			if l.Kind != scan.Output {
				continue
			}
			match := f.Sift(l.Text)
			if match.Is == format.None {
				continue
			}
			record := *l // mending may still be reading l
			record.Kind, record.Match, record.Format, record.Syntax = scan.Record, match, uint8(index), f
			lines[i] = &record
		}
	}
}
