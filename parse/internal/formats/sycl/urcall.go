package sycl

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// scanURCall reads from the name at s[name:] on. A second half has an empty name.
//
//	urEventWait(.numEvents = 1, ...);
//	urEventWait(.numEvents = 1, ...) -> UR_RESULT_SUCCESS; (21.7873ms)
func scanURCall(s string, name int, form uint8) format.Match {
	open := lex.Name(s, name)
	if !lex.At(s, open, "(") {
		return format.Match{Is: format.Partial}
	}
	m := format.Match{Is: format.Partial, Form: form, Body: int32(name), Mid: int32(open)}
	switch {
	case !lex.At(s, open, "(.") && !lex.At(s, open, "()"):
	case form == urEnter:
		if strings.HasSuffix(s, ");") {
			m.Is, m.End = format.Whole, int32(len(s)-len(");"))
		}
	default:
		arrow := findURResult(s)
		if arrow >= open && validArguments(s[open:arrow+1]) {
			m.Is, m.End, m.Prefix = format.Whole, int32(arrow), prefixOf(open)
		}
	}
	return m
}

// findURResult returns where the ") -> UR_RESULT_SUCCESS;" or the like that ends s starts, or -1. A duration may follow it.
func findURResult(s string) int {
	if strings.HasSuffix(s, "s)") {
		s = s[:max(strings.LastIndex(s, " ("), 0)]
	}
	if before, ok := strings.CutSuffix(s, urArrow+"SUCCESS;"); ok {
		return len(before)
	}
	if !strings.HasSuffix(s, ";") {
		return -1
	}
	arrow := strings.LastIndex(s, urArrow)
	if arrow < 0 {
		return -1
	}
	code := s[arrow+len(urArrow):]
	if !strings.HasPrefix(code, "ERROR_") || afterWord(code) != ";" {
		return -1
	}
	return arrow
}

// validArguments checks the names and pointers in "(.a = 0x1f, .b = nullptr)".
// Half of one exit and half of another would otherwise pass for a line.
func validArguments(s string) bool {
	if s == "("+omitted+")" {
		return true
	}
	for at := 0; ; {
		i := strings.IndexByte(s[at:], '.')
		if i < 0 {
			return true
		}
		dot := at + i
		at = lex.Name(s, dot+1)
		isNamed := at > dot+1 && lex.At(s, at, " = ")
		startsItem := dot == 1 || s[dot-1] == '{' || s[dot-2:dot] == ", "
		switch {
		case isNamed:
			if !startsItem || !endsIfPointer(s[at+len(" = "):]) {
				return false
			}
		case startsItem: // only a path in a string looks like this, as in ", ./include" or ", ../include"
			if dot == 1 || !startsWithAny(s, at, ".", "/") {
				return false
			}
		}
	}
}

// endsIfPointer reports whether a value is no pointer, or one that ends as a value must.
// The text runs on to the bracket that closes the arguments.
func endsIfPointer(value string) bool {
	var end int
	switch {
	case strings.HasPrefix(value, "0x"):
		_, end = lex.Hex(value, len("0x"))
	case strings.HasPrefix(value, "nullptr"):
		end = len("nullptr")
	default:
		return true
	}
	switch value[end] {
	case ',', ')', '}':
		return true
	}
	return lex.At(value, end, " (") || lex.At(value, end, " {")
}
