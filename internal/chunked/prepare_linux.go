package chunked

import "syscall"

const populateWrite = 23 // MADV_POPULATE_WRITE, from Linux 5.14

// prepare asks for huge pages around some memory, and has another core take them.
// Both are only advice, which changes no byte, so errors do not matter.
func prepare(address, size uintptr) {
	from, to := address&^(hugePage-1), (address+size+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
	go func() { _, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, populateWrite) }()
}
