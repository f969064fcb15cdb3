package roctracer

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/roctracer/counted"
)

// The spaces of the keys that are made up here. The ids that a log prints are in space 0.
const (
	spaceOfCalls      = 14
	spaceOfOperations = 15
)

// causes finds the calls of the tool's operations, for builds whose calls print no id.
// An operation's file may be read before its call's, so both are passed on at once with
// made-up keys, and the operations are amended when the run ends.
type causes struct {
	roster   roster
	ledgers  []*ledger // two for each process of the roster: HIP's, then HSA's
	lastKey  uint64
	finished int // ledgers whose links have been worked out

	// These are the links that have yet to be added, and the ledger that they are from.
	links []counted.Operation
	pid   int64
	layer format.Layer
}

const ledgersPerProcess = 2

// A ledger is the calls and the operations of one layer of one process.
type ledger struct {
	counted.Notes
	process int
	layer   format.Layer
	hasIDs  bool // its calls print ids, so there is nothing to count
}

func (c *causes) ledgerOf(r *format.Record) *ledger {
	process := c.roster.number(r.PID)
	first := process * ledgersPerProcess
	if first == len(c.ledgers) {
		c.ledgers = append(c.ledgers, &ledger{process: process, layer: format.LayerRuntime}, &ledger{process: process, layer: format.LayerDriver})
	}
	if r.Layer == format.LayerRuntime {
		return c.ledgers[first]
	}
	return c.ledgers[first+1]
}

// note takes each record that is passed on, and gives it a key if it may have to be linked.
func (c *causes) note(r *format.Record) {
	if r.Kind == format.Output || r.Kind == format.Unreadable {
		return
	}
	l := c.ledgerOf(r)
	if l.hasIDs {
		return
	}
	switch r.Form {
	case formHIP, formHSA:
		c.noteCall(l, r)
	case formOperation:
		if r.CorrelationID != 0 {
			c.noteOperation(l, r, r.CorrelationID)
		}
	case formAsyncCopy: // these count from 0
		c.noteOperation(l, r, r.CorrelationID+1)
	}
}

// noteCall counts a call. Every HIP call and mark takes an id, but of HSA's calls only the copies do.
func (c *causes) noteCall(l *ledger, r *format.Record) {
	switch {
	case r.CorrelationID != 0:
		l.Notes, l.hasIDs = counted.Notes{}, true
	case r.Effect != nil:
		r.Key = c.newKey(spaceOfCalls)
		l.AddCall(counted.Call{
			Key: r.Key, Start: drawnStart(r), End: r.End, Thread: r.TID,
			Op: r.Effect.Op, Direction: r.Effect.Direction, Blocking: r.Effect.Blocking, Kernel: counted.NameOf(r.Effect.Name),
		})
	case r.Form == formHIP:
		l.AddOther(drawnStart(r))
	}
}

func (c *causes) noteOperation(l *ledger, r *format.Record, id int64) {
	r.Key = c.newKey(spaceOfOperations)
	op := counted.Operation{
		Key: r.Key, ID: id, Start: drawnStart(r), End: r.End, File: r.File, Line: r.Line,
		Category: r.Work.Category, Direction: r.Work.Direction,
	}
	if !r.Work.Generic {
		op.Kernel = counted.NameOf(r.Work.Name)
	}
	l.AddOperation(op)
}

func (c *causes) newKey(space uint8) format.Key {
	c.lastKey++
	return format.KeyIn(space, c.lastKey)
}

// drawnStart returns where a record will begin in the trace.
func drawnStart(r *format.Record) model.Time {
	if r.Kind == format.Span && timesFlaw(r) != "" {
		return r.End
	}
	return r.Time
}

// flush adds the next batch of amendments, and reports whether there may be more.
func (c *causes) flush(out *format.Records) (more bool) {
	for len(c.links) == 0 {
		if c.finished == len(c.ledgers) {
			return false
		}
		c.link(c.ledgers[c.finished], out)
		c.finished++
	}
	count := min(len(c.links), flushBatch)
	for i := range count {
		c.amend(&c.links[i], out)
	}
	c.links = c.links[count:]
	return true
}

// link works out the links of a ledger, and reports the lines that it shows to be missing.
func (c *causes) link(l *ledger, out *format.Records) {
	c.pid, c.layer = c.roster.pids[l.process], l.layer
	c.links = l.Link(func(op *counted.Operation, text string) {
		addDamage(model.DamageHole, op.File, op.Line, text, out)
	})
}

func (c *causes) amend(op *counted.Operation, out *format.Records) {
	r := out.New(format.Amend)
	r.Step, r.Key, r.CorrelationID = format.Caused, op.Key, op.ID
	r.PID, r.Layer, r.File, r.Line = c.pid, c.layer, op.File, op.Line
	// With the operation's own time, it takes no place among the records that have none.
	r.Time, r.Clock, r.Flags = op.Start, format.Boot, format.Late
	r.Work = out.NewWork()
	r.Work.Cause = op.Cause
}
