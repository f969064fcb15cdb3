package lex

import "strings"

// A Word is text that is looked for in every line, and that few lines hold. The search goes by its
// rarest byte. That of package strings goes by the first, which is often a space, or else byte by byte.
type Word struct {
	text string
	rare int // an index of text
}

// byFrequency has the commonest bytes of logs, in order. All others are rarer.
const byFrequency = " e0t1aorins2l.d:c3-m4u5p6897hx_/fg,b=wkyv[]'\"()ICNOEST"

// NewWord prepares the search for text, which is not empty.
func NewWord(text string) Word {
	rarity := func(i int) uint { return uint(strings.IndexByte(byFrequency, text[i])) } // -1 becomes the greatest
	w := Word{text: text}
	for i := range len(text) {
		if rarity(i) > rarity(w.rare) {
			w.rare = i
		}
	}
	return w
}

// Index returns the first index at which w stands in s, or -1.
func (w Word) Index(s string) int {
	for at := 0; at+len(w.text) <= len(s); at++ {
		skipped := strings.IndexByte(s[at+w.rare:], w.text[w.rare])
		if skipped < 0 {
			break
		}
		at += skipped
		if s[at] == w.text[0] && At(s, at, w.text) {
			return at
		}
	}
	return -1
}

// In reports whether s holds w.
func (w Word) In(s string) bool { return w.Index(s) >= 0 }

// Words is HasAny for words that are looked for in every line. It allocates once.
func Words(texts ...string) (anyIn func(s string) bool) {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i] = NewWord(text)
	}
	return func(s string) bool {
		for _, w := range words {
			if w.In(s) {
				return true
			}
		}
		return false
	}
}

// HasByte reports whether s holds c. It is the cheapest way to turn a line away.
func HasByte(s string, c byte) bool { return strings.IndexByte(s, c) >= 0 }
