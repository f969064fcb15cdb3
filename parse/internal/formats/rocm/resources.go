package rocm

import "github.com/tracemend/tracemend/model"

// Resources is what a kernel takes of a compute unit. A negative amount is unknown.
type Resources struct {
	VGPR, AccumVGPR, SGPR int64 // registers
	LDS                   int64 // bytes for each workgroup
	Scratch               int64 // bytes for each work-item
}

// Args returns the known amounts, under the names that rocpd's own view of kernels has for them.
func (r Resources) Args() (args []model.Arg) {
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
