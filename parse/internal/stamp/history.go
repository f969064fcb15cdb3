package stamp

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

type process struct {
	writer *scan.Writer
	id     int64 // 0 if unknown
	chain  format.Chain
}

// mayBe reports whether nothing tells the two apart.
func (p process) mayBe(other process) bool {
	eitherUnknown := p.id == 0 || other.id == 0
	if p.id == 0 && other.id == 0 {
		return p.writer == other.writer && p.chain == other.chain
	}
	return p.writer == other.writer && (p.id == other.id || eitherUnknown)
}

type stamp struct {
	process
	tid  uint64
	time model.Time
}

func stampOf(l *scan.Line) stamp {
	return stamp{process{l.Writer, l.Process(), l.Chain}, l.TID, l.Time}
}

const (
	recentStamps = 256     // several blocks of other writers
	maxProcesses = 1 << 16 // bounds the memory for older stamps
	sampleEvery  = 16      // an older stamp need not be its process's very last
)

// A history holds the stamps of one clock that were taken as right.
type history struct {
	latest model.Time
	recent *[recentStamps]stamp // a ring
	count  int
	// older has a late time of each process, for when others have filled recent.
	older map[process]model.Time
}

func (h *history) add(s stamp) {
	if h.recent == nil {
		h.recent, h.older = new([recentStamps]stamp), map[process]model.Time{}
	}
	oldest := &h.recent[h.count%recentStamps]
	h.count++
	if h.count%sampleEvery == 0 && oldest.id != 0 && len(h.older) < maxProcesses {
		h.older[oldest.process] = oldest.time
	}
	*oldest, h.latest = s, s.time
}

func (h *history) size() int { return min(h.count, recentStamps) }

// at returns a recent stamp. The latest has the age 0.
func (h *history) at(age int) stamp { return h.recent[(h.count-1-age)%recentStamps] }
