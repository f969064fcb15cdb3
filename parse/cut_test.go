package parse_test

import (
	"slices"
	"testing"

	"github.com/tracemend/tracemend/model"
)

// A txtar file cannot hold a last line that lacks its newline.
func TestCutLastLineInventsNoName(t *testing.T) {
	const malloc = "5000000000000:5000000001000 7:7 hipMalloc(ptr=0x10, size=4)\n"
	const release = "---> urEventRelease(.hEvent = 0xe0) -> UR_RESULT_SUCCESS;\n"
	for _, c := range []struct {
		log     string
		names   []string
		damaged bool
	}{
		{">>>> clFlush: queue = 0x10\n<<<< clFlush -> CL_SUCCESS\n>>>> clSetKernelA", []string{"clFlush"}, true},
		{"ZE ---> zeInit(0)\nZE ---> zeDriverG", []string{"zeInit"}, true},
		{release + "---> urQueueFin", []string{"urEventRelease"}, true},
		{release + "---> urQueueFinish", []string{"urEventRelease", "urQueueFinish"}, false},
		{malloc + "5000000002000:5000000002001 7:7 MARK(name(be", []string{"hipMalloc", "(name lost)"}, true},
		{malloc + `5000000002000 7:7 0:0:"be`, []string{"hipMalloc", "(name lost)"}, true},
	} {
		var names []string
		damaged := false
		for s := range read(t, []byte(c.log)).Spans() {
			if s.Category == model.CategoryDamage {
				damaged = true
			} else {
				names = append(names, s.Name)
			}
		}
		if !slices.Equal(names, c.names) || damaged != c.damaged {
			t.Errorf("%q gives %q, damaged %t", c.log, names, damaged)
		}
	}
}
