package shape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracemend/tracemend/internal/tracetest"
)

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

func TestFit(t *testing.T) {
	const known = "copy ( 0x7ffc04ebdd60, 4000 )"
	var set Set
	set.Learn(Sample{Text: known})
	for text, want := range map[string]Fit{
		"copy ( 0x7f0000000010, 12 )":    Exact,
		"copy ( 0x55d0c0de, 12 )":        Loose,
		"copy ( 0x7ffc04ebEpoch, 4000 )": Unfamiliar,
	} {
		if got := set.Fit(text, ""); got != want {
			t.Errorf("%q has the fit %d, want %d", text, got, want)
		}
	}
	if got := set.Fit(known, known); got != Unfamiliar {
		t.Errorf("a line vouches for itself, with the fit %d", got)
	}
}

func TestWalkDoesNotDependOnEarlierTexts(t *testing.T) {
	piece := rapid.SampledFrom([]string{" ", "\t", "0", "x", "0x", "1234", "f", "hip", ":", ","})
	rapid.Check(t, func(t *rapid.T) {
		var used walker
		s := strings.Repeat("a:", rapid.SampledFrom([]int{0, 20, 2040}).Draw(t, "start"))
		for range 20 {
			s = s[:len(s)-rapid.IntRange(0, min(len(s), 8)).Draw(t, "cut")] + strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "tail"), "")
			if !slices.Equal(used.walk(s), new(walker).walk(s)) {
				t.Fatalf("the steps of %q differ", s)
			}
		}
	})
}

func TestWalksKeepOneLongText(t *testing.T) {
	const size = 20_000
	var sh walker
	for i := range 100 {
		sh.walk(fmt.Sprint(i, strings.Repeat(",", size)))
	}
	kept := cap(sh.long.steps)
	for _, w := range sh.byStart {
		kept += cap(w.steps)
	}
	if kept > 2*size {
		t.Errorf("%d steps are kept for texts of %d tokens", kept, size)
	}
}

func TestWalkDoesNotDependOnTextsWithOtherNumbers(t *testing.T) {
	token := rapid.SampledFrom([]string{" ", "  ", "7", "123", "12345678", "123456789", "0x1f", "0x7f00aa10", "ab", "hip", ":", ","})
	rapid.Check(t, func(t *rapid.T) {
		var used walker
		tokens := rapid.SliceOfN(token, 1, 24).Draw(t, "tokens")
		for range 20 {
			tokens[rapid.IntRange(0, len(tokens)-1).Draw(t, "place")] = token.Draw(t, "token")
			if s := strings.Repeat("a:", 16) + strings.Join(tokens, "="); !slices.Equal(used.walk(s), new(walker).walk(s)) {
				t.Fatalf("the steps of %q differ", s)
			}
		}
	})
}

func TestSeamsAreTheJoinsOfAKnownShape(t *testing.T) {
	piece := rapid.SampledFrom([]string{" ", "  ", "\t", "0", "x", "0x", "7", "1234", "f", "hip", ":", ","})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 8), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		var sh Set
		start, end := "a"+text.Draw(t, "start"), text.Draw(t, "end")
		sh.Learn(Sample{Text: start + end})
		head, tail := start+text.Draw(t, "after the cut"), text.Draw(t, "before the tail")+end
		found := map[[2]int]Fit{}
		for _, s := range sh.Seams(head, 1, tail, 0, len(tail)) {
			found[[2]int{s.Cut, s.Start}] = s.Most
		}
		for cut := 1; cut <= len(head); cut++ {
			for from := range len(strings.TrimRight(tail, " \t")) {
				got, want := max(found[[2]int{cut, from}], Unfamiliar), sh.Fit(head[:cut]+tail[from:], "")
				if got < want || got > want && tail[from] != '\t' {
					t.Fatalf("%q and %q are rated %d, and %d when joined", head[:cut], tail[from:], got, want)
				}
			}
		}
	})
}
