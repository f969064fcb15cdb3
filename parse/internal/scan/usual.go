package scan

import (
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// usual remembers output in which no format or wrapper found anything. A program prints
// the same few lines with other numbers, and asking them all costs several times what a record does.
type usual struct {
	texts *[256]usualText
	age   int // entries of another have been forgotten
}

type usualText struct {
	words     []uint64 // the text, eight bytes at a time, with 0 for each digit
	size, age int
}

// maxUsual is the longest text that is remembered. Longer ones seldom come twice.
const maxUsual = 1 << 10

func (u *usual) forget() { u.age++ }

func (u *usual) add(s string) {
	s = lex.Trim(s)
	if len(s) > maxUsual {
		return
	}
	if u.texts == nil {
		u.texts = new([256]usualText)
	}
	entry := u.entry(s)
	entry.words, entry.size, entry.age = entry.words[:0], len(s), u.age
	for i := 0; i < len(s); i += 8 {
		entry.words = append(entry.words, withZeros(s, i))
	}
}

// has reports whether s, which is trimmed, differs from a remembered text in nothing but the values of its digits.
func (u *usual) has(s string) bool {
	if u.texts == nil {
		return false
	}
	entry := u.entry(s)
	if entry.age != u.age || entry.size != len(s) {
		return false
	}
	for i, known := range entry.words {
		if withZeros(s, 8*i) != known {
			return false
		}
	}
	return true
}

func (u *usual) entry(s string) *usualText {
	const prime = 0x9e3779b97f4a7c15
	h := uint64(len(s))
	for _, at := range [...]int{0, len(s) / 2, len(s)} {
		h = (h>>29 ^ h ^ withZeros(s, at)) * prime
	}
	return &u.texts[h>>56]
}

// withZeros returns the eight bytes at s[i:], or else the last ones, with 0 for each digit.
func withZeros(s string, i int) (w uint64) {
	const ones = 0x0101010101010101
	if len(s) >= 8 {
		w = intern.Word(s, min(i, len(s)-8))
	} else {
		for k := range len(s) {
			w = w<<8 | uint64(s[k])
		}
	}
	// The high bit of each byte that is at least '0', at most '9' and ASCII marks a digit.
	low := w & (ones * 0x7f)
	digits := (low + ones*(0x80-'0')) &^ (low + ones*(0x7f-'9')) &^ w & (ones * 0x80)
	return w &^ (digits >> 7 * 15)
}
