package pair

import (
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A sequel is what a process did while some of its calls stayed open. When the log
// ends, it tells a call that hangs from one whose exit is merely not in the log.
type sequel struct {
	returns   int   // of outermost calls
	overtaken int   // how many of those were not the latest call to begin, as happens with threads
	latest    *Call // while it is open

	// These hold the call that began last, among those that returned while another was open.
	alike    map[likeness]model.SpanID
	progress [format.LayerDriver + 1]model.SpanID // launches and waits
	shutDown model.SpanID                         // 0 if there has been progress since

	habits habits
}

// A likeness is shared by calls that would block for the same reason.
type likeness struct{ name, queue uint64 }

const (
	// maxAlike bounds the memory for a log whose names are damaged, or whose queues never repeat.
	maxAlike = 1 << 12
	// A lost exit and a lost enter of one name fake an overlap. Threads that are really at work overlap more often.
	fakeOverlaps      = 4
	returnsPerOverlap = 50
	// enoughReturns is how many calls it takes before the lack of overlaps says anything.
	enoughReturns = 16
	// mostInnerCalls is more than a driver makes inside one of its own calls.
	mostInnerCalls = 16
)

func likenessOf(c *Call) likeness {
	l := likeness{name: intern.Hash(c.Name())}
	if c.Op() == format.Copy && c.Effect.Stream {
		l.queue = c.Effect.Queue
	}
	return l
}

// entered takes a call that begins on an idle thread.
func (s *sequel) entered(c *Call) {
	if before := s.latest; before != nil && c.Thread.IsLane() {
		before.endsRun = c.Op() == format.Start && before.Op() != format.Start
		// A watchdog's polls follow any call sooner or later.
		before.hasUsualSequel = !c.Op().Waits() && s.habits.follows(before, c)
	}
	s.habits.entered(c)
	s.latest = c
}

// returned takes a call that has just left its thread idle.
func (s *sequel) returned(c *Call) {
	s.returns++
	if c != s.latest {
		s.overtaken++
	}
	s.latest = nil
	s.habits.returned(c)
}

// passed takes a call that has returned while others stay open.
func (s *sequel) passed(c *Call, nature format.Nature) {
	if s.alike == nil || len(s.alike) >= maxAlike {
		s.alike = map[likeness]model.SpanID{}
	}
	like := likenessOf(c)
	s.alike[like] = max(s.alike[like], c.ID)
	switch {
	case nature == format.ShutsDown:
		s.shutDown = c.ID
	case (nature == format.WaitsForWork || c.Op() == format.Launch) && int(c.Layer) < len(s.progress):
		s.progress[c.Layer], s.shutDown = max(s.progress[c.Layer], c.ID), 0
	}
}

// forget takes a call that ends without an exit, since its memory will be reused.
func (s *sequel) forget(c *Call) {
	if s.latest == c {
		s.latest = nil
	}
}

// isSerial reports whether the calls have come one after the other, as a single thread's do.
func (s *sequel) isSerial() bool { return s.overtaken <= fakeOverlaps+s.returns/returnsPerOverlap }

// habits knows which calls a program makes after each one that gives the device work, where records name no thread.
type habits struct {
	seen  map[[2]uint64]bool // pairs of names, hashed
	after uint64             // the call that has just returned, if it is such a one
}

func (h *habits) returned(c *Call) {
	h.after = 0
	if c.Op().Submits() && c.Thread.IsLane() {
		h.after = intern.Hash(c.Name())
	}
}

func (h *habits) entered(c *Call) {
	if h.after == 0 {
		return
	}
	if h.seen == nil || len(h.seen) >= maxAlike {
		h.seen = map[[2]uint64]bool{}
	}
	h.seen[[2]uint64{h.after, intern.Hash(c.Name())}], h.after = true, 0
}

func (h *habits) follows(before, c *Call) bool {
	return before.Op().Submits() && h.seen[[2]uint64{intern.Hash(before.Name()), intern.Hash(c.Name())}]
}

// noteReturn takes a call whose exit has come, and that is off its thread. lone says that its enter is not in the log.
func (cs *Calls) noteReturn(c *Call, lone bool) {
	if outer := c.Thread.Top(); outer != nil {
		outer.innerCalls++
		return
	}
	if lone {
		cs.sequel.entered(c)
	}
	cs.sequel.returned(c)
	if len(cs.threads.busy) > 0 {
		cs.sequel.passed(c, cs.NatureOf(c.Name()))
	}
}

// mayWaitForWork reports whether a call that is no wait by name may yet last until earlier work is done.
func (c *Call) mayWaitForWork() bool {
	isUntold := c.Op() == format.Copy && !c.HasArgs()
	return c.HasEffect && c.Effect.Blocking || isUntold
}

// hasLostExit reports whether the rest of the log shows that a call, still open at its end, did return.
func (cs *Calls) hasLostExit(c *Call) bool {
	if c.category != model.CategoryAPI {
		return false
	}
	if c.pairing == format.Nested && c.Layer == format.LayerDriver && c.innerCalls > mostInnerCalls {
		return true
	}
	s, nature := &cs.sequel, cs.NatureOf(c.Name())
	isWait := nature == format.WaitsForWork || c.Op().Waits() && nature != format.ReturnsAtOnce
	alikeReturned := s.alike[likenessOf(c)] > c.ID
	wentOn := int(c.Layer) < len(s.progress) && s.progress[c.Layer] > c.ID
	shutDown := s.shutDown > c.ID
	// With one thread, whatever came next shows that the call had ended.
	isOnlyThread := c.Thread.IsLane() && s.isSerial() && s.returns > c.returnsBefore
	switch {
	case isWait:
		return false
	case cs.Mixed:
		return nature == format.ReturnsAtOnce && alikeReturned
	case c.crossed: // its own thread has returned from another call
		return true
	case nature == format.ReturnsAtOnce:
		return alikeReturned || wentOn || isOnlyThread
	case c.endsRun:
		return false
	case !c.Thread.IsLane():
		return shutDown && !c.mayWaitForWork()
	case !isOnlyThread, c.mayWaitForWork() && s.returns < enoughReturns:
		return false
	}
	wentOnAsUsual := alikeReturned || c.hasUsualSequel
	return wentOnAsUsual || wentOn || shutDown
}
