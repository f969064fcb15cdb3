package export

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-json"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

// SummaryJSON writes all of s, with names whole. Control characters are escaped,
// so the text is safe on a terminal too.
func SummaryJSON(w io.Writer, s *model.Summary) error { return writeJSON(w, s) }

func writeJSON[T *model.Summary | *model.Diff](w io.Writer, value T) error {
	text, err := json.MarshalIndentWithOption(value, "", "  ", json.DisableHTMLEscape())
	if err != nil {
		return err
	}
	var b bytes.Buffer
	for _, r := range string(text) { // JSON itself lets DEL, C1 and bidi controls through
		if r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	b.WriteByte('\n')
	_, err = b.WriteTo(w)
	return err
}

// SummaryCSV writes the statistics of one category with rocprof's columns.
// Calls counts the measured spans of a name. Where there are none, it counts
// all, and the other cells are empty.
func SummaryCSV(w io.Writer, s *model.Summary, category model.Category) error {
	stats := statisticsOf(s, category)
	var total model.Time
	for _, st := range stats {
		total += st.Total
	}
	rows := [][]string{{"Name", "Calls", "TotalDurationNs", "AverageNs", "Percentage", "MinNs", "MaxNs", "StdDev"}}
	whole := func(n model.Time) string { return strconv.FormatInt(int64(n), 10) }
	fraction := func(v float64) string { return strconv.FormatFloat(v, 'f', 6, 64) }
	for _, st := range stats {
		row := []string{cell(st.Name), strconv.FormatInt(cmp.Or(st.Measured, st.Count), 10), "", "", "", "", "", ""}
		if st.Measured > 0 {
			row = append(row[:2], whole(st.Total), fraction(float64(st.Total)/float64(st.Measured)),
				fraction(100*float64(st.Total)/float64(max(total, 1))), whole(st.Min), whole(st.Max), fraction(st.StdDev))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// cell keeps a spreadsheet from taking log text for a formula.
func cell(s string) string {
	s = display.Safe(s)
	if text := strings.TrimLeft(s, " "); text != "" && strings.IndexByte("=+-@", text[0]) >= 0 {
		return "'" + s
	}
	return s
}

func statisticsOf(s *model.Summary, category model.Category) (stats []model.Statistic) {
	for _, st := range s.Statistics {
		if st.Category == category.String() {
			stats = append(stats, st)
		}
	}
	return stats
}
