package pattern

import (
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
)

// A grammar is what all the lines of a format have in common.
//
//	2025-03-01 12:00:00,250 rank 3 INFO step 7 begin
type grammar struct {
	*expression
	stamps               stampReader
	time, rank, pid, tid group
	// kept names the groups that only Decode needs, and groups finds them. The first is text.
	kept      []string
	groups    []group
	events    []*expression
	start     start
	explainer func() *explainer
}

func newGrammar(x *expression, stamps stampReader) *grammar {
	g := &grammar{expression: x, stamps: stamps, kept: []string{"text"}, start: startOf(x, stamps), explainer: explainerOf(x)}
	g.time, g.rank, g.pid, g.tid = x.group("time"), x.group("rank"), x.group("pid"), x.group("tid")
	for _, name := range x.names {
		if name != "" && !slices.Contains(g.kept, name) && !slices.Contains(scanned, name) {
			g.kept = append(g.kept, name)
		}
	}
	for _, name := range g.kept {
		g.groups = append(g.groups, x.group(name))
	}
	if !x.has("text") {
		g.groups[0] = nil
	}
	return g
}

// scanned names the groups whose values a [format.Match] holds.
var scanned = []string{"time", "rank", "pid", "tid"}

// The forms of a line say where Decode finds its groups.
const (
	// formPacked has the start and end of up to three groups in Body, Mid and End, in 16 bits each.
	formPacked = iota + 1
	// formLoose has too many groups for that, or is too long. It is matched again.
	formLoose
)

func (g *grammar) scan(line string) format.Match {
	offsets := g.match(line)
	if offsets == nil {
		return format.Match{}
	}
	m := format.Match{Is: format.Open, Form: formLoose}
	if stamp := g.time.in(line, offsets); stamp != "" {
		m.Time, m.Clock = g.stamps.read(stamp)
		if m.Clock == format.NoClock {
			return format.Match{}
		}
	}
	m.Rank, m.PID, m.TID = rankOf(g.rank.in(line, offsets)), pidOf(g.pid.in(line, offsets)), tidOf(g.tid.in(line, offsets))
	if g.time == nil && !g.hasEvent(line, offsets) { // with no stamp to go by, the pattern may fit anyone's lines
		return format.Match{}
	}
	if slices.ContainsFunc(g.events, func(x *expression) bool { return x.ending != "" && strings.HasSuffix(line, x.ending) }) {
		m.Is = format.Whole
	}
	var packed [3]int32
	if len(g.kept) <= len(packed) && len(line) <= math.MaxInt16 {
		for i := range g.kept {
			start, end := g.extent(i, line, offsets)
			packed[i] = int32(start<<16 | end)
		}
		m.Form, m.Body, m.Mid, m.End = formPacked, packed[0], packed[1], packed[2]
	}
	return m
}

func (g *grammar) hasEvent(line string, offsets []int) bool {
	start, end := g.extent(0, line, offsets)
	return slices.ContainsFunc(g.events, func(x *expression) bool { return x.match(line[start:end]) != nil })
}

// extent returns where the kept group with an index lies. With no group called text, that is the whole line.
func (g *grammar) extent(index int, line string, offsets []int) (start, end int) {
	if g.groups[index] == nil {
		return 0, len(line)
	}
	return g.groups[index].find(offsets)
}

// appendKept appends where each kept group starts and ends in a line that has been scanned.
func (g *grammar) appendKept(list []int, line *format.Line) []int {
	if line.Form == formPacked {
		packed := [...]int32{line.Body, line.Mid, line.End}
		for _, both := range packed[:len(g.kept)] {
			list = append(list, min(int(both>>16), len(line.Text)), min(int(both&math.MaxUint16), len(line.Text)))
		}
		return list
	}
	offsets := g.match(line.Text)
	if offsets == nil {
		return nil
	}
	for i := range g.kept {
		start, end := g.extent(i, line.Text, offsets)
		list = append(list, start, end)
	}
	return list
}

func rankOf(text string) format.Rank {
	if text == "" {
		return 0
	}
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 30)
	if err != nil {
		return 0
	}
	return format.RankOf(int(n))
}

func pidOf(text string) int64 { return int64(tidOf(text) & math.MaxInt64) }

// tidOf reads a number in decimal or after 0x. A name, such as MainThread, gets a number made from it.
func tidOf(text string) uint64 {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0
	}
	digits, isHex := strings.CutPrefix(text, "0x")
	base := 10
	if isHex {
		base = 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return uint64(crc32.ChecksumIEEE([]byte(text))>>1 | 1)
	}
	return n
}
