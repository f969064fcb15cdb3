package rocprof

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lines"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

// events holds what tables and console text have in common: what their names mean.
type events struct {
	t       *timeline.Timeline
	effects symbol.Cache[*timeline.Effect]
	kinds   symbol.Cache[rocm.Operation]
	kernels symbol.Kernels
}

var anyCall timeline.Effect

// effectOf returns what a call does, as far as that can be followed without its arguments.
func (e *events) effectOf(function string) *timeline.Effect {
	effect := e.effects.Get(function, rocm.Effect)
	if effect != nil && effect.Op > timeline.Barrier {
		return &anyCall
	}
	return effect
}

// rocTX passes on one of rocprofv2's records, which have no kinds. A start or a stop has an
// id; a push looks like a mark, so it is drawn as one.
func (e *events) rocTX(r *timeline.Record, message string, id int64) {
	r.Category, r.Pairing, r.Name, r.Key = model.CategoryMarker, timeline.Keyed, message, uint64(id)
	switch {
	case r.Key == 0 || r.Clock == lines.Untimed:
		if r.Name == "" {
			r.Category, r.Name = model.CategoryLog, "rocTX pop"
		}
		e.t.Message(r)
	case r.Name != "":
		e.t.Enter(r)
	default:
		e.t.Exit(r)
	}
}

// nameOperation gives op its category and name, from its record's domain, operation and kernel. Any may be "".
func (e *events) nameOperation(op *timeline.Operation, domain, operation, kernel string) {
	if operation == "" && kernel == "" {
		operation = "KernelExecution" // as ROCm calls a kernel that it does not name
	}
	kind := rocm.Operation{Category: model.CategoryKernel}
	if operation != "" {
		kind = e.kinds.Get(strings.TrimSuffix(operation, "_OP"), rocm.OperationOf)
		if !kind.Generic && kernel == "" {
			kind.Category = categoryOfDomain(domain, operation)
		}
	}
	op.Category, op.Direction = kind.Category, kind.Direction
	op.Generic = operation != "" && (kernel == "" || kind.Category != model.CategoryKernel)
	if op.Generic {
		op.Name = operation
	} else {
		op.Name = e.kernels.View(kernel)
	}
}

// categoryOfDomain says what an operation of an unknown name is. Where nothing tells, it is neither kernel nor copy.
func categoryOfDomain(domain, operation string) model.Category {
	switch {
	case domain == "MEMORY_COPY" || domain == "HSA_OPS_DOMAIN" || strings.Contains(operation, "COPY") || strings.HasPrefix(operation, "Copy"):
		return model.CategoryCopy
	case domain == "HIP_EVENT":
		return model.CategoryBarrier
	}
	return model.CategoryLog
}
