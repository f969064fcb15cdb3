package timeline

// A session is one process's part of a profiler's tables. Merged tables tell
// sessions apart by a key, since most of their rows have no pid and pids repeat across hosts.
// Each session has a writer of its own; the first takes that of the lines.
type session struct {
	sessionKey string
	outer      *writer            // the writer of the lines, if that is another
	sessions   map[string]*writer // in the writer of the lines: all of them, by key
	hostAgents map[int64]bool     // for each agent that was described, whether it is a CPU
}

// UseSession says which session's records follow. "" goes back to the writer of the lines.
func (t *Timeline) UseSession(key string) {
	if t.w.sessionKey == key && key != "" {
		return
	}
	if t.w.outer != nil {
		t.w = t.w.outer
	}
	if key == "" {
		return
	}
	outer := t.w
	w := outer.sessions[key]
	if w == nil {
		w = t.newSession(outer)
		w.sessionKey = t.keep(key)
		outer.sessions[w.sessionKey] = w
	}
	t.w = w
}

func (t *Timeline) newSession(outer *writer) *writer {
	if outer.sessions == nil {
		outer.sessions = map[string]*writer{}
		return outer
	}
	w := &writer{name: outer.name, run: t.run, clock: t.clocks, processes: map[int64]*process{}}
	w.outer = outer
	t.clocks++
	t.run.list = append(t.run.list, w)
	return w
}

// sessionName returns a name for a session that no pid or label tells from the others, or "".
func (w *writer) sessionName() string {
	if w.outer == nil && len(w.sessions) < 2 {
		return ""
	}
	return "session " + w.sessionKey
}

// DescribeAgent says whether an agent of the current session is a CPU.
func (t *Timeline) DescribeAgent(agent int64, isHost bool) {
	if t.w.hostAgents == nil {
		t.w.hostAgents = map[int64]bool{}
	}
	if len(t.w.hostAgents) < maxHandles {
		t.w.hostAgents[agent] = isHost
	}
}

// CallOnAgent is Call for an allocation on an agent. The Host of its Effect stands only if the agent was not described.
func (t *Timeline) CallOnAgent(r *Record, agent int64) {
	if isHost, known := t.w.hostAgents[agent]; known {
		r.Effect.Host = isHost
	}
	t.Call(r)
}
