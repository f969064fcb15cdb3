package roctracer

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// findPrint returns where a callback, a mark or an activity record starts inside s, or -1.
func findPrint(s string) int {
	callback := findCallback(s)
	if callback > 0 {
		return callback
	}
	return findActivity(s)
}

// findCallback finds a callback or a mark by its angle bracket.
func findCallback(s string) int {
	const beforeBracket = "rocTX "
	var g callbackGrammar
	for bracket := indexFrom(s, min(1, len(s)), '<'); bracket >= 0; bracket = indexFrom(s, bracket+1, '<') {
		start := bracket
		if strings.HasSuffix(s[1:bracket], beforeBracket) {
			start -= len(beforeBracket)
		}
		if g.scan(s[start:]).Form != 0 {
			return start
		}
	}
	return -1
}

// findActivity finds an activity record by the colon between its times, and goes back from there to its name.
func findActivity(s string) int {
	if !lex.HasByte(s, '(') {
		return -1
	}
	for colon := indexFrom(s, 0, ':'); colon >= 0; colon = indexFrom(s, colon+1, ':') {
		idEnd := max(lex.Back(s, colon, lex.IsDigit)-len(timesKey), 0)
		key := lex.Back(s, idEnd, lex.IsDigit) - len(idKey)
		if key <= 0 || !lex.At(s, key, idKey) {
			continue
		}
		nameEnd := lex.Back(s, key, func(c byte) bool { return c <= ' ' })
		start := lex.Back(s, nameEnd, func(c byte) bool { return c > ' ' })
		if start == 0 || s[start] == ':' {
			continue
		}
		var m format.Match
		scanActivity(s[start:], &m)
		if m.Form == formActivity {
			return start
		}
	}
	return -1
}

func isPrintPiece(s string) bool { return lex.HasAny(s, "_id(", "time_ns(", ") on-e") }
