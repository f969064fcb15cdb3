package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/roster"
)

// A rank is one real process. It may be several linked ones, since the lines of its runtime, of its
// collective library, of Python and of its launcher each name it in their own way.
type rank struct {
	roster.Identity
	pid   int64
	run   int // 0 if its lines are in several
	parts []*process
}

// joinRanks returns the real processes: first within each run, and then across runs.
func joinRanks(processes []process) []*rank {
	ranks := make([]*rank, len(processes))
	for i := range processes {
		p := &processes[i]
		ranks[i] = &rank{Identity: p.identity, pid: p.PID, run: p.run, parts: []*process{p}}
	}
	for _, withinRun := range []bool{true, false} {
		ranks = joinAlike(ranks, withinRun, func(r *rank) int64 { return r.pid })
		ranks = joinAlike(ranks, withinRun, func(r *rank) int64 { return int64(r.Rank) })
	}
	return joinAlike(ranks, true, func(r *rank) int64 { return int64(r.Sources & roster.FromNobody) })
}

// joinAlike joins the ranks that have the same number, other than 0, wherever nothing speaks against it.
func joinAlike(ranks []*rank, withinRun bool, numberOf func(*rank) int64) []*rank {
	type key struct {
		run    int
		number int64
	}
	groups := map[key][]*rank{}
	for _, r := range ranks {
		k := key{number: numberOf(r)}
		if withinRun {
			k.run = r.run
		}
		if k.number != 0 && r.Sources != 0 {
			groups[k] = append(groups[k], r)
		}
	}
	for _, group := range groups {
		if len(group) == 1 || joinAll(group, withinRun) {
			continue
		}
		for host, some := range byHost(group) { // containers on several hosts have the same pids
			if host != "" {
				joinAll(some, withinRun)
			}
		}
	}
	return slices.DeleteFunc(ranks, func(r *rank) bool { return r.parts == nil })
}

func byHost(ranks []*rank) map[string][]*rank {
	hosts := map[string][]*rank{}
	for _, r := range ranks {
		hosts[shortHost(r.Host)] = append(hosts[shortHost(r.Host)], r)
	}
	return hosts
}

// shortHost returns a host's name as NCCL prints it, or "" if that cannot be told, as from an address.
func shortHost(host string) string {
	name, _, _ := strings.Cut(host, ".")
	if name == "localhost" || strings.Trim(name, "0123456789") == "" {
		return ""
	}
	return name
}

// joinAll makes the first rank stand for all, if they can all be one process.
func joinAll(ranks []*rank, withinRun bool) bool {
	one := *ranks[0]
	for _, r := range ranks[1:] {
		if !one.mayBe(r, withinRun) {
			return false
		}
		one.Timebase = cmp.Or(one.Timebase, r.Timebase)
		one.Rank, one.pid = cmp.Or(one.Rank, r.Rank), cmp.Or(one.pid, r.pid)
		if one.Host == "" || r.Sources&roster.FromLibrary != 0 {
			one.Host = r.Host
		}
		if one.run != r.run {
			one.run = 0
		}
		one.Sources, one.parts = one.Sources|r.Sources, slices.Concat(one.parts, r.parts)
	}
	for _, r := range ranks {
		r.parts = nil
	}
	*ranks[0] = one
	return true
}

func (r *rank) mayBe(other *rank, withinRun bool) bool {
	repeated := r.Sources & other.Sources
	if withinRun {
		repeated &^= roster.FromLabel | roster.FromNobody
	}
	if r.Timebase.Excludes(other.Timebase) {
		return false
	}
	otherProcess := differ(r.pid, other.pid) || differ(r.Rank, other.Rank)
	return repeated == 0 && !otherProcess && !differ(shortHost(r.Host), shortHost(other.Host))
}

// differ reports whether two values are both known, and unequal.
func differ[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
}

// lead returns the part that stands for the rank. It is the runtime's if there is one, since that owns the allocations.
func (r *rank) lead() *process {
	at := slices.IndexFunc(r.parts, func(p *process) bool { return p.identity.Sources&roster.FromRuntime != 0 })
	if at < 0 {
		return slices.MinFunc(r.parts, func(a, b *process) int { return cmp.Compare(a.ID, b.ID) })
	}
	return r.parts[at]
}

// describe returns the process of the rank. holders is how many have its number.
func (r *rank) describe(severalRuns bool, holders int) model.Process {
	lead := r.lead()
	p := lead.Process
	if severalRuns {
		p.Name = lead.nameAmongRuns
	}
	p.PID, p.Host, p.Unproved = r.pid, r.Host, r.unproved()
	for _, part := range r.parts {
		p.Unowned = p.Unowned && part.Unowned
		p.Untimed = p.Untimed && part.Untimed
	}
	if r.Rank == 0 {
		return p
	}
	p.Rank, p.HasRank, p.Unowned = r.Rank.Number(), true, false
	namesItself := lead.HasRank && r.Sources != roster.FromLauncher
	if len(r.parts) == 1 && (namesItself || r.Sources == roster.FromRuntime) { // its name may say more
		return p
	}
	p.Name = "rank " + strconv.Itoa(p.Rank)
	switch {
	case holders > 1 && severalRuns:
		p.Name += " (" + lead.runName + ")"
	case holders > 1 && p.PID != 0:
		p.Name += ", pid " + strconv.FormatInt(p.PID, 10)
	}
	return p
}

// setProcesses gives the trace its processes, and each track to the process that stands for its own.
func (l *Linker) setProcesses() {
	ranks := joinRanks(l.processes)
	holders := map[int]int{}
	for _, r := range ranks {
		holders[r.Rank.Number()]++
	}
	described, owners := make([]model.Process, len(l.processes)), make([]model.ProcessID, len(l.processes))
	for _, r := range ranks {
		whole := r.describe(l.runs > 1 || l.ExpectsSeveral, holders[r.Rank.Number()])
		for _, part := range r.parts {
			owners[part.ID], described[part.ID] = whole.ID, whole
			if part.ID != whole.ID { // it keeps only the events of earlier parts
				described[part.ID].ID, described[part.ID].Start, described[part.ID].End = part.ID, part.shown.Start, part.shown.End
			}
		}
	}
	for _, p := range described {
		l.trace.SetProcess(p)
	}
	for _, track := range l.tracks {
		track.Process = owners[track.Process]
		l.trace.SetTrack(track)
	}
}
