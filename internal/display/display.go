// Package display makes log text, sizes and times fit for a terminal.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Safe spells out every character that a terminal could act on, or that could reorder a line.
func Safe(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029':
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Clip returns Safe(s), cut to width characters.
func Clip(s string, width int) string {
	width = max(width, 8)
	s = Safe(s[:min(len(s), 8*width)])
	if utf8.RuneCountInString(s) <= width {
		return s
	}
	return string([]rune(s)[:width-3]) + "..."
}

// Name is Clip for text with C++ names in it. It first folds template arguments
// and parameters, innermost first, since the function's own name says most.
func Name(s string, width int) string {
	for depth := 3; depth >= 0 && len(s) > width; depth-- {
		s = fold(s, depth)
	}
	return Clip(s, width)
}

func fold(s string, keep int) string {
	var b strings.Builder
	depth := 0
	for i := range len(s) {
		c := s[i]
		if (c == '>' || c == ')') && depth > 0 {
			depth--
		}
		if depth <= keep {
			b.WriteByte(c)
		}
		if c == '<' || c == '(' {
			if depth++; depth == keep+1 {
				b.WriteString("...")
			}
		}
	}
	if depth != 0 {
		return s
	}
	return b.String()
}

// Duration shows three significant digits: "25.1 s", "476 us".
func Duration(ns int64) string {
	if d := time.Duration(ns); d >= 100*time.Second {
		return d.Round(time.Second).String()
	}
	return scaled(ns, "ns", "us", "ms", "s")
}

// Bytes shows three significant digits in decimal units: "27.6 kB".
func Bytes(n int64) string { return scaled(n, "B", "kB", "MB", "GB", "TB", "PB") }

func scaled(n int64, units ...string) string {
	v := float64(n)
	for ; v >= 999.5 && len(units) > 1; v /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", v, units[0])
}

// Count returns "1 call" or "2 calls".
func Count(n int64, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "y"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return strconv.FormatInt(n, 10) + " " + noun
}

// List joins the first few of names and counts the rest.
func List(names []string, shown int) string {
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
