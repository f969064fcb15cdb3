package pattern

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
)

// A family is the begins and ends that belong together. Its keys are its own, so
// that the end of epoch 1 does not close step 1. A file does not spell families out:
// each begin and each end joins the event of the other kind that is most like it.

func (e *event) pairs() bool { return e.kind == format.Enter || e.kind == format.Exit }

func (e *event) canPairWith(other *event) bool {
	return other.pairs() && other.kind != e.kind && other.key.exists() == e.key.exists()
}

// formFamilies sets the family of each event, and what an end takes over from its begin.
func formFamilies(events []*event) {
	for i, e := range events {
		e.family = i
	}
	for i, e := range events {
		if !e.pairs() {
			continue
		}
		partner := partnerOf(events, i)
		join(events, e.family, partner.family)
		if e.kind == format.Exit {
			e.category = partner.category
		}
	}
	for _, e := range events {
		namedOtherwise := func(other *event) bool { return other.family == e.family && other.name.source != e.name.source }
		e.nameIsShared = e.name.source != "" && !slices.ContainsFunc(events, namedOtherwise)
		if e.kind == format.Exit {
			e.arguments = slices.DeleteFunc(e.arguments, e.cameWithBegin)
		}
	}
}

// cameWithBegin reports whether the span that an end closes has a group as an argument already.
func (e *event) cameWithBegin(f field) bool {
	return f.inMatch == nil || e.nameIsShared && strings.Contains(e.name.source, "${"+f.name+"}")
}

func join(events []*event, family, other int) {
	for _, e := range events {
		if e.family == other {
			e.family = family
		}
	}
}

// partnerOf returns the event most like that with an index. Among equals,
// an end takes the nearest begin above it, and a begin the nearest end below.
func partnerOf(events []*event, index int) (best *event) {
	e, step := events[index], 1
	if e.kind == format.Exit {
		step = len(events) - 1
	}
	for i := (index + step) % len(events); i != index; i = (i + step) % len(events) {
		other := events[i]
		if e.canPairWith(other) && (best == nil || likeness(e, other) > likeness(e, best)) {
			best = other
		}
	}
	return best
}

var word = regexp.MustCompile(`\pL+`)

// likeness counts the words that two patterns share. The same name outweighs them all.
func likeness(a, b *event) (shared int) {
	if a.name.source != "" && a.name.source == b.name.source {
		return maxFile
	}
	others := b.match.words()
	for _, w := range a.match.words() {
		if slices.Contains(others, w) {
			shared++
		}
	}
	return shared
}

func (x *expression) words() (all []string) {
	for _, literal := range x.literals {
		all = append(all, word.FindAllString(literal, -1)...)
	}
	return all
}
