package model

import (
	"cmp"
	"slices"
	"strings"
)

// An ending is the errors on the console of one process that it has not been seen to outlive.
type ending struct {
	reports []sighting
	signs   signsOfLife // in the output since the last of them
	// doubted is the latest report that was outlived, if it looked fatal. Other processes may have printed what came after it.
	doubted  []sighting
	outlived []sighting // all that were
}

// lastWork is the latest call, kernel or collective of a process.
type lastWork struct {
	id SpanID
	Position
	row int // in the part in hand, plus one
}

func (w *lastWork) saw(row int, id SpanID) {
	if id > w.id {
		w.id, w.row = id, row+1
	}
}

func (w *lastWork) endPart(t *Trace) {
	if w.row != 0 {
		w.Position, w.row = t.At(w.row-1).Position, 0
	}
}

// follows reports whether the work came after a report. Ids tell only among the lines of one writer, and a rank may have several.
func (w *lastWork) follows(r *sighting) bool {
	if w.File == r.File && w.Line != r.Line {
		return w.Line > r.Line
	}
	return w.id > r.id
}

// worksAfter reports whether a kernel or a collective follows a report.
func (e *evidence) worksAfter(r *sighting) bool {
	return e.lastWork.follows(r) || e.lastCollective.File == r.File && e.lastCollective.follows(r)
}

// appendReport keeps the first reports of a long list, which hold its cause, and the last ones.
func appendReport(reports []sighting, r sighting) []sighting {
	const kept = 5 * maxListed // at each end
	if len(reports) >= 3*kept {
		reports = slices.Concat(reports[:kept], reports[2*kept:])
	}
	return append(reports, r)
}

// words returns what a report says, without the prefixes of its line.
func (a *sighting) words() string { return cmp.Or(a.Result, strings.TrimSpace(a.Text), a.Name) }

func (a *sighting) message() *Message { return &Message{a.words(), 1, a.Position} }

// isLoneWord reports whether the report is only the name of a signal, which a program may print for its own reasons.
func (a *sighting) isLoneWord() bool { return a.Name == ErrorSignal && a.fatal == FatalPerhaps }

// addFatal takes an error.
func (e *evidence) addFatal(t *Trace, i int) {
	report := sightingOf(t, i)
	if !IsErrorKind(report.Name) { // it is a line of a runtime's log
		e.addError(report.Text, report.Position)
		if !isReport(new(t.At(i))) {
			e.fatal = report
		}
		return
	}
	e.output.add(i)
	if t.At(i).Status == StatusNegative {
		e.outlive([]sighting{report})
		return
	}
	e.ending.add(report)
}

// outlive lists reports among the errors that did not end the process.
func (e *evidence) outlive(reports []sighting) {
	for _, r := range reports {
		e.ending.outlived = appendReport(e.ending.outlived, r)
	}
}

func (en *ending) add(report sighting) {
	if report.Name == ErrorExit && len(en.reports) == 0 {
		en.reports = en.doubted
	}
	en.reports, en.doubted, en.signs = appendReport(en.reports, report), nil, signsOfLife{}
}

// mayBeOutlived reports whether there are reports, and later output could show that they ended nothing.
func (en *ending) mayBeOutlived() bool { return len(en.reports) > 0 && !en.has(FatalSurely) }

func (en *ending) has(fatal string) bool {
	return slices.ContainsFunc(en.reports, func(r sighting) bool { return r.fatal == fatal })
}

// read takes output that follows the reports. It gives them up, and returns them, if it shows that the process went on.
func (en *ending) read(output string) (outlived []sighting) {
	isLoneWord := len(en.reports) == 1 && en.reports[0].isLoneWord()
	needed := enoughAfterCaught
	if en.has(FatalLikely) {
		needed = enoughAfterUncaught
	}
	for line := range strings.Lines(output) {
		en.signs.add(line)
		if en.signs.weight() < needed && (!isLoneWord || en.signs.lines < shownLines) {
			continue
		}
		outlived, en.reports = en.reports, nil
		if isLoneWord { // it was the program's own
			return nil
		}
		if needed == enoughAfterUncaught {
			en.doubted = outlived
		}
		return outlived
	}
	return nil
}

