package rocprof

import (
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// setResources gives a kernel its registers, LDS and scratch. amount returns -1 for a column that has no number.
//
//	"LDS_Block_Size","Scratch_Size","VGPR_Count","Accum_VGPR_Count","SGPR_Count"
//	20480,0,12,4,32
func setResources(w *format.Work, amount func(column) int64) {
	if w.Category != model.CategoryKernel {
		return
	}
	w.Shared = rocm.Resources{
		VGPR: amount(colVGPR), AccumVGPR: amount(colAccumVGPR), SGPR: amount(colSGPR),
		LDS: amount(colLDS), Scratch: amount(colScratch),
	}.Args()
}

// amount reads a whole number, which a data frame may have saved as 12.0. It returns -1 for anything else.
func (r *row) amount(c column) int64 {
	f := r.cells[c]
	isWhole := !f.isWorded() || r.startsWithDigit(c) && hasZeroFraction(r.text(c))
	if f.isEmpty() || !isWhole {
		return -1
	}
	return f.number()
}

func hasZeroFraction(number string) bool {
	fraction := number[lex.NumberEnd(number, 0):]
	return fraction == ".0" || fraction == ",0"
}
