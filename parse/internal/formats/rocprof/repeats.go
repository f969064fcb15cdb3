package rocprof

import (
	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A lastNumber is what a column held in the last row. The next is nearly always
// as wide, so that its end need not be searched for, and often has the same digits.
type lastNumber struct {
	width     int // 0 if it was no bare number of up to 16 digits
	low, high digits
}

// digits are up to eight of a number's, at the end of a word.
type digits struct {
	mask, word uint64
	value      int64
}

func (n *lastNumber) expect(width int) {
	if n.width = width; width > 16 {
		n.width = 0
	}
	n.low.expect(width)
	n.high.expect(max(width-8, 0))
}

func (d *digits) expect(count int) {
	d.mask = ^(^uint64(0) >> (8 * count))
	d.word, d.value = zeros&d.mask, 0
}

const zeros = 0x3030303030303030

// take reads the digits that end w, and reports whether they are digits.
func (d *digits) take(w uint64) bool {
	if w &= d.mask; w != d.word {
		if !lex.AllDigits(w | zeros&^d.mask) {
			return false
		}
		d.word, d.value = w, int64(lex.EightDigits(w))
	}
	return true
}

// readAsBefore fills fields from s[at:] for as long as they are numbers of the widths
// that they had last. It returns how many were, and where the next starts.
func readAsBefore(fields []field, last []lastNumber, s string, at int, separator byte) (n, next int) {
	last = last[:len(fields)]
	for i := range last {
		l := &last[i]
		end := at + l.width
		if end == at || end < 16 || end > len(s) || end < len(s) && s[end] != separator || !l.low.take(intern.Word(s, end-8)) {
			return i, at
		}
		v := l.low.value
		if l.width > 8 {
			if !l.high.take(intern.Word(s, end-16)) {
				return i, at
			}
			v += l.high.value * 1e8
		}
		fields[i], at = field{From: int32(at), To: int32(end), Value: v}, end+1
	}
	return len(last), at
}
