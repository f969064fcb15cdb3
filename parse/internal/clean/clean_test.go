package clean_test

import (
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse/internal/clean"
)

func TestAppend(t *testing.T) {
	for _, c := range []struct {
		raw, want string
		junk      bool
	}{
		{"\x1b[1;32mok\x1b[0m", "ok", false},
		{"\x1b[3123 us", "3123 us", false},
		{"\ufeffa\u00a0b", "a b", false},
		{"caf\xe9", "caf\ufffd", false},
		{"a\x00\x00\x00b", "a\ufffdb", true},
		{"\x01\x02\xff", "\x01\x02\ufffd", true},
	} {
		got, odd := clean.Append(nil, c.raw)
		if string(got) != c.want || odd.AreJunk(true) != c.junk {
			t.Errorf("%q gives %q, junk %t", c.raw, got, odd.AreJunk(true))
		}
	}
}

func TestPlainPrefixEndsAtEveryPlace(t *testing.T) {
	text := strings.Repeat("plain\ttext ~", 8)
	for at := range len(text) {
		for _, odd := range []string{"\n", "\x00", "\x80"} {
			if got := clean.PlainPrefix(text[:at] + odd + text[at:]); got != at {
				t.Fatalf("with %q at %d, got %d", odd, at, got)
			}
		}
	}
}
