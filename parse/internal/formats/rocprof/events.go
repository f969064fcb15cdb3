package rocprof

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
)

// This file fills in the records that tables and console text have in common.

var (
	callEffects = symbol.NewMemo(effectOf)
	operations  = symbol.NewMemo(rocm.OperationOf)
)

// effectOf returns what a call does, as far as that can be followed without its arguments.
func effectOf(function string) *format.Effect {
	effect := rocm.Effect(function)
	if effect != nil && !effect.Op.Submits() && effect.Op != format.Other {
		return &format.Effect{Op: format.Other}
	}
	return effect
}

// setTimes gives r the stamps that rocprof took, and printed later from its buffers.
func setTimes(r *format.Record, start, end model.Time) {
	r.Time, r.End = start, end
	r.Clock = format.Boot
	r.Flags |= format.Late
}

// setCall makes r a call, to which device work may refer by its correlation id.
func setCall(r *format.Record, name string, correlation int64) {
	r.Name = name
	r.Key = format.Key(correlation)
	r.CorrelationID = correlation
}

// setWork makes r the work that the call with the correlation id asked for.
func setWork(r *format.Record, w *format.Work, correlation int64) {
	w.Cause = format.Key(correlation)
	r.Work = w
	r.CorrelationID = correlation
}

// setRocTX makes r one of rocprofv2's markers, which have no kinds. A start or a stop has an
// id; a push looks like a mark, so it is drawn as one.
func setRocTX(r *format.Record, message string, id int64) {
	r.Category, r.Name, r.End = model.CategoryMarker, message, 0
	isRange := id != 0 && r.Clock != format.NoClock
	switch {
	case isRange && message != "":
		r.Kind, r.Pairing, r.Key = format.Enter, format.Keyed, format.Key(id)
	case isRange:
		r.Kind, r.Pairing, r.Key = format.Exit, format.Keyed, format.Key(id)
	case message != "":
		r.Kind = format.Instant
	default:
		r.Kind, r.Category, r.Name = format.Instant, model.CategoryLog, "rocTX pop"
	}
}

// nameWork gives w its category and name, from its record's domain, operation and kernel. Any may be "".
func nameWork(w *format.Work, domain, operation, kernel string) {
	if operation == "" && kernel == "" {
		operation = "KernelExecution" // as ROCm calls a kernel that it does not name
	}
	kind := rocm.Operation{Category: model.CategoryKernel}
	if operation != "" {
		kind = operations.Get(strings.TrimSuffix(operation, "_OP"))
		if !kind.Generic && kernel == "" {
			kind.Category = categoryOfDomain(domain, operation)
		}
	}
	w.Category, w.Direction = kind.Category, kind.Direction
	w.Generic = kernel == "" || kind.Category != model.CategoryKernel
	if w.Generic {
		w.Name = operation
	} else {
		w.Name = symbol.Kernel(kernel)
	}
}

// categoryOfDomain says what an operation of an unknown name is. Where nothing tells, it is neither kernel nor copy.
func categoryOfDomain(domain, operation string) model.Category {
	namesCopy := strings.Contains(operation, "COPY") || strings.HasPrefix(operation, "Copy")
	switch {
	case domain == "MEMORY_COPY" || domain == "HSA_OPS_DOMAIN" || namesCopy:
		return model.CategoryCopy
	case domain == "HIP_EVENT":
		return model.CategoryBarrier
	}
	return model.CategoryLog
}

func addDamage(out *format.Records, line *format.Line, kind model.DamageKind, evidence string) *format.Record {
	r := out.Add(format.Damage, line)
	r.Name, r.Text = string(kind), evidence
	return r
}

// clone returns a copy of one of this package's records that shares no memory with its line.
func clone(r *format.Record) *format.Record {
	c := *r
	c.Name, c.Args = strings.Clone(r.Name), strings.Clone(r.Args)
	c.Text, c.Session = strings.Clone(r.Text), strings.Clone(r.Session)
	c.Extra = slices.Clone(r.Extra)
	for i, arg := range r.Extra {
		c.Extra[i].Name, c.Extra[i].Text = strings.Clone(arg.Name), strings.Clone(arg.Text)
	}
	if r.Effect != nil {
		effect := *r.Effect
		effect.Name = strings.Clone(effect.Name)
		c.Effect = &effect
	}
	if r.Work != nil {
		work := *r.Work
		work.Name, work.Stream = strings.Clone(work.Name), strings.Clone(work.Stream)
		c.Work = &work
	}
	return &c
}
