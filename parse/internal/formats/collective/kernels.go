package collective

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// kernels pairs the launches and ends of RCCL's kernel trace. Each block of a kernel
// logs its own. The first block, which always runs, stands for the kernel.
type kernels struct{ open []launch }

// A launch waits for its end.
type launch struct {
	format.Record
	mark mark
}

// A mark is a line of the kernel trace.
type mark struct {
	time        model.Time
	rank, block int64
	kind        string // KL for a launch, KE for an end
	device      string
	kernel      string
}

// maxLaunches bounds the kernels whose ends have not come. A GPU runs few at once.
const maxLaunches = 1 << 10

// readMark reads these messages. The time is the GPU's own.
//
//	## [170260.348587] [06:00] 000002 KL HWID 42300330 ncclDevFunc_AllReduce_RING_LL_Sum_double nw 4 bi 0 nc 0 busId bf000 nRanks 8
//	## [170260.348703] [06:00] 000002 KE busId bf000 nRanks 8
func readMark(text string) (m mark, valid bool) {
	c := cursor{text: text, at: lex.Spaces(text, len("## ["))}
	m.time = readSeconds(&c, "")
	m.rank, m.block = c.number("] ["), c.number(":")
	words := strings.Fields(lex.After(c.rest(), "] "))
	isKernel := func(word string) bool { return strings.Contains(word, "_") }
	if c.failed || len(words) < 2 || !strings.Contains(text, " nRanks ") {
		return m, false
	}
	m.kind, m.device, m.kernel = words[1], lex.Between(text, " busId ", ' '), "RCCL kernel"
	if at := slices.IndexFunc(words, isKernel); at >= 0 {
		m.kernel = words[at]
	}
	return m, true
}

func (ks *kernels) fold(r *format.Record, out *format.Records) {
	m, valid := readMark(r.Text)
	r.Name = "RCCL kernel trace"
	if !valid || m.block != 0 {
		out.Pass(r)
		return
	}
	at := slices.IndexFunc(ks.open, func(l launch) bool {
		sameProcess := l.PID == r.PID && l.Host == r.Host
		return sameProcess && l.mark.rank == m.rank && l.mark.device == m.device
	})
	switch {
	case m.kind == "KE" && at >= 0 && ks.open[at].mark.time <= m.time:
		ks.open[at].end(m.time, out)
		ks.open = slices.Delete(ks.open, at, at+1)
	case m.kind == "KL" && len(ks.open) < maxLaunches:
		if at >= 0 { // its end is missing
			*out.New(format.Instant) = ks.open[at].Record
			ks.open = slices.Delete(ks.open, at, at+1)
		}
		ks.hold(r)
	default:
		out.Pass(r)
	}
}

func (ks *kernels) hold(r *format.Record) {
	l := launch{Record: *r}
	l.Host, l.Text = strings.Clone(r.Host), strings.Clone(r.Text)
	l.mark, _ = readMark(l.Text)
	ks.open = append(ks.open, l)
}

// end adds the kernel that ran from the launch until a time.
func (l *launch) end(at model.Time, out *format.Records) {
	r := out.New(format.Span)
	r.File, r.Line, r.Place, r.PID, r.Host = l.File, l.Line, l.Place, l.PID, l.Host
	r.Time, r.End, r.Clock, r.Flags = l.mark.time, at, format.Own, format.Late
	r.Work = out.NewWork()
	r.Work.Category, r.Work.Name = model.CategoryKernel, l.mark.kernel
	r.Work.Site = format.Site{Device: format.UnknownSite, Queue: format.UnknownSite, Lane: "RCCL kernels on bus " + l.mark.device}
}

// flush keeps the launches that have no end as messages. A thread prints them late, so that is no sign of a hang.
func (ks *kernels) flush(out *format.Records) {
	for i := range ks.open {
		*out.New(format.Instant) = ks.open[i].Record
	}
	ks.open = nil
}
