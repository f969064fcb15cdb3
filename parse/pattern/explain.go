package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sort"
	"strings"
	"sync"
)

// An explainer finds how many atoms of an expression a line gets through.
type explainer struct {
	atoms    []*syntax.Regexp
	prefixes []*regexp.Regexp // the first atom, the first two, and so on
}

// maxExplained bounds the work on a huge expression, which grows with the square of its atoms.
const maxExplained = 512

// explainerOf puts the work off, since it is needed only when nothing matches.
func explainerOf(x *expression) func() *explainer {
	return sync.OnceValue(func() *explainer {
		e := &explainer{atoms: x.atoms}
		if x.anchored {
			e.atoms = e.atoms[1:] // A wrapper is taken off only in front of a line that matches, so one may still be there.
		}
		for n := range min(len(e.atoms), maxExplained) {
			prefix, err := regexp.Compile(sourceOf(e.atoms[:n+1]))
			if err != nil {
				break
			}
			e.prefixes = append(e.prefixes, prefix)
		}
		return e
	})
}

func sourceOf(atoms []*syntax.Regexp) string {
	return (&syntax.Regexp{Op: syntax.OpConcat, Sub: atoms}).String()
}

// explain gives two points for each atom that a line fits, and one more if it does so from its start.
func (g *grammar) explain(line string) (reach int, why string) {
	e := g.explainer()
	atoms := sort.Search(len(e.prefixes), func(i int) bool { return !e.prefixes[i].MatchString(line) })
	if atoms == 0 {
		return 0, fmt.Sprintf("it starts with %q, where the pattern wants %s", clip(line), e.wanted(0))
	}
	fitted := e.prefixes[atoms-1].FindStringIndex(line)
	start, end := fitted[0], fitted[1]
	reach = 2*atoms + 1 - min(start, 1)
	if atoms < len(e.atoms) {
		return reach, fmt.Sprintf("it fits as far as %q, then has %q where the pattern wants %s", line[start:end], clip(line[end:]), e.wanted(atoms))
	}
	offsets := g.match(line[start:])
	if offsets != nil && g.time == nil && !g.hasEvent(line[start:], offsets) {
		return reach, "it fits the pattern, but the match of no event"
	}
	if offsets != nil {
		_, _, err := g.stamps.parse(g.time.in(line[start:], offsets))
		if g.time != nil && err != nil {
			return reach + 2, "it fits the pattern, but its time does not: " + err.Error()
		}
	}
	return reach, fmt.Sprintf("it fits the pattern only after %q", clip(line[:start]))
}

// shorthands turns classes back into the way that people write them.
var shorthands = strings.NewReplacer(`[0-9]`, `\d`, `[^\t\n\f\r ]`, `\S`, `[\t\n\f\r ]`, `\s`, `[0-9A-Z_a-z]`, `\w`)

// wanted describes the atom with an index or, if that is a literal, all the text from there.
func (e *explainer) wanted(index int) string {
	rest := e.atoms[index:]
	switch {
	case len(rest) == 0 || rest[0].Op == syntax.OpEndText:
		return "the end of the line"
	case isExact(rest[0]):
		literals, _ := literalsOf(slices.Clip(rest))
		return fmt.Sprintf("%q", literals[0])
	}
	return shorthands.Replace(rest[0].String())
}

func clip(text string) string {
	const shown = 24 // characters; enough to recognise the place
	return fmt.Sprintf("%.*s", shown, text)
}
