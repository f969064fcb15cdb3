package export_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/model"
)

// A cancellingWriter ends a context in its first Write.
type cancellingWriter struct {
	cancel func()
	writes int
}

func (w *cancellingWriter) Write(p []byte) (int, error) {
	w.cancel()
	w.writes++
	return len(p), nil
}

func TestExportStopsWithItsContext(t *testing.T) {
	var b model.Builder
	track := b.AddTrack(model.Track{Process: b.AddProcess(model.Process{})})
	for i := range model.Time(100_000) {
		b.Add(&model.Span{Track: track, Name: "call", Start: 2 * i, End: 2*i + 1})
	}
	trace := b.Build()
	for _, write := range []func(context.Context, io.Writer, *model.Trace) error{export.PerfettoContext, export.ChromeContext} {
		ctx, cancel := context.WithCancel(t.Context())
		w := &cancellingWriter{cancel: cancel}
		for _, when := range []string{"during", "before"} {
			if err := write(ctx, w, trace); !errors.Is(err, context.Canceled) || w.writes != 1 {
				t.Errorf("cancelled %s the export: %v after %d writes", when, err, w.writes)
			}
		}
	}
}
