package build

import "github.com/tracemend/tracemend/parse/internal/roster"

// guest returns the state of records that are built apart from their process.
func (s *Shard) guest(g *roster.Guest) *process {
	p := &s.run.guests[g.Number-1]
	if *p == nil {
		*p = newProcess(&g.Process, s.Store, &s.run.Exits)
		(*p).canvas.Guest = g.Number
		if g.Name != "" {
			(*p).threads.CallAfter(g.Name)
		}
		s.processes = append(s.processes, *p)
	}
	return *p
}
