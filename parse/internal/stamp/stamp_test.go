package stamp_test

import (
	"slices"
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/stamp"
)

func TestCheck(t *testing.T) {
	const second = model.Time(1e9)
	at := func(seconds model.Time) format.Match {
		return format.Match{Time: seconds * second, Clock: format.Boot, Rank: format.RankOf(0)}
	}
	otherClock, otherRank := at(900), at(900)
	otherClock.Clock, otherRank.Rank = format.Wall, format.RankOf(1)
	for _, c := range []struct {
		name    string
		matches []format.Match
		want    []model.Time
	}{
		{"a wrong stamp", []format.Match{at(10), at(900), at(11)}, []model.Time{10, 10, 11}},
		{"a pause", []format.Match{at(10), at(900), at(901)}, []model.Time{10, 900, 901}},
		{"another clock", []format.Match{at(10), otherClock, at(11)}, []model.Time{10, 900, 11}},
		{"another rank", []format.Match{at(10), otherRank, at(11)}, []model.Time{10, 900, 11}},
	} {
		var lines []*scan.Line
		for _, m := range c.matches {
			lines = append(lines, &scan.Line{Line: format.Line{Match: m}})
		}
		new(stamp.Checker).Check(lines, nil, true)
		var got []model.Time
		for i, l := range lines {
			got = append(got, l.Time/second)
			if moved := l.Time != c.matches[i].Time; l.Doubted != moved {
				t.Errorf("%s: line %d has Doubted %t", c.name, i, l.Doubted)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
