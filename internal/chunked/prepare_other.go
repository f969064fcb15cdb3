//go:build !linux

package chunked

func prepare(uintptr, uintptr) {}
