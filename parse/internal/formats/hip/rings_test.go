package hip

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tracemend/tracemend/parse/format"
)

// A dispatch is the packet of a kernel, as far as its ring cares.
type dispatch struct{ pid, barrier, read, index int }

// foldDispatches returns the records that the folder gives for a line of each dispatch.
func foldDispatches(dispatches []dispatch) []*format.Record {
	var f folder
	var decoded, folded format.Records
	for i, d := range dispatches {
		text := fmt.Sprintf(":4:rocvirtual.cpp :1 : 5000 us: [pid:%d tid:0x7f00] SWq=0x10, HWq=0x20, barrier=%d, "+
			"grid=[1, 1, 1], completion_signal=0x0, rptr=%d, wptr=%d", d.pid, d.barrier, d.read, d.index)
		decode(&format.Line{Text: text, Number: int64(i + 1), Match: Format.Scan(text)}, &decoded)
	}
	for _, r := range decoded.All() {
		f.Fold(r, &folded)
	}
	return folded.All()
}

func TestRingsProveKernelsDone(t *testing.T) {
	for name, c := range map[string]struct {
		dispatches []dispatch
		want       []string
	}{
		"past a barrier":  {[]dispatch{{1, 1, 0, 0}, {1, 1, 1, 1}, {1, 1, 2, 2}, {1, 1, 3, 3}}, []string{"1 by 3", "2 by 4"}},
		"not read yet":    {[]dispatch{{1, 1, 0, 0}, {1, 1, 0, 1}, {1, 1, 1, 2}}, nil},
		"no barrier":      {[]dispatch{{1, 0, 0, 0}, {1, 0, 1, 1}, {1, 0, 2, 2}}, nil},
		"another process": {[]dispatch{{1, 1, 0, 0}, {1, 1, 1, 1}, {2, 1, 2, 2}}, nil},
		"a new ring":      {[]dispatch{{1, 1, 0, 900}, {1, 1, 0, 0}, {1, 1, 1, 1}, {1, 1, 2, 2}}, []string{"2 by 4"}},
	} {
		var got []string
		lineOf := map[format.Key]int64{}
		for _, r := range foldDispatches(c.dispatches) {
			if r.Kind == format.Done {
				got = append(got, fmt.Sprintf("%d by %d", lineOf[r.Key], r.Line))
			} else {
				lineOf[r.Work.Alias] = r.Line
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAliasesAreReused(t *testing.T) {
	var dispatches []dispatch
	for i := range 1000 {
		dispatches = append(dispatches, dispatch{1, 1, i, i})
	}
	used := map[format.Key]bool{}
	for _, r := range foldDispatches(dispatches) {
		if r.Kind == format.Amend {
			used[r.Work.Alias] = true
		}
	}
	if len(used) > 3 {
		t.Errorf("three kernels in flight took %d aliases", len(used))
	}
}
