package model

// maxKeptID bounds the ids that AddProcess and AddTrack keep. No real trace has as
// many, so a larger one is a mistake, and the ids below it would take much memory.
const maxKeptID = 1 << 20

// gaps holds the ids that nothing has yet, because a later one was added first.
type gaps map[uint32]bool

// choose returns the id for a process or track that comes with the id wanted, when next
// is the first beyond all that are in use. It keeps its own unless that is taken.
func (g *gaps) choose(wanted, next uint32) uint32 {
	if (*g)[wanted] {
		return wanted
	}
	if wanted <= next || wanted > maxKeptID {
		return next
	}
	if *g == nil {
		*g = gaps{}
	}
	for id := next; id < wanted; id++ {
		(*g)[id] = true
	}
	return wanted
}
