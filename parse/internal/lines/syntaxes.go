package lines

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// syntaxes follows which variant of each format each writer is in. Two ranks may print tables with different columns.
type syntaxes struct {
	formats  []*format.Format
	byWriter [][]*format.Format // by the indexes of writer and format; nil for a writer that has had no Next
}

// finish sets what the decoders need to know of lines, which come in their final order.
func (s *syntaxes) finish(lines []*scan.Line) {
	for _, l := range lines {
		l.Mended = l.Note != 0
		if l.Kind != scan.Record {
			continue
		}
		if l.Next != nil {
			s.adopt(l)
		}
		l.Syntax = s.of(l.Writer)[l.Format]
	}
}

func (s *syntaxes) of(w *scan.Writer) []*format.Format {
	if w.Index < len(s.byWriter) && s.byWriter[w.Index] != nil {
		return s.byWriter[w.Index]
	}
	return s.formats
}

func (s *syntaxes) adopt(l *scan.Line) {
	for len(s.byWriter) <= l.Writer.Index {
		s.byWriter = append(s.byWriter, nil)
	}
	own := &s.byWriter[l.Writer.Index]
	if *own == nil {
		*own = append(*own, s.formats...)
	}
	(*own)[l.Format] = l.Next
}
