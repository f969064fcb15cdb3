package job

import (
	"maps"
	"math"
	"strings"
)

// A communicator compares the calls of its ranks as they come. It holds a call only until all ranks have made it.
type communicator struct {
	name  string
	size  int // or Unknown
	basis Basis

	members []*member
	byKey   map[memberKey]*member
	holders map[int]int // the process of each rank
	// isAmbiguous says that its lines may be those of several communicators.
	isAmbiguous bool

	isReady bool    // some rank has finished setting it up
	setUp   *Report // the first that began to

	slots map[int64]*slot
	floor int64 // calls below it are not compared
}

type memberKey struct{ process, rank int }

// A member is one rank of a communicator.
type member struct {
	memberKey
	// first and last are the places of its calls that were compared. last is Unknown before the first.
	first, last int64
	lastCall    Call
	isDoubted   bool // it has made calls beyond those
	// dissent is its first call that differs from another rank's, which is kept in opposed.
	dissent, opposed *Call

	// lateBy adds up how long it kept all the others waiting, lateCount how often, and worst is the longest time.
	lateBy, worstBy int64
	lateCount       int
	worst           Call
}

// A slot is one collective.
type slot struct {
	first   Call
	arrived int
	// latest is the last call to be made, by laggard, and before is the time of the one before it.
	latest  Call
	laggard *member
	before  int64
}

// maxSlots bounds the calls that wait for a rank which lags, or is not in the log.
const maxSlots = 1 << 16

func newCommunicator(name string, size int, basis Basis) *communicator {
	return &communicator{
		name: name, size: size, basis: basis,
		byKey: map[memberKey]*member{}, holders: map[int]int{}, slots: map[int64]*slot{},
	}
}

func (c *communicator) member(process int, call *Call) *member {
	key := memberKey{process, call.GroupRank}
	m := c.byKey[key]
	if m != nil {
		return m
	}
	m = &member{memberKey: key, last: Unknown}
	c.byKey[key], c.members = m, append(c.members, m)
	_, isTaken := c.holders[key.rank]
	if key.rank != Unknown {
		c.holders[key.rank] = process
	}
	isOverfull := c.size != Unknown && len(c.members) > c.size
	c.isAmbiguous = c.isAmbiguous || isTaken || isOverfull || call.GroupSize != c.size
	return m
}

// join takes a report on its set-up.
func (c *communicator) join(process int, r *Report) {
	c.member(process, &r.Call)
	c.isReady = c.isReady || r.Says == Ready
	if c.setUp == nil {
		c.setUp = r.clone()
	}
}

// doubt ends the comparison of a rank. Where places are only assumed, it shows that the assumption is wrong.
func (c *communicator) doubt(process int, call *Call) {
	c.member(process, call).isDoubted = true
	c.isReady, c.isAmbiguous = true, c.isAmbiguous || c.basis == Assumed
}

func (c *communicator) add(process int, call *Call) {
	m := c.member(process, call)
	c.isReady = true
	if m.last == Unknown {
		m.first = call.Sequence
	} else if call.Sequence != m.last+1 {
		m.isDoubted = true
	}
	if m.isDoubted || m.dissent != nil || c.isAmbiguous {
		return
	}
	m.last, m.lastCall = call.Sequence, *call
	if call.Sequence >= c.floor {
		c.compare(m, call)
	}
}

func (c *communicator) compare(m *member, call *Call) {
	s := c.slots[call.Sequence]
	switch {
	case s == nil:
		c.makeRoom()
		s = &slot{first: call.clone()}
		c.slots[call.Sequence] = s
	case c.basis != Logged && s.first.Signature.differsFrom(&call.Signature): // an inferred group proves nothing
		m.dissent, m.opposed = new(call.clone()), &s.first
		return
	}
	s.arrive(m, call)
	if s.arrived == c.size {
		s.chargeLaggard()
		delete(c.slots, call.Sequence)
	}
}

// makeRoom gives up the older half of too many slots.
func (c *communicator) makeRoom() {
	if len(c.slots) < maxSlots {
		return
	}
	oldest := int64(math.MaxInt64)
	for sequence := range c.slots {
		oldest = min(oldest, sequence)
	}
	c.floor = oldest + maxSlots/2
	maps.DeleteFunc(c.slots, func(sequence int64, _ *slot) bool { return sequence < c.floor })
}

func (s *slot) arrive(m *member, call *Call) {
	s.arrived++
	switch {
	case call.TimeError == 0:
	case call.Time > s.latest.Time:
		s.before, s.laggard, s.latest = s.latest.Time, m, s.first
		s.latest.Position, s.latest.Time, s.latest.TimeError = call.Position, call.Time, call.TimeError
	default:
		s.before = max(s.before, call.Time)
	}
}

// lateness returns how long the others had all been waiting for the last rank, if that is more than the clock's error.
func (s *slot) lateness() int64 {
	isFirst := s.first.Sequence <= 1 // ranks start up at their own pace
	if isFirst || s.before == 0 || s.latest.Time-s.before <= s.latest.TimeError {
		return 0
	}
	return s.latest.Time - s.before
}

func (s *slot) chargeLaggard() {
	if by := s.lateness(); by > 0 {
		s.laggard.charge(by, &s.latest)
	}
}

func (m *member) charge(by int64, call *Call) {
	m.lateBy, m.lateCount = m.lateBy+by, m.lateCount+1
	if by > m.worstBy {
		m.worstBy, m.worst = by, *call
	}
}

func (c *Call) clone() Call {
	own := *c
	own.Signature, own.Communicator, own.File = c.Signature.clone(), "", strings.Clone(c.File)
	return own
}

// differsFrom compares sizes only for the operations in which all ranks must give the same.
func (s *Signature) differsFrom(other *Signature) bool {
	if *s == *other {
		return false
	}
	return s.Operation != other.Operation || hasOneSize(s.Operation)
}
