package scan_test

import (
	"testing"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/toy"
)

func start(formats []*format.Format) *scan.Scanner {
	known, sc := scan.NewKnown(formats), new(scan.Scanner)
	sc.Start(&known, new(scan.Arena))
	return sc
}

func TestOnlyALineThatStaysTeaches(t *testing.T) {
	sc := start(toy.Formats)
	var l scan.Line
	sc.Scan(&l, "@1 p1 a(1)", true)
	before := sc.Clone()
	sc.Try(&l, "#names")
	sc.Probe("#names", true)
	if !before.Covers(&sc.Known) {
		t.Error("a trial has taught something")
	}
	sc.Scan(&l, "#names", true)
	if before.Covers(&sc.Known) {
		t.Error("a header has taught nothing")
	}
}

func TestAnUnseenFormatIsFoundInARecordOnlyIfItInterrupts(t *testing.T) {
	const start3 = "@1 p1 a(3"
	for interrupts, want := range map[bool]int{false: 0, true: len(start3)} {
		crash := &format.Format{
			Interrupts: interrupts,
			Scan:       func(string) format.Match { return format.Match{} },
			Find:       func(string) int { return len(start3) },
		}
		var l scan.Line
		start(append([]*format.Format{crash}, toy.Formats...)).Describe(&l, start3+"CRASH", true)
		if int(l.Glued) != want {
			t.Errorf("with Interrupts %t, Glued is %d", interrupts, l.Glued)
		}
	}
}
