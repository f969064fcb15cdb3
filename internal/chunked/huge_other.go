//go:build !linux

package chunked

func preferHugePages([]byte) {}
