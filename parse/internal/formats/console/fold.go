package console

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
)

// A folder joins a line to the one before it.
type folder struct {
	kernel string         // the one that the line before named
	opened *format.Record // a report that waits for its reason
}

func (f *folder) Fold(r *format.Record, out *format.Records) {
	role := shapeOf(r.Form).role
	if role == givesReason && f.opened != nil {
		f.opened.Name, f.opened.Result, f.opened.Fault = r.Name, r.Result, r.Fault
		f.opened.Text += " " + r.Text
		f.release(out)
		return
	}
	kernel := f.kernel
	f.Flush(format.OtherText, out)
	if r.Kind != format.Piece {
		out.Pass(r)
		return
	}
	switch role {
	case opensFault:
		f.hold(r)
		return
	case namesKernel:
		f.kernel = strings.Clone(r.Fault.Kernel)
	case dumpsPacket:
		blame(r, kernel, out)
	case blamesKernel:
		blame(r, r.Fault.Kernel, out)
	}
	// The line is no fault, and the reader should still see it.
	*r = format.Record{Kind: format.Output, File: r.File, Line: r.Line, Text: r.Text}
	out.Pass(r)
}

// Flush gives up on the next line. An open report is a fault even without its reason.
func (f *folder) Flush(_ format.Break, out *format.Records) bool {
	f.kernel = ""
	if f.opened != nil {
		f.release(out)
	}
	return false
}

func (f *folder) hold(r *format.Record) {
	opened := *r
	opened.Kind, opened.Text = format.Instant, strings.Clone(r.Text)
	f.opened = &opened
}

func (f *folder) release(out *format.Records) {
	*out.New(format.Instant) = *f.opened
	f.opened = nil
}

// blame says that the next fault of the queue that r names, or of none, lies in a kernel.
func blame(r *format.Record, kernel string, out *format.Records) {
	b := out.New(format.Blame)
	b.File, b.Line, b.PID = r.File, r.Line, r.PID
	b.Key, b.Name = r.Fault.Queue, kernel
}
