package lex

import "strings"

// IsCutFrom reports whether s is the start of one of the words, and not all of it.
func IsCutFrom(s string, words ...string) bool {
	for _, word := range words {
		if len(s) < len(word) && strings.HasPrefix(word, s) {
			return true
		}
	}
	return false
}
