package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// notes is a writer's program output and damage. They belong to its process if
// it turns out to have just one.
type notes struct {
	output      []byte // lines in a row
	outputLine  int64
	numbers     lineNumbers
	outputTick  model.Time
	lastOutput  model.Time // the tick of the output before, plus one
	outputTrack trackID
	damageTrack trackID
	unowned     *process
}

const (
	maxName        = 200      // of an output event
	maxOutput      = 64 << 10 // folded into one event
	maxDamageText  = 4 << 10
	maxDamageSpans = 100 // of one kind in one file
)

type damageCount struct {
	n    int
	w    *writer
	line int64
	tick model.Time
}

// clip shortens s to at most n bytes of whole characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:lex.Back(s, n+1, func(c byte) bool { return c&0xc0 == 0x80 })-1]
}

// noteWriter returns the writer to credit with a note. A label that only some
// output carries, such as one added in Python, is not a process of its own.
func (t *Timeline) noteWriter() *writer {
	if plain := t.run.list[0]; len(t.w.list) == 0 && len(plain.list) > 0 {
		return plain
	}
	return t.w
}

// Output takes a line that is no record.
func (t *Timeline) Output(line int64, text string) {
	w := t.noteWriter()
	if len(w.output)+len(text) > maxOutput {
		t.flushOutput(w)
	}
	if len(w.output) == 0 {
		if w.lastOutput == t.run.tick+1 {
			t.run.tick += step
		}
		w.sawUntimed()
		w.outputLine, w.outputTick, w.lastOutput = line, t.run.tick, t.run.tick+1
		w.numbers.start(line)
	} else {
		w.numbers.add(line)
		w.output = append(w.output, '\n')
	}
	w.output = append(w.output, text...)
}

func (t *Timeline) flushOutput(w *writer) {
	if len(w.output) == 0 {
		return
	}
	text := lex.View(w.output)
	s := t.newSpan(model.CategoryOutput, clip(lex.Trim(lex.Before(text, '\n')), maxName), w.outputLine)
	if w.numbers.hasGaps() {
		s.Extra = []model.Arg{{Name: model.ArgLines, Text: string(w.numbers.all())}}
	}
	t.addNote(s, w, &w.outputTrack, w.outputTick, text)
	w.output = w.output[:0]
}

func (t *Timeline) addNote(s *model.Span, w *writer, track *trackID, tick model.Time, text string) {
	if *track == 0 {
		*track = t.addTrack(model.Track{}, w, true) // adoptNotes describes it
	}
	s.Track, s.Start, s.End, s.Timing, s.Text = track.model(), tick, tick, model.TimingOrder, text
	t.b.Add(s)
}

// Damage records a repair or a loss.
func (t *Timeline) Damage(kind model.DamageKind, line int64, text string) {
	if text = clip(text, maxDamageText); kind == model.DamageFragment {
		t.excuse(line, text)
	}
	t.b.AddDamage(model.Damage{Kind: kind, Position: model.Position{File: t.file, Line: line}, Text: text})
	count := t.run.damage[kind]
	if count == nil {
		if t.run.damage == nil {
			t.run.damage = map[model.DamageKind]*damageCount{}
		}
		count = new(damageCount)
		t.run.damage[kind] = count
	}
	if count.n++; count.n > maxDamageSpans+1 {
		return
	}
	w := t.noteWriter()
	w.sawUntimed()
	if count.w, count.line, count.tick = w, line, t.run.tick; count.n <= maxDamageSpans {
		t.addNote(t.newSpan(model.CategoryDamage, string(kind), line), w, &w.damageTrack, t.run.tick, text)
	}
}

// Unowned records a line that a decoder held back and could give to no call.
func (t *Timeline) Unowned(line int64, text string) { t.Damage(model.DamageFragment, line, text) }

// summarizeDamage adds one event for all the damage of a kind that has none of its own.
func (t *Timeline) summarizeDamage() {
	for _, kind := range slices.SortedFunc(maps.Keys(t.run.damage), cmp.Compare) {
		if c := t.run.damage[kind]; c.n > maxDamageSpans {
			text := fmt.Sprintf("%d more from here on are not drawn", c.n-maxDamageSpans)
			t.addNote(t.newSpan(model.CategoryDamage, string(kind), c.line), c.w, &c.w.damageTrack, c.tick, text)
		}
	}
	clear(t.run.damage)
}

// Lose says that up to n records may be missing here. With more than one, a
// call that is open could have ended, and another of its name begun.
func (t *Timeline) Lose(n uint8) {
	writers := []*writer{t.w}
	if len(t.w.list) == 0 && t.w == t.run.list[0] { // junk has no label, and may hide anyone's lines
		writers = t.run.list[:min(len(t.run.list), 4096)]
	}
	for _, w := range writers {
		w.lost += uint64(n)
	}
}

// owner returns the process that a line with no pid belongs to.
func (t *Timeline) owner(w *writer) *process {
	if len(w.list) == 1 {
		return w.list[0]
	}
	if len(w.list) == 0 && w == w.run.list[0] && len(w.run.list) == 2 && len(w.run.list[1].list) == 1 {
		return w.run.list[1].list[0] // the only labelled one
	}
	if w.unowned == nil {
		w.unowned = t.newProcess(w, 0)
		w.unowned.info.Unowned = true
	}
	return w.unowned
}

func (t *Timeline) adoptNotes(w *writer) {
	for i, id := range [...]trackID{w.outputTrack, w.damageTrack} {
		if id != 0 {
			name := [...]string{"program output", "damage in the log"}[i] + notMeasured
			t.b.SetTrack(model.Track{ID: id.model(), Process: t.owner(w).info.ID, Kind: model.TrackNotes, Name: name})
		}
	}
}
