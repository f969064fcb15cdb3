package collective

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// communicators is the Folder of NCCL's lines. It names each communicator alike on all its ranks, and counts its calls.
type communicators struct {
	processes map[processKey]*process
	kernels   kernels
	// startsEarly says that this version prints START before the ranks have met.
	startsEarly bool
}

type processKey struct {
	host string
	pid  int64
}

// A process holds the communicators of one process, since a pointer means nothing outside it.
type process struct {
	byPointer map[uint64]*communicator
	uses      map[string]int // how often each name has been given for each rank
}

// A communicator is one rank's end of a communicator.
type communicator struct {
	name       string
	rank, size int64 // the rank is -1 if unknown
	isReady    bool

	// from says how its calls get their places. It is "" once they can get none.
	from    string
	calls   int64
	opCount int64 // of the latest call; -1 before the first
	// isSteady says that opCount has risen by one with each call.
	isSteady bool
	// mayLack says that a call may be missing. The next one's opCount will tell.
	mayLack bool
}

// maxCommunicators bounds those of one process, in a log that never closes any.
const maxCommunicators = 1 << 14

func newCommunicators() *communicators { return &communicators{processes: map[processKey]*process{}} }

func (cs *communicators) Fold(r *format.Record, out *format.Records) {
	switch r.Form {
	case formCall:
		cs.processOf(r).call(r, out)
	case formCommunicator:
		cs.step(r, out)
	case formKernel:
		cs.kernels.fold(r, out)
		return
	case formInfo:
		cs.readVersion(r.Text)
	}
	out.Pass(r)
}

// Flush stops counting where lines are missing.
func (cs *communicators) Flush(why format.Break, out *format.Records) bool {
	if why < format.Gap {
		return false
	}
	for _, p := range cs.processes {
		p.lose()
	}
	cs.kernels.flush(out)
	return false
}

// readVersion reads "NCCL version 2.26.2+cuda12.2" and "RCCL version : 2.27.7-HEAD:0d2c4fd".
func (cs *communicators) readVersion(text string) {
	const firstToStartEarly = 23
	if lex.At(text, 1, "CCL version ") {
		minor, _ := numberAfter(text, " 2.")
		cs.startsEarly = minor >= firstToStartEarly
	}
}

func (cs *communicators) processOf(r *format.Record) *process {
	p := cs.processes[processKey{r.Host, r.PID}]
	if p == nil {
		p = &process{byPointer: map[uint64]*communicator{}, uses: map[string]int{}}
		cs.processes[processKey{strings.Clone(r.Host), r.PID}] = p
	}
	return p
}

// step makes a report of a line on the life of a communicator.
func (cs *communicators) step(r *format.Record, out *format.Records) {
	line, _ := readCommunicator(r.Text)
	p := cs.processOf(r)
	c := p.byPointer[line.pointer]
	var says string
	switch line.step {
	case "Init START":
		c, says = p.open(&line), model.SaysMet
		if cs.startsEarly && !strings.Contains(line.details, " parent ") { // a split has met its parent's ranks by now
			says = model.SaysArrived
		}
	case "Init COMPLETE":
		if c == nil || c.isReady {
			c = p.open(&line)
		}
		c.isReady, says = true, model.SaysReady
	case "Destroy COMPLETE", "Abort COMPLETE":
		delete(p.byPointer, line.pointer)
		says = model.SaysClosed
	default:
		return
	}
	r.Name = line.step
	makeReport(r, says, out)
	addInt(r, model.ArgGroupRank, line.rank)
	addInt(r, model.ArgGroupSize, line.size)
	if c != nil {
		addText(r, model.ArgCommunicator, c.name)
	}
	if says != model.SaysClosed && !strings.Contains(line.details, " parent ") {
		offerRank(r, line.rank, line.size, out)
	}
}

// offerRank tells of the process's rank in a communicator, which is its global rank if that holds the whole job.
func offerRank(r *format.Record, rank, size int64, out *format.Records) {
	fact := out.New(format.Fact)
	fact.File, fact.Line, fact.PID, fact.Host = r.File, r.Line, r.PID, r.Host
	fact.Name, fact.Text = format.FactGroupRank, fmt.Sprintf("%d/%d", rank, size)
}

