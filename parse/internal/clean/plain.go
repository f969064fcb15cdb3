package clean

import (
	"math/bits"

	"github.com/tracemend/tracemend/internal/intern"
)

// IsPlain reports whether s is all printable ASCII or tabs, and so needs no cleaning.
func IsPlain(s string) bool { return PlainPrefix(s) == len(s) }

// PlainPrefix returns how many bytes at the start of s are printable ASCII or tabs.
// Every byte of the input passes through here, so it looks at many at a time.
func PlainPrefix(s string) int {
	i := 0
	for {
		for ; i <= len(s)-32; i += 32 {
			t := s[i : i+32]
			if unprintable(t, 0)|unprintable(t, 8)|unprintable(t, 16)|unprintable(t, 24) != 0 {
				break
			}
		}
		var found uint64
		for ; i <= len(s)-8; i += 8 {
			found = unprintable(s, i)
			if found != 0 {
				break
			}
		}
		if found == 0 {
			break
		}
		i += bits.TrailingZeros64(found) / 8
		if s[i] != '\t' {
			return i
		}
		i++
	}
	for i < len(s) && (s[i]-' ' < 0x60 || s[i] == '\t') {
		i++
	}
	return i
}

// unprintable sets the high bit of the first of the eight bytes at s[i:] that is
// not printable ASCII. A borrow may set those of later bytes too.
func unprintable(s string, i int) uint64 {
	const spaces, high = 0x2020202020202020, 0x8080808080808080
	w := intern.Word(s, i)
	return (w | (w - spaces)) & high
}
