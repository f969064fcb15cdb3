package lines

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

const escape = 0x1b

// oddities counts what clean could not take as text.
type oddities struct {
	nuls, controls, invalid int
	first, last             int // the first such byte, and the index after the last
}

// junk tells binary data from text in another encoding or with a stray control code.
func (o *oddities) junk(inRecord bool) bool {
	return o.nuls > 0 || o.controls+o.invalid >= 3 && (o.controls > 0 || inRecord && o.last-o.first < 3*o.invalid && o.invalid > 4)
}

// clean appends s to dst without colour codes, with no-break spaces as spaces,
// and with U+FFFD for NULs and for bytes that are not UTF-8.
func (o *oddities) clean(dst []byte, s string) []byte {
	mark := func(count *int, i int) {
		if o.last == 0 {
			o.first = i
		}
		*count++
		o.last = i + 1
	}
	for i := 0; i < len(s); {
		n := plainPrefix(s[i:])
		dst = append(dst, s[i:i+n]...)
		if i += n; i == len(s) {
			break
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == escape:
			size = codeEnd(s, i+1) - i
		case r == 0:
			size = len(s[i:]) - len(strings.TrimLeft(s[i:], "\x00"))
			mark(&o.nuls, i)
			o.last = i + size
			dst = utf8.AppendRune(dst, utf8.RuneError)
		case r == '\u00a0':
			dst = append(dst, ' ')
		case r == '\ufeff': // where files with byte-order marks were concatenated
		case r == utf8.RuneError && size == 1:
			mark(&o.invalid, i)
			dst = utf8.AppendRune(dst, r)
		default:
			if r < '\a' || '\r' < r && r < ' ' {
				mark(&o.controls, i)
			}
			dst = append(dst, s[i:i+size]...)
		}
		i += size
	}
	return dst
}

// codeEnd returns the end of the terminal code whose escape stands before s[i].
// Of a torn code it takes only what is surely code, never the text after it.
func codeEnd(s string, i int) int {
	if lex.At(s, i, "(B") {
		return i + 2
	}
	if !lex.At(s, i, "[") {
		return i
	}
	end, finals := i+1, "mKJABGH"
	if lex.At(s, end, "?") {
		end, finals = end+1, "hl"
	}
	for end < len(s) && end-i < 24 && (lex.IsDigit(s[end]) || s[end] == ';') {
		end++
	}
	switch {
	case end < len(s) && strings.IndexByte(finals, s[end]) >= 0:
		return end + 1
	case end-i <= 3:
		return end
	}
	return i + 1
}

// spelledEscape is how cat -v and CI pages show the escape of a colour code.
const spelledEscape = "^["

// realEscapes turns spelled colour codes back into real ones. It allocates if there are any.
func realEscapes(s string) string {
	return strings.ReplaceAll(s, spelledEscape+"[", "\x1b[")
}

// plainPrefix returns how many bytes of s are printable ASCII or tabs.
func plainPrefix(s string) int {
	const spaces, high = 0x2020202020202020, 0x8080808080808080
	odd := func(w uint64) uint64 { return (w | (w - spaces)) & high } // the lowest bit is exact: a borrow only spoils later bytes
	i := 0
	for {
		for ; i <= len(s)-32; i += 32 {
			if t := s[i : i+32]; odd(intern.Word(t, 0))|odd(intern.Word(t, 8))|odd(intern.Word(t, 16))|odd(intern.Word(t, 24)) != 0 {
				break
			}
		}
		var w uint64
		for ; i <= len(s)-8; i += 8 {
			if w = odd(intern.Word(s, i)); w != 0 {
				break
			}
		}
		if w == 0 {
			break
		}
		if i += bits.TrailingZeros64(w) / 8; s[i] != '\t' {
			return i
		}
		i++
	}
	for i < len(s) && (s[i]-' ' < 0x60 || s[i] == '\t') {
		i++
	}
	return i
}
