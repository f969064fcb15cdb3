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

func TestSeamsLetEveryKnownLineThrough(t *testing.T) {
	var sh shapes
	sh.learn(&Line{raw: "Arg0: \t in = ptr:0x7fb050400000, size 4096 (ok)"})
	const line = "Arg0: \t in = ptr:0x7e00aabb0000, size 12 (ok) "
	for cut := range len(line) + 1 {
		if s := sh.seamAfter(line[:cut]); !s.open || !sh.continues(&s, line[cut:]) {
			t.Errorf("%q does not go on with %q", line[:cut], line[cut:])
		}
	}
	for _, pair := range [][2]string{{"Arg0: \t in", "side = ptr"}, {"Arg0: \t in = ", "size 12"}, {"Arg0: \t in = p", "tr, size"}} {
		if s := sh.seamAfter(pair[0]); sh.continues(&s, pair[1]) {
			t.Errorf("%q goes on with %q", pair[0], pair[1])
		}
	}
}
