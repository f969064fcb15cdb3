package sycl

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// inner returns what a slot holds: the inside of "P (H)", "P {H, H}", "P[ H ... ]" or "( size = 1 )[ H ]".
// The slot's own address is useless, since slots are reused at once.
func inner(value string) string {
	if strings.HasPrefix(value, "( size") {
		value = lex.After(value, ")")
	}
	i := lex.Spaces(value, lex.Name(value, 0))
	if i == len(value) || strings.IndexByte("({[", value[i]) < 0 {
		return ""
	}
	value = value[lex.Spaces(value, i+1):]
	return value[:max(strings.IndexAny(value, ")}]"), 0)]
}

// pointee returns the handle that a slot holds.
func pointee(value string) uint64 { return lex.Handle(inner(value)) }

// afterWord returns what follows the address or number that a value starts with.
func afterWord(value string) string { return value[lex.Name(value, 0):] }

// bracketed returns s up to the ")" that closes a bracket opened just before it.
func bracketed(s string) string {
	if end := lex.Closer(s, 0); end >= 0 {
		return s[:end]
	}
	return s
}

// size reads a count of bytes, which unitrace prints in hexadecimal from April 2025.
func size(value string) int64 {
	if !strings.HasPrefix(value, "0x") {
		return lex.Int(value)
	}
	if v, _ := lex.Hex(value, 2); v <= lex.MaxNumber {
		return int64(v)
	}
	return 0
}

// dims reads "P (1024)", where UR shows only the first dimension, "P {1024, 4}" or "< 1024 x 4 >".
func dims(value string) format.Dims {
	if strings.HasPrefix(value, "<") {
		value = lex.Before(value, '>')
	} else {
		value = inner(value)
	}
	var d format.Dims
	found := 0
	for at := 0; at < len(value) && found < len(d); at++ {
		v, end := lex.Number(value, at)
		if end > at {
			d[found] = uint64(v)
			found++
			at = end
		}
	}
	return d
}

// kernelName reads "P (_ZTS4fill), .phKernel = ..." or "_ZTS4fill, ...", with or without quotes.
func kernelName(value string) string {
	if text, ok := strings.CutPrefix(afterWord(value), " ("); ok {
		value, _, _ = strings.Cut(text, "), .")
	} else if end := strings.IndexAny(value, ",; "); end >= 0 {
		value = value[:end]
	}
	return strings.Trim(value, `"`)
}
