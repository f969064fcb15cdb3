package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

// The cheap tests and the shortened matcher must never change what an expression matches.
func TestExpressionsAgreeWithRegexp(t *testing.T) {
	parts := []string{
		`a`, `ab`, `é`, ` `, `\d`, `\d{2}`, `\d{0,2}`, `\d+`, `\w*`, `\S+?`, `(a|b1)`, `(?i:a)`, `b?`, `.`, `(.*)`, `(.*?)`, `$`, `\b`, `|`, `((a)b)`, `(?:ab){2}`,
	}
	letters := []string{"a", "b", "A", "1", "2", " ", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	some := func(from []string, most int) (text string) {
		for range random.IntN(most + 1) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	for range 3000 {
		source := some([]string{"^"}, 1) + some(parts, 4) + some([]string{"(.*)", "(.*)$", "$"}, 1)
		x, err := newExpression(source)
		if err != nil {
			t.Fatal(err)
		}
		plain := regexp.MustCompile(source)
		for range 30 {
			text := some(letters, 6)
			if got, want := x.match(text), plain.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
				t.Fatalf("%s on %q: got %v, want %v", source, text, got, want)
			}
		}
	}
}
