package chunked

import "syscall"

func preferHugePages(b []byte) {
	_ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) // it is only advice
}
