package roctracer

// A roster numbers a writer's processes from 0, and tells them apart as the stages after a
// Folder do. Many records have no pid. Those belong to the only process while there
// is just one, and to a process of their own after that.
type roster struct {
	pids    []int64 // by number; 0 for a process that has shown none
	numbers map[int64]int
}

// number returns the number of the process with a pid, which may be 0. A new process gets the next one.
func (ro *roster) number(pid int64) int {
	if len(ro.pids) == 1 {
		if ro.pids[0] == 0 {
			ro.pids[0] = pid
		}
		if pid == 0 || pid == ro.pids[0] {
			return 0
		}
		ro.numbers = map[int64]int{ro.pids[0]: 0}
	}
	n, isKnown := ro.numbers[pid]
	if isKnown {
		return n
	}
	n = len(ro.pids)
	ro.pids = append(ro.pids, pid)
	if n > 0 {
		ro.numbers[pid] = n
	}
	return n
}
