package lex_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

func TestNumberAgreesWithStrconv(t *testing.T) {
	numbers := []string{strconv.FormatInt(lex.MaxNumber, 10), strconv.FormatInt(lex.MaxNumber+1, 10), "18446744073709551617"}
	for n := range 26 {
		numbers = append(numbers, strings.Repeat("9", n), strings.Repeat("1029384756", 3)[:n], strings.Repeat("0", min(n, 19)))
	}
	tails := []string{""}
	for c := range 256 {
		if c < '0' || c > '9' {
			tails = append(tails, string([]byte{byte(c)}), string([]byte{byte(c)})+"12345678")
		}
	}
	const before = "12 "
	for _, digits := range numbers {
		want, err := strconv.ParseInt(digits, 10, 64)
		wantEnd := len(before) + len(digits)
		if err != nil || want > lex.MaxNumber {
			want, wantEnd = 0, len(before)
		}
		for _, tail := range tails {
			s := before + digits + tail
			if v, end := lex.Number(s, len(before)); v != want || end != wantEnd {
				t.Fatalf("Number(%q) = %d, %d, want %d, %d", s, v, end, want, wantEnd)
			}
			if end := lex.NumberEnd(s, len(before)); end != wantEnd {
				t.Fatalf("NumberEnd(%q) = %d, want %d", s, end, wantEnd)
			}
		}
	}
}
