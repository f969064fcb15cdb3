package pattern

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// An expression is a regular expression behind cheap tests that turn most text away.
type expression struct {
	names []string // of its groups, by number
	// atoms is its parts in a row, with groups opened up and literals taken apart.
	atoms      []*syntax.Regexp
	beforeTime int  // how many of them stand before the group called time, or -1
	anchored   bool // it can match only at the start

	head     head     // if anchored
	literals []string // every match holds these, in this order
	ending   string   // every match ends the text with this

	// matcher lacks a final (.*)$, since following that byte by byte would cost most. rest is the number of that group, or 0.
	matcher *regexp.Regexp
	rest    int
}

type byteSet [256]bool

// A head is what each of the first bytes of a match may be.
type head []byteSet

func (h head) fits(s string) bool {
	if len(s) < len(h) {
		return false
	}
	for i := range h {
		if !h[i][s[i]] {
			return false
		}
	}
	return true
}

func newExpression(source string) (*expression, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	x := &expression{names: tree.CapNames(), atoms: atomsOf(tree)}
	x.beforeTime = atomsBefore(tree, "time")
	x.anchored = len(x.atoms) > 0 && x.atoms[0].Op == syntax.OpBeginText
	if x.anchored {
		x.head = headOf(x.atoms[1:])
	}
	x.literals, x.ending = literalsOf(x.atoms)
	tree, x.rest = withoutRest(tree)
	if x.rest != 0 {
		source = tree.String()
	}
	x.matcher, err = regexp.Compile(source)
	return x, err
}

func (x *expression) has(group string) bool { return slices.Contains(x.names, group) }

// match returns the offsets of each group in s, as package regexp does, or nil.
func (x *expression) match(s string) []int {
	if !x.mayMatch(s) {
		return nil
	}
	offsets := x.matcher.FindStringSubmatchIndex(s)
	if offsets != nil && x.rest != 0 {
		offsets = append(offsets, offsets[1], len(s))
		offsets[1] = len(s)
	}
	return offsets
}

func (x *expression) mayMatch(s string) bool {
	if !x.head.fits(s) || !strings.HasSuffix(s, x.ending) {
		return false
	}
	for _, literal := range x.literals {
		at := strings.Index(s, literal)
		if at < 0 {
			return false
		}
		s = s[at+len(literal):]
	}
	return true
}

// atomsOf returns the parts of re in a row: ^(ab)\d+ gives ^, a, b and \d+.
func atomsOf(re *syntax.Regexp) (atoms []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			atoms = append(atoms, atomsOf(sub)...)
		}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			atoms = append(atoms, &syntax.Regexp{Op: re.Op, Flags: re.Flags, Rune: []rune{r}})
		}
	default:
		atoms = append(atoms, re)
	}
	return atoms
}

// atomsBefore counts the atoms before the group with a name. It returns -1 unless every match has that group.
func atomsBefore(re *syntax.Regexp, name string) int {
	switch {
	case re.Op == syntax.OpCapture && re.Name == name:
		return 0
	case re.Op != syntax.OpConcat && re.Op != syntax.OpCapture:
		return -1
	}
	count := 0
	for _, sub := range re.Sub {
		if inside := atomsBefore(sub, name); inside >= 0 {
			return count + inside
		}
		count += len(atomsOf(sub))
	}
	return -1
}

func isExact(atom *syntax.Regexp) bool {
	return atom.Op == syntax.OpLiteral && atom.Flags&syntax.FoldCase == 0 && atom.Rune[0] != utf8.RuneError
}

func literalsOf(atoms []*syntax.Regexp) (literals []string, ending string) {
	run := ""
	for _, atom := range atoms {
		if isExact(atom) {
			run += string(atom.Rune)
			continue
		}
		if atom.Op == syntax.OpEndText {
			ending = run
		}
		if run != "" {
			literals, run = append(literals, run), ""
		}
	}
	if run != "" {
		literals = append(literals, run)
	}
	return literals, ending
}

// headOf follows atoms for as long as each takes a known number of bytes.
func headOf(atoms []*syntax.Regexp) (h head) {
	for _, atom := range atoms {
		least, most := 1, 1
		switch atom.Op {
		case syntax.OpRepeat:
			least, most, atom = atom.Min, atom.Max, atom.Sub[0]
		case syntax.OpPlus:
			most, atom = -1, atom.Sub[0]
		default:
		}
		if atom.Op != syntax.OpLiteral && atom.Op != syntax.OpCharClass {
			break
		}
		set, isByte := bytesOf(atom)
		if !isByte {
			least = min(least, 1)
		}
		h = append(h, slices.Repeat(head{set}, least)...)
		if least != most || !isByte {
			break
		}
	}
	return h
}

// bytesOf returns what the first byte of an atom may be, and whether that is always its only one.
func bytesOf(atom *syntax.Regexp) (set byteSet, isByte bool) {
	ranges := []rune{0, utf8.MaxRune}
	switch {
	case isExact(atom) && len(atom.Rune) == 1:
		ranges = []rune{atom.Rune[0], atom.Rune[0]}
	case atom.Op == syntax.OpCharClass:
		ranges = atom.Rune
	default:
	}
	for i := 0; i < len(ranges); i += 2 {
		first, last := min(ranges[i], utf8.RuneSelf), ranges[i+1]
		if last >= utf8.RuneSelf {
			last = math.MaxUint8
		}
		for c := first; c <= last; c++ {
			set[c] = true
		}
	}
	return set, !set[utf8.RuneSelf]
}

// withoutRest takes a final group of .* off an expression, and returns its number, or 0.
// A line holds no newline, so such a group always takes all that is left.
func withoutRest(tree *syntax.Regexp) (shorter *syntax.Regexp, group int) {
	if tree.Op != syntax.OpConcat {
		return tree, 0
	}
	parts := tree.Sub
	if parts[len(parts)-1].Op == syntax.OpEndText {
		parts = parts[:len(parts)-1]
	}
	last := parts[len(parts)-1]
	if last.Op != syntax.OpCapture || !takesAll(last.Sub[0]) {
		return tree, 0
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: parts[:len(parts)-1]}, last.Cap
}

func takesAll(re *syntax.Regexp) bool {
	isGreedyStar := re.Op == syntax.OpStar && re.Flags&syntax.NonGreedy == 0
	return isGreedyStar && re.Sub[0].Op == syntax.OpAnyCharNotNL
}

// A group is the numbers of an expression's groups that have one name. There are several if each branch of an alternative has its own.
type group []int

func (x *expression) group(name string) (g group) {
	for number, other := range x.names {
		if other == name {
			g = append(g, number)
		}
	}
	return g
}

// find returns where the group lies, given the offsets of a match. If it took no part, both are 0.
func (g group) find(offsets []int) (start, end int) {
	for _, number := range g {
		if offsets[2*number] >= 0 {
			return offsets[2*number], offsets[2*number+1]
		}
	}
	return 0, 0
}

func (g group) in(s string, offsets []int) string {
	start, end := g.find(offsets)
	return s[start:end]
}
