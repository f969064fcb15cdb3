package rocm

import (
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/timeline"
)

func TestEffect(t *testing.T) {
	for _, c := range []struct {
		name           string
		op             timeline.Op
		blocking, host bool
	}{
		{name: "hipGraphAddKernelNode", op: timeline.Build},
		{name: "hipDrvGraphAddMemcpyNode", op: timeline.Build},
		{name: "hipGraphicsMapResources", op: timeline.Other},
		{name: "hipExtHostAlloc", op: timeline.Allocate, host: true},
		{name: "hipMemcpy2D", op: timeline.Copy, blocking: true},
		{name: "hipMemcpy3D", op: timeline.Copy},
		{name: "hipMemcpyParam2D", op: timeline.Copy},
		{name: "hipDrvMemcpy2DUnaligned", op: timeline.Copy},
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
