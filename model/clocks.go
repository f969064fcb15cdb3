package model

// provedSince returns how long the log of p is known to go on after a time.
func (p *Process) provedSince(start Time) Time {
	if end := p.End - p.Unproved; start <= end {
		return end - start
	}
	return p.End - start // it is one of the moved events itself, and they keep their distances
}
