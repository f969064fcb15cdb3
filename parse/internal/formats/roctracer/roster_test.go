package roctracer

import (
	"slices"
	"testing"
)

func TestRoster(t *testing.T) {
	tests := map[string]struct {
		pids []int64
		want []int
	}{
		"no pid means the only process":        {[]int64{7, 0, 7}, []int{0, 0, 0}},
		"the first pid names the only process": {[]int64{0, 7, 8, 7}, []int{0, 0, 1, 0}},
		"no pid among several is its own":      {[]int64{7, 8, 0, 9, 0, 8}, []int{0, 1, 2, 3, 2, 1}},
	}
	for name, test := range tests {
		var ro roster
		var got []int
		for _, pid := range test.pids {
			got = append(got, ro.number(pid))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
