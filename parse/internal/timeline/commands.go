package timeline

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// Some runtimes log each step of a submission: the command, the kernel's
// arguments, its name, its packet and its completion. No id links these lines;
// only their thread and order do. A line that turns out to be part of no span
// is kept as a message, so each Record here is one.

// A Command is a piece of device work as the runtime queues it.
type Command struct {
	Handle    uint64
	Queue     uint64 // the queue object, if logged
	Name      string // "" if the line does not give the kind
	Category  model.Category
	Direction model.Direction
}

func canSubmit(c *call) bool { return c.op().submits() }

// cause returns the innermost call on th that bears on the device, else the
// innermost of all. After a hole, the open call may not be the present one.
func (th *thread) cause() *call {
	top := th.top()
	if top != nil && top.damaged() {
		top.made = true
		return nil
	}
	for i := len(th.stack) - 1; i >= 0; i-- {
		if th.stack[i].hasEffect {
			return th.stack[i]
		}
	}
	return top
}

func (c *call) workCategory() model.Category {
	switch c.op() {
	case Launch, Graph:
		return model.CategoryKernel
	case Copy:
		return model.CategoryCopy
	default:
		return model.CategoryBarrier
	}
}

// Enqueue takes the line that queues a command.
func (t *Timeline) Enqueue(r *Record, cmd *Command) {
	p, named := t.begin(&r.Source)
	th := p.actor(named, canSubmit)
	t.inside(th, r.Text)
	c := th.cause()
	category := cmd.Category
	if cmd.Name == "" { // the first command of a call is what it asked for; the rest are markers
		if category = model.CategoryBarrier; c != nil && !c.made {
			category = c.workCategory()
		}
	}
	own := c != nil && (c.op().submits() && category == c.workCategory() || c.op() == RecordEvent)
	q := th.commandQueue(c, cmd.Queue, own)
	var w *work
	if own && !c.made && c.op().submits() && c.op() != Graph {
		w = t.submitFor(c, q)
	} else {
		w = t.submit(q, c, category, barrierName)
		if w.loose = cmd.Queue == 0 && !own || c.op() == Graph && cmd.Queue == 0; own {
			c.made = true
		}
	}
	t.kindOf(w, cmd)
	remember(&p.commands, cmd.Handle, w.target())
	th.current = w.ref()
}

// commandQueue returns a command's queue: the one its line names, else its call's.
// own says that the call asked for this very command, so the two are the same.
func (th *thread) commandQueue(c *call, object uint64, own bool) *queue {
	p, handle := th.p, UnknownQueue
	if c != nil && c.hasEffect {
		handle = c.effect.Queue
	}
	switch {
	case object == 0 && handle == UnknownQueue && c != nil && c.flags&Clipped == 0:
		return th.queueOf(DefaultQueue, true)
	case object == 0 || object == handle:
		return th.queueOf(handle, true)
	case !own || handle != DefaultQueue && handle != ThreadQueue:
		return th.queueOf(object, true)
	}
	key := th.queueKey(handle)
	q := p.queues[queueKey{handle: object}]
	if q == nil {
		q = th.queueOf(handle, true)
		p.setQueue(queueKey{handle: object}, q)
	} else if p.queues[key] != q { // the log began mid-run, and only now says which stream this is
		fresh := th.newQueue(handle, true)
		q.name, q.stream, q.gpu, q.isNull = fresh.name, fresh.stream, fresh.gpu, fresh.isNull
		p.setQueue(key, q)
	}
	return q
}

func (t *Timeline) kindOf(w *work, cmd *Command) {
	if cmd.Name == "" || w.named {
		return
	}
	if w.category == model.CategoryBarrier && cmd.Category != w.category {
		w.category = cmd.Category
		t.joinRow(w)
	}
	if w.category == cmd.Category {
		w.name, w.direction = t.keep(cmd.Name), cmd.Direction
	}
}

// Submitting takes the line with which a worker thread starts on a command.
func (t *Timeline) Submitting(r *Record, cmd *Command) {
	p, th := t.begin(&r.Source)
	w := p.commands[cmd.Handle].work.get()
	if w == nil || w.proven {
		t.message(p, th, r)
		return
	}
	t.kindOf(w, cmd)
	if p.submitting = w.ref(); th != nil {
		th.current = w.ref()
	}
}

// UsesWorker says that the process submits commands from a thread of its own.
func (t *Timeline) UsesWorker(s *Source) { t.processOf(s.PID).worker = true }

// Recording takes a message that says the open call goes into a graph.
func (t *Timeline) Recording(r *Record) {
	p, th := t.begin(&r.Source)
	t.message(p, th, r)
	if c := p.actor(th, canSubmit).top(); c != nil {
		c.recording = true
		c.flags |= Quiet | Optional
	}
}

// Complete takes the line that retires a command. length is its run time, or 0.
func (t *Timeline) Complete(r *Record, length model.Time) {
	p, th := t.begin(&r.Source)
	command, known := p.commands[r.Key]
	if !known || p.faulted {
		t.message(p, th, r)
		return
	}
	if th != nil {
		t.inside(th, "")
	}
	w := command.work.get()
	if w == nil {
		return
	}
	if length > 0 && !w.hasLength && w.category != model.CategoryBarrier {
		w.hasLength, w.length, w.ended, w.signals = true, model.TimingDuration, length, 0
	}
	t.proveWork(w)
	if w = command.work.get(); w != nil { // its times would have come before this line
		t.emitWork(w)
	}
}

