package rocm

import (
	"sync"

	"github.com/tracemend/tracemend/model"
)

// Resources is what a kernel takes of a compute unit. A negative amount is unknown.
type Resources struct {
	VGPR, AccumVGPR, SGPR int64 // registers
	LDS                   int64 // bytes for each workgroup
	Scratch               int64 // bytes for each work-item
}

// resourceLists holds the lists that Args has given.
var resourceLists struct {
	sync.RWMutex
	of map[Resources][]model.Arg
}

// maxResourceLists bounds those, which start afresh past it. A program has a few hundred.
const maxResourceLists = 1 << 13

// Args returns the known amounts, for a Work's Shared. Equal amounts give the same list.
func (r Resources) Args() []model.Arg {
	lists := &resourceLists
	lists.RLock()
	list, known := lists.of[r]
	lists.RUnlock()
	if known {
		return list
	}
	list = r.newArgs()
	lists.Lock()
	defer lists.Unlock()
	if lists.of == nil || len(lists.of) == maxResourceLists {
		lists.of = map[Resources][]model.Arg{}
	}
	lists.of[r] = list
	return list
}

// newArgs names the amounts as rocpd's own view of kernels does.
func (r Resources) newArgs() (args []model.Arg) {
	for _, arg := range [...]model.Arg{
		model.IntArg("vgpr_count", r.VGPR),
		model.IntArg("accum_vgpr_count", r.AccumVGPR),
		model.IntArg("sgpr_count", r.SGPR),
		model.IntArg("lds_size", r.LDS),
		model.IntArg("scratch_size", r.Scratch),
	} {
		if arg.Int >= 0 {
			args = append(args, arg)
		}
	}
	return args
}
