package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

// A tearingWriter is one process that allocates again and again.
type tearingWriter struct {
	pid   int
	tid   string
	start int // in microseconds
}

var tearingWriters = []tearingWriter{
	{4100, "0x7f11aaaa1000", 5000000000},
	{5277, "0x7f22bbbb2000", 5000000020},
	{6388, "0x7f33cccc3000", 5000000040},
}

// log returns the text of n allocations, and the calls that it should give.
func (w tearingWriter) log(n int) (text string, calls []string) {
	const lines = `:3:hip_memory.cpp           :566 : %[1]d us: [pid:%[2]d tid:%[3]s]  hipMalloc ( 0x7ffc0000%[2]d, %[4]d ) 
:3:hip_memory.cpp           :568 : %[5]d us: [pid:%[2]d tid:%[3]s] hipMalloc: Returned hipSuccess : 0x7e%[2]d%[4]d00: duration: 7 us
`
	var b strings.Builder
	for i := range n {
		start, size := w.start+100*i, 1000+i
		fmt.Fprintf(&b, lines, start, w.pid, w.tid, size, start+7)
		calls = append(calls, fmt.Sprintf("hipMalloc(0x7ffc0000%d, %d) = hipSuccess in 7µs", w.pid, size))
	}
	return b.String(), calls
}

// tearingLogs returns the text and the calls of each writer, for n allocations each.
func tearingLogs(n int) (texts []string, calls [][]string) {
	for _, w := range tearingWriters {
		text, own := w.log(n)
		texts, calls = append(texts, text), append(calls, own)
	}
	return texts, calls
}

// takeTurns returns the blocks in which the texts reach one pipe, if their writers take turns. The sizes repeat.
func takeTurns(texts []string, sizes ...int) (blocks []string) {
	left := slices.Clone(texts)
	for turn := 0; slices.Max(left) != ""; turn++ {
		text := &left[turn%len(left)]
		size := min(sizes[turn%len(sizes)], len(*text))
		blocks = append(blocks, (*text)[:size])
		*text = (*text)[size:]
	}
	return blocks
}

func readBlocks(t *testing.T, blocks []string) *model.Trace {
	t.Helper()
	return read(t, []byte(strings.Join(blocks, "")))
}

// wantCallsAmong fails unless the trace has each of the calls.
func wantCallsAmong(t *testing.T, trace *model.Trace, calls ...[]string) {
	t.Helper()
	got := callsAsText(trace)
	for _, call := range slices.Concat(calls...) {
		if !slices.Contains(got, call) {
			t.Errorf("lost: %s", call)
		}
	}
}

// wantOnlyTheWriters fails if a call is on a thread, or in a process, that wrote nothing.
func wantOnlyTheWriters(t *testing.T, trace *model.Trace) {
	t.Helper()
	pids := map[model.ProcessID]int64{}
	for _, p := range trace.Processes() {
		pids[p.ID] = p.PID
	}
	for _, track := range trace.Tracks() {
		isWriter := func(w tearingWriter) bool {
			return int64(w.pid) == pids[track.Process] && w.tid == fmt.Sprintf("%#x", track.TID)
		}
		if track.TID != 0 && !slices.ContainsFunc(tearingWriters, isWriter) {
			t.Errorf("invented: %s in pid %d", track.Name, pids[track.Process])
		}
	}
}

// An allocation takes 258 bytes of text, so a 4096-byte block holds nearly this many.
const allocationsInABlock = 16

// No first block shows where blocks end, so that has to be found from the torn lines.
func TestBlocksAreMendedInALogThatStartsMidRun(t *testing.T) {
	texts, calls := tearingLogs(400)
	mixed := strings.Join(takeTurns(texts, 4096), "")
	for _, skip := range []int{13000, 16000, 19000} { // into the second block of a writer
		trace := read(t, []byte(mixed[skip:]))
		const first = 2 * allocationsInABlock
		wantCallsAmong(t, trace, calls[0][first:], calls[1][first:], calls[2][first:])
		wantOnlyTheWriters(t, trace)
	}
}

// Each block ends inside a line, and the rest of another writer's line follows with nothing to mark the place.
func TestBlocksOfUnevenSizeAreMended(t *testing.T) {
	texts, calls := tearingLogs(30)
	trace := readBlocks(t, takeTurns(texts, 2840, 1300))
	wantCallsAmong(t, trace, calls...)
	if got := callsAsText(trace); len(got) != 90 {
		t.Errorf("%d calls of 90", len(got))
	}
}

// The second writer's first blocks are missing, so it starts with the rest of a line that has no start. The third
// writer has a line waiting that was cut at the same place, before its pid. The two would make a line that looks right.
func TestRestOfALineGoesToNoOtherProcess(t *testing.T) {
	for _, missing := range []int{3, 6, 11} {
		texts, calls := tearingLogs((missing + 4) * allocationsInABlock)
		blocks := takeTurns(texts, 4096)
		for round := range missing {
			blocks[3*round+1] = ""
		}
		wantCallsAmong(t, readBlocks(t, blocks), calls[0], calls[2])
	}
}

// With these sizes, blocks end inside pids and thread ids. Half of one and half of another are a valid number.
func TestHalvesOfTwoIDsMakeNoThread(t *testing.T) {
	texts, _ := tearingLogs(30)
	for _, size := range []int{1100, 1200, 1300, 1400, 1500, 1600, 1700, 1800, 1900, 2000} {
		wantOnlyTheWriters(t, readBlocks(t, takeTurns(texts, size, 1300)))
	}
}
