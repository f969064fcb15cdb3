package lines

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// The mender learns the shapes of a log only when a line is in doubt, and asks them about it.

// study learns the shapes of the window's sound lines, once, and reports whether it did now.
func (m *mender) study() bool {
	if m.studied || m.credit <= 0 {
		return false
	}
	m.studied = true
	for i := range m.lines {
		l := &m.lines[i]
		st := m.stream(l.Writer)
		if st.pieceMode && i >= m.at {
			break // any long line from here on may be two writers' halves
		}
		if !l.Sound() || l.Learned || l.Taken || l.Unended {
			continue
		}
		if i+1 < len(m.lines) {
			next := &m.lines[i+1]
			if next.Kind < scan.Record && l.Is == format.Open && (next.Kind == scan.Output || l.Process() != 0) || st.confirmed() && next.Process() != l.Process() {
				continue
			}
		}
		m.shapes.learn(l)
		m.credit -= int64(len(l.Raw))
	}
	return true
}

// fit rates a line.
func (m *mender) fit(l *Line) fit { return m.fitApartFrom(l, l) }

// fitApartFrom rates l without regard to what was learned from source, which may
// be nil. It learns more shapes first if that could help.
func (m *mender) fitApartFrom(l, source *Line) fit {
	if l.Is < format.Open || l.Junk {
		return fitNone
	}
	for {
		own, vouchers := "", uint8(1)
		if source != nil && source.Learned {
			if own = source.Raw; threadOf(source) == threadOf(l) {
				vouchers++
			}
		}
		f := m.shapes.fit(l.Raw, own)
		if f > fitGrammar && m.shapes.threads.of(threadOf(l)) < vouchers { // half of one pid and half of another
			f = fitGrammar
		}
		if f == fitExact || !m.study() {
			return f
		}
	}
}

// isFragment reports whether l is surely part of a record.
func (m *mender) isFragment(l *Line) bool {
	return m.judged.IsFragment(l)
}

// beginsRecord reports whether l, at which no grammar sees a record, may be the first few bytes of one.
func (m *mender) beginsRecord(l *Line) bool {
	return m.shapes.begins(l.Raw) || m.study() && m.shapes.begins(l.Raw)
}
