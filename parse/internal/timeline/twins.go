package timeline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A twin is a call that a callback printed as it happened, with arguments and
// no time. A record with its id and its times may follow, and they make one span.
type twin struct {
	c        *call // nil if only its external id has come
	exit     moment
	exited   bool
	external int64
}

// maxTwins bounds the callbacks that wait for their records.
const maxTwins = 1 << 18

func (t *Timeline) twinOf(p *process, key uint64) *twin {
	tw := p.twins[key]
	if tw == nil {
		if len(p.twins) >= maxTwins {
			t.Damage(model.DamageOverflow, t.line, "too many callbacks with no activity record; they are drawn without times")
			t.releaseTwins(p, false)
		}
		if p.twins == nil {
			p.twins = map[uint64]*twin{}
		}
		tw = t.freeTwins.Get()
		*tw = twin{}
		p.twins[key] = tw
	}
	return tw
}

// Callback takes the enter or the exit of a call with the id r.Key.
func (t *Timeline) Callback(r *Record, isExit bool) {
	p, th := t.begin(&r.Source)
	if th == nil {
		th = p.unknownThread()
	}
	tw := t.twinOf(p, r.Key)
	if tw.c != nil && (!isExit || string(tw.c.name) != r.Name) { // another run's
		t.emitTwin(tw, false)
	}
	if tw.c == nil {
		tw.c, tw.exited = t.newCall(th, r), false
	}
	if isExit {
		tw.exit, tw.exited = t.now, true
		t.sawReturn(r.Name)
	}
}

// CallbackValues gives the call with the id r.Key its arguments or outputs.
func (t *Timeline) CallbackValues(r *Record) {
	tw := t.processOf(r.PID).twins[r.Key]
	if tw == nil || tw.c == nil {
		return
	}
	if r.Args != "" {
		tw.c.args = append(tw.c.args[:0], r.Args...)
	}
	if tw.c.note = append(tw.c.note[:0], r.Outputs...); r.Effect != nil {
		t.setEffect(tw.c, r.Effect)
	}
	tw.c.effect.Event = r.Out
}

// External gives the call with the id r.Key the tag that the program pushed.
func (t *Timeline) External(r *Record, id int64) {
	p := t.processOf(r.PID)
	t.twinOf(p, r.Key).external = id
}

// joinTwin adds to s what a callback said about the same call, and returns the call's effect.
func (t *Timeline) joinTwin(p *process, s *model.Span, r *Record) *Effect {
	tw := p.twins[r.Key]
	if tw == nil || tw.c != nil && string(tw.c.name) != r.Name {
		return r.Effect
	}
	delete(p.twins, r.Key)
	t.freeTwins.Put(tw)
	c := tw.c
	if s.ExternalID = tw.external; c == nil {
		return r.Effect
	}
	t.freeCalls.Put(c)
	s.Args, s.Outputs, s.Line = lex.View(c.args), lex.View(c.note), c.line
	// Now the moment of those lines is known, which places the untimed ones around them.
	if s.Timing == model.TimingMeasured {
		if p.w.pin(anchor{c.start.tick, s.Start}); tw.exited && tw.exit.tick > c.start.tick {
			p.w.pin(anchor{tw.exit.tick, s.End})
		}
	}
	if !c.hasEffect {
		return r.Effect
	}
	r.Out = c.effect.Event
	return &c.effect
}

func (t *Timeline) finishTwins(p *process) { t.releaseTwins(p, true) }

func (t *Timeline) releaseTwins(p *process, ended bool) {
	open := slices.DeleteFunc(slices.Collect(maps.Values(p.twins)), func(tw *twin) bool { return tw.c == nil })
	slices.SortFunc(open, func(a, b *twin) int { return cmp.Compare(a.c.id, b.c.id) })
	latest := map[*thread]*twin{}
	for _, tw := range open {
		latest[tw.c.th] = tw
	}
	for _, tw := range open {
		t.emitTwin(tw, ended && latest[tw.c.th] == tw)
	}
	clear(p.twins)
}

// emitTwin adds a callback that got no times. It is unfinished if it is its
// thread's last, has no exit, and is of a call that prints one.
func (t *Timeline) emitTwin(tw *twin, last bool) {
	c := tw.c
	tw.c, c.correlation = nil, int64(c.key)
	track := t.threadTrack(c.th, trackTicks)
	t.freeCalls.Put(c)
	if last && !tw.exited && t.hasReturned(lex.View(c.name)) {
		t.unfinished(c, track)
		return
	}
	s := t.callSpan(c, track, c.start.tick, max(c.start.tick, tw.exit.tick), model.TimingOrder)
	if s.Outputs, s.ExternalID = lex.View(c.note), tw.external; c.hasEffect {
		s.Kernel = c.effect.Name
	}
	t.b.Add(s)
}
