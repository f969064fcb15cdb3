package counted

import (
	"slices"
	"strconv"
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// launch returns the nth call of a program, from 1, and the kernel that it ran. Each kernel has its own name.
func launch(n int) (Call, Operation) {
	start, kernel := model.Time(n)*100_000, NameOf("kernel"+strconv.Itoa(n))
	call := Call{Key: format.Key(n), Start: start, End: start + 5000, Op: format.Launch, Kernel: kernel}
	op := Operation{Key: format.Key(n), ID: int64(n), Start: start + 9000, End: start + 20_000, Category: model.CategoryKernel, Kernel: kernel}
	return call, op
}

// link returns the cause of each operation, and the ids of those that were reported.
func link(n *Notes) (causes []format.Key, reported []int64) {
	for _, op := range n.Link(func(op *Operation, _ string) { reported = append(reported, op.ID) }) {
		causes = append(causes, op.Cause)
	}
	return causes, reported
}

func TestLostCalls(t *testing.T) {
	const count = 300
	tests := map[string]struct{ from, to int }{ // the calls that are lost
		"none":    {},
		"one":     {50, 51},
		"a few":   {50, 55},
		"many":    {50, 200},
		"the end": {290, count + 1},
	}
	for name, lost := range tests {
		t.Run(name, func(t *testing.T) {
			var notes Notes
			want := make([]format.Key, count)
			for n := count; n > 0; n-- { // the order of the notes does not matter
				call, op := launch(n)
				notes.AddOperation(op)
				if n < lost.from || n >= lost.to {
					notes.AddCall(call)
					want[n-1] = call.Key
				}
			}
			var wantReported []int64
			if lost.from != 0 {
				wantReported = []int64{int64(lost.from)}
			}
			causes, reported := link(&notes)
			if !slices.Equal(causes, want) {
				t.Errorf("causes = %v, want %v", causes, want)
			}
			if !slices.Equal(reported, wantReported) {
				t.Errorf("reported %v, want %v", reported, wantReported)
			}
		})
	}
}

func TestOtherCallsTakePlaces(t *testing.T) {
	var notes Notes
	call, op := launch(3)
	notes.AddOther(call.Start - 2)
	notes.AddOther(call.Start + 1)
	notes.AddOther(call.Start - 1)
	notes.AddCall(call)
	notes.AddOperation(op)
	causes, reported := link(&notes)
	if !slices.Equal(causes, []format.Key{3}) || reported != nil {
		t.Errorf("causes = %v, reported %v", causes, reported)
	}
}

func TestRacingThreadsGetNoLinks(t *testing.T) {
	var notes Notes
	for n := 1; n <= 3; n++ {
		call, op := launch(n)
		if n == 2 {
			call.Start, call.Thread = 100_000+sameStart/2, 7
		}
		notes.AddCall(call)
		notes.AddOperation(op)
	}
	causes, _ := link(&notes)
	want := []format.Key{0, 0, 3}
	if !slices.Equal(causes, want) {
		t.Errorf("causes = %v, want %v", causes, want)
	}
}

func TestCanCause(t *testing.T) {
	const up, down, within = model.DirectionHostToDevice, model.DirectionDeviceToHost, model.DirectionDeviceToDevice
	kernel := Operation{Category: model.CategoryKernel, Kernel: NameOf("a")}
	upload := Operation{Category: model.CategoryCopy, Direction: up, End: 2 * copySlack}
	tests := []struct {
		name string
		call Call
		op   Operation
		want bool
	}{
		{"its kernel", Call{Op: format.Launch, Kernel: NameOf("a")}, kernel, true},
		{"another kernel", Call{Op: format.Launch, Kernel: NameOf("b")}, kernel, false},
		{"an unnamed launch", Call{Op: format.Launch}, kernel, true},
		{"a later launch", Call{Op: format.Launch, Start: 1}, kernel, false},
		{"a copy that runs as a kernel", Call{Op: format.Copy, Direction: within}, kernel, true},
		{"an upload for a kernel", Call{Op: format.Copy, Direction: up}, kernel, false},
		{"its copy", Call{Op: format.Copy, Direction: up}, upload, true},
		{"the other way", Call{Op: format.Copy, Direction: down}, upload, false},
		{"a copy that outlasts its blocking call", Call{Op: format.Copy, Blocking: true}, upload, false},
		{"a graph", Call{Op: format.Graph}, upload, true},
		{"a barrier", Call{}, Operation{Category: model.CategoryBarrier}, true},
	}
	for _, test := range tests {
		got := test.call.canCause(&test.op)
		if got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}
