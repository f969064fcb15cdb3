package lex

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWordFindsWhatStringsDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(size int) string {
		b := make([]byte, size)
		for i := range b {
			b[i] = " e[Q"[random.IntN(4)]
		}
		return string(b)
	}
	for range 5000 {
		word, s := text(1+random.IntN(4)), text(random.IntN(40))
		if got, want := NewWord(word).Index(s), strings.Index(s, word); got != want {
			t.Fatalf("%q is at %d in %q, want %d", word, got, s, want)
		}
		if got, want := Words("QQQ", word)(s), HasAny(s, "QQQ", word); got != want {
			t.Fatalf("Words with %q says %v of %q", word, got, s)
		}
	}
}
