package console

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
)

// A folder joins a line to those before it.
type folder struct {
	kernel string         // the one that the line before named
	opened *format.Record // a report that waits for its reason

	traceback traceback
	kernelLog kernelLog
}

// Fold takes a line that fits a shape, and decides whether it is an event or only output. That depends on the lines before it:
// a fault's reason completes the report on the line above, and "ValueError: x" is an error only at the end of a traceback.
// The kernel's lines, a GPU runtime's and a program's each have their own state.
func (f *folder) Fold(r *format.Record, out *format.Records) {
	sh := shapeOf(r.Form)
	if sh.role == givesReason && f.opened != nil {
		f.opened.Name, f.opened.Result, f.opened.Fault = r.Name, r.Result, r.Fault
		f.opened.Text += " " + r.Text
		f.release(out)
		return
	}
	kernel := f.kernel
	f.endLine(out)
	switch {
	case sh.isKernels():
		f.kernelLog.take(r, sh.role, out)
	case sh.reach == interrupts:
		f.foldRuntimeLine(r, sh.role, kernel, out)
	case sh.role == reports || sh.role == endsTraceback && f.traceback.admits(sh):
		f.traceback.end(r)
		passAsEvent(r, out)
	default:
		f.traceback.take(r, sh)
		passAsOutput(r, out)
	}
}

// foldRuntimeLine takes a line of a GPU runtime. kernel is the one that the line before named.
func (f *folder) foldRuntimeLine(r *format.Record, role role, kernel string, out *format.Records) {
	switch {
	case role == opensFault && r.Result == "":
		f.opened = kept(r)
		return
	case role == reports || role == opensFault:
		passAsEvent(r, out)
		return
	case role == namesKernel:
		f.kernel = strings.Clone(r.Fault.Kernel)
	case role == dumpsPacket:
		blame(r, kernel, out)
	case role == blamesKernel:
		blame(r, r.Fault.Kernel, out)
	}
	passAsOutput(r, out)
}

// Flush gives up on the next line. Tracebacks and the kernel's reports have other lines among theirs, and wait on.
func (f *folder) Flush(why format.Break, out *format.Records) bool {
	f.endLine(out)
	if why == format.OtherText {
		f.traceback.pass()
	}
	if why >= format.Gap {
		f.kernelLog.end(out)
	}
	return false
}

// endLine forgets the line before. An open report is a fault even without its reason.
func (f *folder) endLine(out *format.Records) {
	f.kernel = ""
	if f.opened != nil {
		f.release(out)
	}
}

func (f *folder) release(out *format.Records) {
	*out.New(format.Instant) = *f.opened
	f.opened = nil
}

// kept returns a piece as an event that holds on to nothing of its line.
func kept(r *format.Record) *format.Record {
	k := *r
	k.Kind, k.Text, k.Result, k.Extra = format.Instant, strings.Clone(r.Text), strings.Clone(r.Result), slices.Clone(r.Extra)
	for i := range k.Extra {
		k.Extra[i].Text = strings.Clone(k.Extra[i].Text)
	}
	return &k
}

func passAsEvent(r *format.Record, out *format.Records) {
	r.Kind = format.Instant
	out.Pass(r)
}

// passAsOutput takes a line that is no event, and that the reader should still see.
func passAsOutput(r *format.Record, out *format.Records) {
	*r = format.Record{Kind: format.Output, File: r.File, Line: r.Line, Text: r.Text}
	out.Pass(r)
}

// blame says that the next fault of the queue that r names, or of none, lies in a kernel.
func blame(r *format.Record, kernel string, out *format.Records) {
	b := out.New(format.Blame)
	b.File, b.Line, b.PID = r.File, r.Line, r.PID
	b.Key, b.Name = r.Fault.Queue, kernel
}
