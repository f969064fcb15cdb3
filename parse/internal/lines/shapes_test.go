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
