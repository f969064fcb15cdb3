package display

import (
	"slices"
	"strings"
)

// withoutParameters takes the return type and the parameters off a C++ name, and leaves any other text alone.
//
//	void scale<float>(float*, int) [clone .kd]
func withoutParameters(name string) string {
	rest := strings.TrimSuffix(strings.TrimPrefix(name, "void "), " [clone .kd]")
	if !strings.HasSuffix(rest, ")") {
		return rest
	}
	depth := 0
	for i := len(rest) - 1; i > 0; i-- {
		switch rest[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth > 0 {
			continue
		}
		if rest[i-1] == ' ' { // a remark, as in "Memcpy HtoD (Pageable -> Device)"
			return rest
		}
		return withoutReturnType(rest[:i]) + "(...)"
	}
	return rest
}

// withoutReturnType drops a return type that is itself a template:
//
//	std::enable_if<true, void>::type rms_norm<8>
func withoutReturnType(name string) string {
	angles, parentheses := 0, 0
	for i, c := range name {
		switch {
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case parentheses > 0: // in there, ">" may be a comparison
		case c == '<':
			angles++
		case c == '>':
			angles--
		case c == ' ' && angles == 0 && strings.Contains(name[:i], "<"):
			return name[i+1:]
		}
	}
	return name
}

// plainName is withoutParameters, with no namespaces either.
func plainName(name string) string {
	name = withoutParameters(Safe(name[:min(len(name), maxName)]))
	name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
	var plain []byte
	for i, piece := range strings.Split(name, "::") {
		if i > 0 {
			plain = dropQualifier(plain)
		}
		plain = append(plain, piece...)
	}
	return strings.ReplaceAll(string(plain), " >", ">")
}

// dropQualifier takes the text before a "::". It removes the word at its end, or else puts the colons back.
func dropQualifier(text []byte) []byte {
	end := len(text)
	for end > 0 && isWordByte(text[end-1]) {
		end--
	}
	if end == len(text) {
		return append(text, "::"...)
	}
	return text[:end]
}

func isWordByte(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_'
}

// splitTemplate returns what comes before a name's template arguments, and the words within and after them.
func splitTemplate(name string) (function string, words []string) {
	function, arguments, _ := strings.Cut(name, "<")
	if function == "" || !strings.Contains(arguments, ">") {
		return name, nil
	}
	words = strings.FieldsFunc(arguments, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
	return function, slices.Clip(words)
}