// firstCause returns the index of the report that the others follow from. That is the
// first, unless a later one gives the reason for it, as the kernel's does for "Killed".
func firstCause(reports []sighting) int {
	first := func(kinds ...string) int {
		return slices.IndexFunc(reports, func(r sighting) bool { return slices.Contains(kinds, r.Name) })
	}
	cause := max(slices.IndexFunc(reports, func(r sighting) bool { return r.Name != ErrorExit }), 0)
	reason := -1
	switch reports[cause].Name {
	case ErrorSignal, ErrorInterrupt:
		reason = first(ErrorHostMemory, ErrorTimeLimit, ErrorStopped)
	case ErrorException, ErrorAbort:
		reason = first(ErrorHostMemory, ErrorGPUMemory)
	}
	return max(cause, reason)
}

// lastReports splits the reports of the ending into those that the process's calls show it to have outlived, and the rest.
func (e *evidence) lastReports(end Time) (outlived, last []sighting) {
	for _, r := range e.ending.reports {
		var goesOn bool
		switch {
		case r.claimed:
		case r.Name == ErrorSignal:
			goesOn = e.lastCall.follows(&r) || e.worksAfter(&r)
		case r.fatal != FatalSurely:
			goesOn = e.worksAfter(&r) || e.lastCall.follows(&r) && !e.endsAfter(&r, end)
		}
		switch {
		case !goesOn:
			last = append(last, r)
		case !r.isLoneWord():
			outlived = append(outlived, r)
		}
	}
	return outlived, last
}

// describeEnd fills in the error or the signal that a process ends with, and their echoes.
func (e *evidence) describeEnd(s *ProcessSummary, end Time) {
	outlived, reports := e.lastReports(end)
	if e.endsAfter(&e.fatal, end) {
		s.FatalError = &Message{cmp.Or(e.fatal.Text, e.fatal.Name), 1, e.fatal.Position}
	}
	if at := slices.IndexFunc(reports, func(r sighting) bool { return r.Name == ErrorSignal }); at >= 0 {
		s.Signal = reports[at].message()
	}
	if len(reports) > 0 && len(s.Faults) == 0 && s.FatalError == nil {
		at := firstCause(reports)
		cause := reports[at]
		reports = slices.Delete(reports, at, at+1)
		s.takeCause(&cause, reports)
		if cause.Name == ErrorInterrupt {
			outlived = append(outlived, cause)
		}
	}
	s.Outlived, s.Aftermath = tally(slices.Concat(e.ending.outlived, outlived)), tally(slices.Concat(e.retold, reports))
	s.InKernelLog = e.isOnlyInKernelLog()
}

// wasStopped reports whether its error tells only how the process ended. A hang or another's failure may be why.
func (p *ProcessSummary) wasStopped() bool {
	return p.ErrorKind == ErrorTimeLimit || p.ErrorKind == ErrorStopped || p.ErrorKind == ErrorExit
}

func (p *ProcessSummary) takeCause(cause *sighting, echoes []sighting) {
	if cause.Name == ErrorInterrupt {
		return
	}
	if cause.Name != ErrorSignal {
		p.FatalError, p.ErrorKind = cause.message(), cause.Name
	}
	for _, r := range echoes {
		endsChain := r.Name == ErrorException && cause.Name != ErrorGPUMemory && r.Line > cause.Line
		if endsChain && !sameWords(r.words(), cause.words()) {
			p.LastException = r.message()
		}
	}
}

// tally lists reports, and counts together those that differ only in their numbers.
func tally(reports []sighting) []Message {
	messages := []Message{}
	for _, r := range reports {
		at := slices.IndexFunc(messages, func(m Message) bool { return sameWords(m.Text, r.words()) })
		if at >= 0 {
			messages[at].Count++
		} else if len(messages) < maxListed {
			messages = append(messages, *r.message())
		}
	}
	return messages
}
