package pair

import "cmp"

// CallAfter makes these the threads of a program's own lines, in the format with a name. Their tracks
// bear that name. Records that name no thread are then all of one, so that their ranges nest.
func (ts *Threads) CallAfter(name string) {
	ts.name, ts.sole = name, ts.Nobody()
}

// trackName returns what a track is called that is otherwise called usual.
func (ts *Threads) trackName(th *Thread, usual string) string {
	if ts.name != "" && th != ts.sole {
		return ts.name + ", " + usual
	}
	return cmp.Or(ts.name, usual)
}