// KernelArg takes one argument of the kernel about to be named. r.Args is its text.
func (t *Timeline) KernelArg(r *Record) {
	p, named := t.begin(&r.Source)
	th := p.actor(named, canSubmit)
	if th == p.nobody && len(p.busy) > 1 || len(th.args) > maxOutput { // the kernel's owner is unknown
		t.message(p, named, r)
		return
	}
	if t.inside(th, ""); len(th.args) == 0 {
		th.argsLine, th.argsAt = r.Line, t.now
	} else {
		th.args = append(th.args, ", "...)
	}
	th.args = append(th.args, r.Args...)
}

// flushArgs keeps arguments whose kernel was never named.
func (t *Timeline) flushArgs(th *thread) {
	if w := th.current.get(); w != nil && w.category == model.CategoryKernel && len(w.args) == 0 {
		w.args = append(w.args, th.args...)
	} else if len(th.args) > 0 {
		s := t.newSpan(model.CategoryLog, "kernel arguments", th.argsLine)
		s.Text = lex.View(th.args)
		t.addInstant(s, th, th.argsAt)
	}
	th.args = th.args[:0]
}

// A Shader is the name of a kernel as it is submitted.
type Shader struct {
	Name     string // must outlive the line
	Internal bool   // the runtime's own copy or fill
	Helper   bool   // any other kernel of the runtime's own
	Buffers  func(args string) []model.Region
}

// Shader takes the line that names a kernel.
func (t *Timeline) Shader(r *Record, sh *Shader) {
	p, named := t.begin(&r.Source)
	th := p.actor(named, func(c *call) bool {
		if sh.Helper {
			return canSubmit(c)
		}
		return c.op() == Graph || c.op() == Build || canSubmit(c) && !c.made && (c.op() == Copy) == sh.Internal
	})
	c := th.cause()
	w := t.shaderWork(th, c, sh)
	if w == nil {
		t.flushArgs(th)
		t.message(p, named, r)
		return
	}
	t.inside(th, r.Text)
	if th.current, w.buffers = w.ref(), sh.Buffers; len(w.args) == 0 {
		w.args = append(w.args, th.args...)
	}
	th.args = th.args[:0]
	if w.category == model.CategoryCopy {
		w.kernel = sh.Name
		return
	}
	if w.name, w.named = sh.Name, true; c != nil && c.id == w.call && c.op() == Launch && len(c.args) > 0 && !sh.Helper {
		c.kernel = sh.Name
	}
}

// shaderWork returns the work that a kernel's name belongs to, submitting it if
// no line has yet. It returns nil if nothing is being launched.
func (t *Timeline) shaderWork(th *thread, c *call, sh *Shader) *work {
	if sh.Helper {
		return t.helperKernel(th, c)
	}
	p := th.p
	fits := func(w *work) bool {
		return w != nil && !w.proven && (w.category == model.CategoryKernel && !w.named && !sh.Internal || w.category == model.CategoryCopy && sh.Internal)
	}
	if w := th.current.get(); fits(w) && (c != nil || th.top() == nil) {
		return w
	}
	if c == nil || th.tid == 0 {
		if w := p.submitting.get(); fits(w) {
			return w
		}
		if w, sure := p.nextUnnamed(); w != nil && !sh.Internal {
			if sure {
				return w
			}
			return nil
		}
	}
	q := th.queueOf(UnknownQueue, true)
	switch op := c.op(); {
	case op == Build || op == EndCapture || c != nil && c.recording:
		return nil
	case op.submits() && !c.made && (op == Copy) == sh.Internal:
		return t.submitFor(c, th.queueOf(c.effect.Queue, true))
	case op.submits():
		q = th.queueOf(c.effect.Queue, true)
	case th == p.nobody:
		q = t.sharedQueue(p, q)
	case c == nil && p.worker && sh.Internal:
		return nil // the copy that it does has a span already
	}
	category, name := model.CategoryKernel, KernelName
	if sh.Internal {
		category, name = model.CategoryCopy, copyNames[model.DirectionUnknown]
	}
	w := t.submit(q, c, category, name)
	w.loose = c.op() == Graph || th == p.nobody
	return w
}

// nextUnnamed returns the oldest launch that the worker has not named, and
// whether it must be the next: each queue has a worker of its own.
func (p *process) nextUnnamed() (w *work, sure bool) {
	for len(p.unnamed) > 0 {
		if w = p.unnamed[0].get(); w != nil && !w.named && !w.proven {
			for _, ref := range p.unnamed[1:min(len(p.unnamed), maxLanes)] {
				if other := ref.get(); other != nil && other.q != w.q {
					return w, false
				}
			}
			return w, true
		}
		p.unnamed = p.unnamed[1:]
	}
	return nil, false
}

// sharedQueue is for a kernel that any of several open launches may have made.
// None of them gets an arrow or another kernel. Its queue is theirs if they agree.
func (t *Timeline) sharedQueue(p *process, unknown *queue) (q *queue) {
	for _, th := range p.busy[:min(len(p.busy), maxLanes)] {
		if c := th.top(); c.op() == Launch || c.op() == Graph {
			c.shared = true
			if own := th.queueOf(c.effect.Queue, true); q == nil {
				q = own
			} else if own != q {
				q = unknown
			}
		}
	}
	if q == nil {
		return unknown
	}
	return q
}
