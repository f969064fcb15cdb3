package lines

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
	words     []uint64 // with zeros
	size, age int
}

const maxUsual = 1 << 10

func (u *usual) forget() { u.age++ }

func (u *usual) add(s string) {
	if s = lex.Trim(s); len(s) > maxUsual {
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
	h := mix(mix(uint64(len(s)), withZeros(s, 0)), withZeros(s, len(s)/2))
	return &u.texts[(h^withZeros(s, len(s)))*hashPrime>>56]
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
	low := w & (ones * 0x7f)
	digits := (low + ones*(0x80-'0')) &^ (low + ones*(0x7f-'9')) &^ w & (ones * 0x80)
	return w &^ (digits >> 7 * 15)
}
