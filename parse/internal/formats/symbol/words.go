package symbol

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// LeadingWords returns the start of a message up to its first value, to name it by.
// For "Allocate hsa device memory 0x7fb0, size 0x3d" that is "Allocate hsa device memory".
func LeadingWords(text string) string {
	const longest = 60
	end := 0
	for i := 0; i < min(len(text), longest); {
		wordEnd := lex.Name(text, i)
		if wordEnd > i {
			if lex.IsDigit(text[i]) || wordEnd-i > longest {
				break
			}
			end, i = wordEnd, wordEnd
			continue
		}
		mark, begun := text[i], end > 0
		if endsWords(mark, begun) {
			break
		}
		i++
		if mark == ']' && begun { // it closes a tag such as "[hipGraph]"
			end = i
		}
	}
	name := strings.TrimLeft(text[:end], " \t!")
	if name == "" {
		return "message"
	}
	return name
}

// endsWords reports whether a byte outside any word ends the leading words. Before the first word, only what is not ASCII does.
func endsWords(mark byte, begun bool) bool {
	switch mark {
	case ' ', '-', '\'', '/', ']':
		return false
	}
	return begun || mark >= 0x80
}
