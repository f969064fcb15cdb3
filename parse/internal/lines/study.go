package lines

// The mender learns the shapes of a log only when a line is in doubt, and asks them about it.

// study learns the shapes of the window's sound lines, once, and reports whether it did now.
func (m *mender) study() bool {
	if m.studied || m.credit <= 0 {
		return false
	}
	m.studied = true
	for i := range m.lines {
		l := &m.lines[i]
		st := &l.Writer.stream
		if st.pieceMode && i >= m.at {
			break // any long line from here on may be two writers' halves
		}
		if !l.good() || l.learned || l.taken || l.unended {
			continue
		}
		if i+1 < len(m.lines) {
			next := &m.lines[i+1]
			if next.Kind < Record && l.Verdict == Open && (next.Kind == Output || l.PID != 0) || st.confirmed() && next.PID != l.PID {
				continue
			}
		}
		m.shapes.learn(l)
		m.credit -= int64(len(l.raw))
	}
	return true
}

// fit rates a line.
func (m *mender) fit(l *Line) fit { return m.fitApartFrom(l, l) }

// fitApartFrom rates l without regard to what was learned from source, which may
// be nil. It learns more shapes first if that could help.
func (m *mender) fitApartFrom(l, source *Line) fit {
	if l.Verdict < Open || l.junk {
		return fitNone
	}
	for {
		own, vouchers := "", uint8(1)
		if source != nil && source.learned {
			if own = source.raw; threadOf(&source.Head) == threadOf(&l.Head) {
				vouchers++
			}
		}
		f := m.shapes.fit(l.raw, own)
		if f > fitGrammar && m.shapes.threads.of(threadOf(&l.Head)) < vouchers { // half of one pid and half of another
			f = fitGrammar
		}
		if f == fitExact || !m.study() {
			return f
		}
	}
}

// isFragment reports whether l is surely part of a record.
func (m *mender) isFragment(l *Line) bool {
	if l.fragment == 0 {
		if l.fragment = -1; l.Kind != Blank && !l.usual && m.judged.isFragment(l.Text) {
			l.fragment = 1
		}
	}
	return l.fragment > 0
}

// beginsRecord reports whether l, at which no grammar sees a record, may be the first few bytes of one.
func (m *mender) beginsRecord(l *Line) bool {
	return m.shapes.begins(l.raw) || m.study() && m.shapes.begins(l.raw)
}
