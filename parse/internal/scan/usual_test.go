package scan

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracemend/tracemend/internal/tracetest"
)

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

func TestUsualTextMayDifferOnlyInItsDigits(t *testing.T) {
	char := rapid.SampledFrom([]byte("/059:a\xb0\xb9"))
	zeroed := strings.NewReplacer("5", "0", "9", "0").Replace
	rapid.Check(t, func(t *rapid.T) {
		var u usual
		text := rapid.SliceOfN(char, 2, 30).Draw(t, "text")
		known := string(text)
		u.add(known)
		text[rapid.IntRange(0, len(text)-1).Draw(t, "place")] = char.Draw(t, "byte")
		other := string(text[:len(text)-rapid.IntRange(0, 1).Draw(t, "cut")])
		if got, want := u.has(other), zeroed(other) == zeroed(known); got != want {
			t.Fatalf("after %q, has(%q) is %t", known, other, got)
		}
		u.forget()
		if u.has(known) {
			t.Fatalf("%q is not forgotten", known)
		}
	})
}