// open starts a communicator. Those that look alike are told apart by their order, which is the same on all ranks.
func (p *process) open(line *communicatorLine) *communicator {
	name := p.nameOf(line)
	use := name + " " + strconv.FormatInt(line.rank, 10)
	p.uses[use]++
	if n := p.uses[use]; n > 1 {
		name += " #" + strconv.Itoa(n)
	}
	return p.add(line.pointer, &communicator{name: name, rank: line.rank, size: line.size, from: model.SequenceCounted})
}

func (p *process) add(pointer uint64, c *communicator) *communicator {
	if len(p.byPointer) == maxCommunicators || len(p.uses) > maxCommunicators {
		clear(p.byPointer)
		clear(p.uses)
	}
	c.opCount, c.isSteady = -1, true
	p.byPointer[pointer] = c
	return c
}

// nameOf names a split by what NCCL hashes for it, since most versions print no id for one.
func (p *process) nameOf(line *communicatorLine) string {
	parent := p.byPointer[lex.Pointer(lex.After(line.details, " parent "))]
	color, isSplit := numberAfter(line.details, " color ")
	if parent != nil && isSplit {
		count, counted := numberAfter(line.details, "Count ") // splitCount or childCount
		if counted {
			return fmt.Sprintf("%s split %d color %d", parent.name, count, color)
		}
		return fmt.Sprintf("%s color %d", parent.name, color)
	}
	if id := lex.Between(line.details, " commId ", ' '); id != "" {
		return strings.Clone(id)
	}
	if isSplit {
		return fmt.Sprintf("of %d ranks, color %d", line.size, color)
	}
	return fmt.Sprintf("of %d ranks", line.size)
}

// call gives a call its communicator and its place there.
func (p *process) call(r *format.Record, out *format.Records) {
	size, isWhole := intOf(r, model.ArgGroupSize)
	if !isWhole {
		p.lose()
		return
	}
	c := p.byPointer[r.Out]
	if c == nil || c.size != size {
		name := fmt.Sprintf("of %d ranks, set up before the log", size)
		c = p.add(r.Out, &communicator{name: name, rank: -1, size: size, from: model.SequenceAssumed})
		p.refuseTwins(c)
		if rank, isTold := intOf(r, model.ArgGroupRank); isTold {
			offerRank(r, rank, size, out)
		}
	}
	r.Out, c.isReady = 0, true
	addText(r, model.ArgCommunicator, c.name)
	_, hasRank := intOf(r, model.ArgGroupRank)
	if !hasRank && c.rank >= 0 {
		addInt(r, model.ArgGroupRank, c.rank)
	}
	opCount, _ := intOf(r, argOpCount)
	c.follow(opCount, isPointToPoint(r.Name))
	switch {
	case isPointToPoint(r.Name):
	case c.from == model.SequenceCounted && c.isSteady && opCount > 0:
		placeCall(r, c.name, c.calls, model.SequenceConfirmed)
	case c.from == model.SequenceCounted:
		placeCall(r, c.name, c.calls, c.from)
	case c.from == model.SequenceAssumed:
		placeCall(r, c.name, opCount+1, c.from)
	}
}

// refuseTwins gives no places in two communicators that the log cannot tell apart.
func (p *process) refuseTwins(c *communicator) {
	for _, other := range p.byPointer {
		if other != c && other.name == c.name {
			other.from, c.from = "", ""
		}
	}
}

// follow counts a call. NCCL's own count may stand still, but it never skips unless a line is missing.
func (c *communicator) follow(opCount int64, pointToPoint bool) {
	isFirstOfExcerpt := c.opCount < 0 && c.from == model.SequenceAssumed
	step := opCount - c.opCount
	if isFirstOfExcerpt {
		step = 1
	}
	if c.from == model.SequenceCounted && (step > 1 || c.mayLack && step != 1) {
		c.from = model.SequenceAssumed
	}
	c.mayLack = false
	c.opCount = opCount
	c.isSteady = c.isSteady && step >= 1 && !pointToPoint
	if !pointToPoint {
		c.calls++
	}
	if c.from == model.SequenceAssumed && !c.isSteady {
		c.from = ""
	}
}

// lose says that a call of the process may be missing.
func (p *process) lose() {
	for _, c := range p.byPointer {
		c.lose()
	}
}

func (c *communicator) lose() {
	c.mayLack = true
	if !c.isSteady {
		c.from = ""
	}
}
