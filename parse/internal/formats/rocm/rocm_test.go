package rocm

import (
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

func TestEffect(t *testing.T) {
	for _, c := range []struct {
		name           string
		op             format.Op
		blocking, host bool
	}{
		{name: "hipGraphAddKernelNode", op: format.Build},
		{name: "hipDrvGraphAddMemcpyNode", op: format.Build},
		{name: "hipGraphicsMapResources", op: format.Other},
		{name: "hipExtHostAlloc", op: format.Allocate, host: true},
		{name: "hipMemcpy2D", op: format.Copy, blocking: true},
		{name: "hipMemcpy3D", op: format.Copy},
		{name: "hipMemcpyParam2D", op: format.Copy},
		{name: "hipDrvMemcpy2DUnaligned", op: format.Copy},
	} {
		if e := Effect(c.name); e == nil || e.Op != c.op || e.Blocking != c.blocking || e.Host != c.host {
			t.Errorf("Effect(%q) = %+v, want %+v", c.name, e, c)
		}
	}
}

func TestOperationOf(t *testing.T) {
	for name, want := range map[string]model.Category{
		"DISPATCH":             model.CategoryKernel,
		"COPY":                 model.CategoryCopy,
		"BARRIER":              model.CategoryBarrier,
		"User":                 model.CategoryBarrier,
		"AcquireGLObjects":     model.CategoryBarrier,
		"ReleaseGLObjects":     model.CategoryBarrier,
		"Unknown command kind": model.CategoryBarrier,
	} {
		if got := OperationOf(name); got.Category != want || !got.Generic {
			t.Errorf("OperationOf(%q) = %+v, want a kind of %v", name, got, want)
		}
	}
}
