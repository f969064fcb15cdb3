// Package traceformat picks a trace file's format from a flag or from its name,
// and tells a trace from a file that must not be replaced.
package traceformat

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/model"
)

// A Format is a kind of trace file. The zero value is Perfetto's.
type Format struct{ Chrome, Gzip bool }

// Choose returns the format that a flag names or, if that is "", that a file's ending does.
func Choose(flag, name string) (Format, error) {
	name, zipped := strings.CutSuffix(strings.ToLower(name), ".gz")
	f := Format{strings.HasSuffix(name, ".json"), zipped}
	switch flag {
	case "":
	case "perfetto", "chrome":
		f.Chrome = flag == "chrome"
	default:
		return f, fmt.Errorf("unknown format %q: use perfetto or chrome", flag)
	}
	return f, nil
}

// Ending returns the usual ending of the format's files.
func (f Format) Ending() string {
	if f.Chrome {
		return ".json"
	}
	return ".pftrace"
}

// Write writes a trace. With gzip it is one member, since older Perfetto stops after the first.
func (f Format) Write(ctx context.Context, w io.Writer, t *model.Trace) error {
	write := export.PerfettoContext
	if f.Chrome {
		write = export.ChromeContext
	}
	if !f.Gzip {
		return write(ctx, w, t)
	}
	zipper, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err == nil {
		err = write(ctx, zipper, t)
	}
	if err != nil {
		return err
	}
	return zipper.Close()
}
