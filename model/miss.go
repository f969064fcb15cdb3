package model

import (
	"fmt"
	"slices"
)

// A Miss says that a format which the caller added matched no line of an input, and how far the nearest one got.
type Miss struct {
	Format string `json:"format"`
	Line   int64  `json:"line"`
	// Reach is the greater the further the line got. It compares only misses of one format.
	Reach int    `json:"-"`
	Why   string `json:"why"`
}

// Sentence describes the miss, given the name of its input.
func (m Miss) Sentence(file string) string {
	return fmt.Sprintf("no line matches the format %q; the nearest is %s: %s", m.Format, Position{file, m.Line}.Where(), m.Why)
}

func (in Input) clone() Input {
	in.Formats, in.Misses = slices.Clone(in.Formats), slices.Clone(in.Misses)
	return in
}
