package decode

import (
	"slices"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// SiftClaimed is Sift for the lines that an application's format has claimed. They are still the
// program's own text, and may report its end. It returns the lines with a record after each that does.
func SiftClaimed(lines []*scan.Line, formats []*format.Format) []*scan.Line {
	if !slices.ContainsFunc(formats, func(f *format.Format) bool { return f.Application }) {
		return lines
	}
	all := make([]*scan.Line, 0, len(lines))
	var text scan.Line
	for _, l := range lines {
		all = append(all, l)
		if l.Kind != scan.Record || !formats[l.Format].Application {
			continue
		}
		text = scan.Line{Writer: l.Writer, Kind: scan.Output, Stamp: l.Stamp}
		text.Text, text.Number = l.Text, l.Number
		sifted := [...]*scan.Line{&text}
		Sift(sifted[:], formats)
		if sifted[0] != &text {
			all = append(all, sifted[0])
		}
	}
	return all
}
