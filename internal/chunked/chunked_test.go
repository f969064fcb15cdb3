package chunked_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/internal/tracetest"
)

func TestMain(m *testing.M) { tracetest.RunSeeded(m) }

func TestListKeepsEveryElement(t *testing.T) {
	for _, n := range []int{0, 1, 16, 17, 511, 512, 513, 1025, 1_500_000} {
		var list chunked.List[int]
		want := make([]int, n)
		for i := range want {
			want[i] = 3*i + 1
			list.Append(want[i])
		}
		if got := slices.Collect(list.All()); list.Len() != n || !slices.Equal(got, want) {
			t.Errorf("a list of %d elements has %d, or other ones", n, len(got))
		}
	}
}

func TestIndexActsAsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.Uint64().Draw(t, "base")
		key := rapid.OneOf(rapid.Uint64(), rapid.Map(rapid.Int64Range(-40_000, 400_000), func(d int64) uint64 { return base + uint64(d) }))
		keys := rapid.SliceOfN(key, 1, 200).Draw(t, "keys")
		var index chunked.Index
		want := map[uint64]uint32{}
		for i, k := range slices.Concat(keys, keys[:len(keys)/2]) {
			if old := index.Set(k, uint32(i+1)); old != want[k] {
				t.Fatalf("Set(%d) returned %d, want %d", k, old, want[k])
			}
			want[k] = uint32(i + 1)
		}
		for _, k := range keys {
			if index.Get(k) != want[k] || index.Get(k+1) != want[k+1] {
				t.Fatalf("at %d: %d and %d, want %d and %d", k, index.Get(k), index.Get(k+1), want[k], want[k+1])
			}
		}
	})
}

func TestDrainEmptiesTheList(t *testing.T) {
	var list chunked.List[int]
	for _, n := range []int{0, 1, 63, 64, 65, 128, 1000} {
		var got, want []int
		for i := range n {
			want = append(want, n+i)
			list.Append(n + i)
		}
		for v := range list.Drain() {
			got = append(got, *v)
		}
		if list.Len() != 0 || !slices.Equal(got, want) {
			t.Errorf("a list of %d elements gives %v and keeps %d", n, got, list.Len())
		}
	}
}

func TestTakeAppendsAnotherList(t *testing.T) {
	sizes := []int{0, 1, 63, 64, 65, 200}
	for _, own := range sizes {
		for _, taken := range sizes {
			var list, from chunked.List[int]
			var want []int
			for i := range own + taken {
				want = append(want, i+1)
				if i < own {
					list.Append(i + 1)
				} else {
					from.Append(i + 1)
				}
			}
			list.Take(&from)
			for range 70 {
				list.Add()
				want = append(want, 0)
			}
			if got := slices.Collect(list.All()); from.Len() != 0 || !slices.Equal(got, want) {
				t.Errorf("%d and %d elements give %v, and %d stay behind", own, taken, got, from.Len())
			}
		}
	}
}
