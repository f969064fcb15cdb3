package lines

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracemend/tracemend/internal/tracetest"
)

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

func TestWalkDoesNotDependOnEarlierTexts(t *testing.T) {
	piece := rapid.SampledFrom([]string{" ", "\t", "0", "x", "0x", "1234", "f", "hip", ":", ","})
	rapid.Check(t, func(t *rapid.T) {
		var used shapes
		s := strings.Repeat("a:", rapid.SampledFrom([]int{0, 20, 2040}).Draw(t, "start"))
		for range 20 {
			s = s[:len(s)-rapid.IntRange(0, min(len(s), 8)).Draw(t, "cut")] + strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "tail"), "")
			if !slices.Equal(used.walk(s), new(shapes).walk(s)) {
				t.Fatalf("the steps of %q differ", s)
			}
		}
	})
}

func TestWalksKeepOneLongText(t *testing.T) {
	const size = 20_000
	var sh shapes
	for i := range 100 {
		sh.walk(fmt.Sprint(i, strings.Repeat(",", size)))
	}
	kept := cap(sh.long.steps)
	for _, w := range sh.walks {
		kept += cap(w.steps)
	}
	if kept > 2*size {
		t.Errorf("%d steps are kept for texts of %d tokens", kept, size)
	}
}

func TestWalkDoesNotDependOnTextsWithOtherNumbers(t *testing.T) {
	token := rapid.SampledFrom([]string{" ", "  ", "7", "123", "12345678", "123456789", "0x1f", "0x7f00aa10", "ab", "hip", ":", ","})
	rapid.Check(t, func(t *rapid.T) {
		var used shapes
		tokens := rapid.SliceOfN(token, 1, 24).Draw(t, "tokens")
		for range 20 {
			tokens[rapid.IntRange(0, len(tokens)-1).Draw(t, "place")] = token.Draw(t, "token")
			if s := strings.Repeat("a:", 16) + strings.Join(tokens, "="); !slices.Equal(used.walk(s), new(shapes).walk(s)) {
				t.Fatalf("the steps of %q differ", s)
			}
		}
	})
}

func TestSeamsAreTheJoinsOfAKnownShape(t *testing.T) {
	piece := rapid.SampledFrom([]string{" ", "  ", "\t", "0", "x", "0x", "7", "1234", "f", "hip", ":", ","})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 8), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		var sh shapes
		start, end := "a"+text.Draw(t, "start"), text.Draw(t, "end")
		sh.learn(&Line{raw: start + end})
		head, tail := start+text.Draw(t, "after the cut"), text.Draw(t, "before the tail")+end
		found := map[[2]int]fit{}
		for _, s := range sh.seams(head, 1, tail, 0, len(tail)) {
			found[[2]int{s.cut, s.start}] = s.most
		}
		for cut := 1; cut <= len(head); cut++ {
			for from := range len(strings.TrimRight(tail, " \t")) {
				got, want := max(found[[2]int{cut, from}], fitGrammar), sh.fit(head[:cut]+tail[from:], "")
				if got < want || got > want && tail[from] != '\t' {
					t.Fatalf("%q and %q are rated %d, and %d when joined", head[:cut], tail[from:], got, want)
				}
			}
		}
	})
}
