package intern

import (
	"encoding/binary"
	"unsafe"
)

const odd = 0x9e3779b97f4a7c15

// Hash mixes the length of s with its first, middle and last bytes, in
// constant time. Its high bits suit a cache whose hits are verified.
func Hash(s string) uint64 {
	if n := len(s); n >= 8 {
		return (((uint64(n)+Word(s, 0))*odd+Word(s, n>>1-4))*odd + Word(s, n-8)) * odd
	}
	return shortWord(s) * odd
}

// shortWord returns a number that no other text of under eight bytes has.
func shortWord(s string) uint64 {
	w := uint64(len(s))
	for i := range len(s) {
		w = w<<8 | uint64(s[i])
	}
	return w
}

// Word returns the eight bytes at s[i:] as a little-endian number.
func Word(s string, i int) uint64 {
	_, _ = s[i], s[i+7] // the bounds; slicing would cost more than the load
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}
