package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A catalog identifies the inputs of the walk, names their traces, and knows what earlier runs made of them.
// Only the walk uses it.
type catalog struct {
	out     *folder
	roots   []string // the paths, absolute
	names   names
	owners  map[string]string // the source that the walk gave each name, in lower case
	known   map[string][]*Row // the earlier rows of all shards, by source
	sources map[string]int    // how often the walk met each
}

func newCatalog(paths []string, out *folder) *catalog {
	c := &catalog{out: out, owners: map[string]string{}, known: map[string][]*Row{}, sources: map[string]int{}}
	for _, path := range paths {
		c.roots = append(c.roots, absolute(path))
	}
	return c
}

// repeatMark sets apart the members that an archive holds under one name.
const repeatMark = "\x00"

// learn takes a row of an earlier run.
func (c *catalog) learn(old *Row) {
	c.known[old.Source] = append(c.known[old.Source], old)
	if !c.covers(old.Source) && old.Output != "" { // another batch's trace is never replaced
		c.names.reserve(old.Output)
	}
}

// covers reports whether a source lies under one of this run's paths.
func (c *catalog) covers(source string) bool {
	source, _, _ = strings.Cut(source, repeatMark)
	return slices.ContainsFunc(c.roots, func(root string) bool { return within(source, root) })
}

// meet returns a new row for an input of the walk, whose absolute path is source.
func (c *catalog) meet(input, source, stamp string) *Row {
	row := &Row{Version: Version, Input: input, Source: strings.ToValidUTF8(source, "\ufffd"), Stamp: stamp}
	c.sources[row.Source]++
	if n := c.sources[row.Source]; n > 1 {
		row.Source += fmt.Sprint(repeatMark, n)
		c.sources[row.Source]++
	}
	return row
}

// name gives a row the name of its trace, which mirrors path.
func (c *catalog) name(row *Row, path string) {
	row.Output = c.reservedFor(row.Source)
	if row.Output == "" {
		row.Output = c.names.take(path, c.out.format.Ending())
	}
	c.owners[strings.ToLower(row.Output)] = row.Source
}

// reservedFor returns the earlier name of a trace whose source lies under none of the paths, or "".
// That is so for a rocprof run or a folder whose files are named one by one.
func (c *catalog) reservedFor(source string) string {
	for _, old := range c.known[source] {
		if strings.HasSuffix(old.Output, c.out.format.Ending()) && filepath.IsLocal(old.Output) && !c.covers(source) {
			return old.Output
		}
	}
	return ""
}

// earlier returns an earlier row of a status whose input has not changed since, and whose trace, if any, is in place.
func (c *catalog) earlier(row *Row, status Status) *Row {
	for _, old := range c.known[row.Source] {
		isUnchanged := row.Stamp != "" && old.Stamp == row.Stamp
		if isUnchanged && old.Status == status && c.isInPlace(old, row.Output) {
			return old
		}
	}
	return nil
}

func (c *catalog) isInPlace(old *Row, output string) bool {
	if old.Status != Converted {
		return true
	}
	info, err := os.Stat(c.out.pathOf(output))
	return old.Output == output && err == nil && info.Size() == old.OutputBytes
}

// outlives reports whether an earlier row stays in the index although this run did not meet its input.
// A trace outlives its log, since it may be all that is left of it, and so does its row.
func (c *catalog) outlives(old *Row) bool {
	return c.sources[old.Source] == 0 && (!c.covers(old.Source) || c.hasTrace(old))
}

// hasTrace reports whether an earlier row's trace is still there, and no other log has taken its name.
func (c *catalog) hasTrace(old *Row) bool {
	if c.owners[strings.ToLower(old.Output)] != "" || !filepath.IsLocal(old.Output) {
		return false
	}
	_, err := os.Lstat(c.out.pathOf(old.Output))
	return err == nil
}
