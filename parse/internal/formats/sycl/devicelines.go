package sycl

import (
	"cmp"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// scanDeviceLine matches the lines that decodeDeviceLine reads. Body is where they start after the pid.
func scanDeviceLine(s string) format.Match {
	var m format.Match
	switch {
	case strings.HasPrefix(s, "<PID:"):
		pid, end := lex.Number(s, len("<PID:"))
		if !lex.At(s, end, "> Device Timeline (") {
			return m
		}
		m.PID, m.Body = pid, int32(end+len("> "))
	case strings.HasPrefix(s, "Device Timeline (") || strings.HasPrefix(s, "Device Timeline for "):
	case strings.HasPrefix(s, "Thread ") && strings.Contains(s, " [ns] "):
	default:
		return m
	}
	m.Is, m.Mid = format.Partial, m.Body
	if strings.HasSuffix(s, " (end)") && strings.Contains(s, " (start)") {
		m.Is, m.Form = format.Whole, callDevice
	}
	return m
}

func findDeviceLine(s string) int {
	if !strings.HasSuffix(s, " (end)") {
		return -1
	}
	start := strings.Index(s, "Device Timeline ")
	if before, ok := strings.CutSuffix(s[:max(start, 0)], "> "); ok {
		pid := lex.Back(before, len(before), lex.IsDigit)
		if strings.HasSuffix(before[:pid], "<PID:") {
			start = pid - len("<PID:")
		}
	}
	if start <= 0 {
		return -1
	}
	return start
}

// decodeDeviceLine reads the times of one piece of device work. They go to
// the work that a call submitted or, if no call fits, are drawn on their own.
//
//	<PID:23047> Device Timeline (queue: 0x55d0): GEMM<1> [ns] = 100 (append) 200 (submit) 300 (start) 400 (end)
//	Thread 7 Device 21968 : "GEMM[SIMD32 {4; 1; 1} {64; 1; 1}]" [ns] 100 (append) 200 (submit) 300 (start) 400 (end)
//	Device Timeline for GEMM [ns] = 100 (append) 200 (submit) 300 (start) 400 (end)
//	Device Timeline for GEMM (enqueue 1) = 100 ns (queued), 200 ns (submit), 300 ns (start), 400 ns (end)
func decodeDeviceLine(line *format.Line, out *format.Records) {
	s, w := line.Text[line.Body:], out.NewWork()
	r := out.Add(format.Amend, line)
	r.Step, r.Layer, r.Work = format.Measured, format.LayerDriver, w

	queued := " (append)"
	if !strings.Contains(s, queued) {
		queued = " (queued)"
	}
	w.Queued = max(timeBefore(s, queued), 1) // 0 would mean that the line has no such time
	w.Start, w.End = timeBefore(s, " (start)"), timeBefore(s, " (end)")

	name, _, _ := strings.Cut(readDevicePrefix(w, s), " [ns]")
	w.Name = symbol.Kernel(withoutID(strings.Trim(name, `"`)))
	w.Category, w.Direction = classify(w.Name)
	if w.Category == model.CategoryCopy {
		moved := readTransfer(w.Name)
		w.Name, w.Bytes = moved.name, moved.bytes
		w.Direction = cmp.Or(moved.direction, w.Direction)
	}
}

// timeBefore reads the "300" or "300 ns" before the last such label, or returns 0.
func timeBefore(s, label string) model.Time {
	at := strings.LastIndex(s, label)
	if at < 0 {
		return 0
	}
	s = strings.TrimSuffix(s[:at], " ns")
	return model.Time(lex.Int(s[lex.Back(s, len(s), lex.IsDigit):]))
}

// readDevicePrefix gives w the Site and Signal that a line names, and returns the text that starts with the work's name.
func readDevicePrefix(w *format.Work, s string) (fromName string) {
	w.Site = format.Site{Device: format.UnknownSite, Queue: format.UnknownSite}
	if rest, ok := strings.CutPrefix(s, "Device Timeline for "); ok {
		name, counter, counted := strings.Cut(rest, " (enqueue ")
		if !counted {
			return rest
		}
		w.Signal = enqueueKey(counter)
		return withoutTags(name)
	}
	site, rest, _ := strings.Cut(strings.TrimPrefix(s, "Device Timeline (queue: "), ": ")
	site = strings.TrimRight(site, " )")
	handle := site[strings.LastIndexByte(site, ' ')+1:]
	if strings.HasPrefix(s, "Thread ") { // unitrace names no queue
		w.Site.DeviceKind, w.Site.Device = "device", int64(lex.Handle(handle)%lex.MaxNumber)
	} else {
		w.Site.Queue = int64(lex.Handle(handle) % lex.MaxNumber)
	}
	return rest
}

// classify tells a kernel from other device work, which is named after the call that queued it.
func classify(name string) (model.Category, model.Direction) {
	if !startsWithAny(name, 0, "zeCommandList", "clEnqueue") {
		return model.CategoryKernel, model.DirectionUnknown
	}
	switch e := effects.Get(name[:lex.Name(name, 0)]); {
	case e == nil:
	case e.Op == format.Copy:
		return model.CategoryCopy, e.Direction
	case e.Op == format.Launch || e.Op == format.Graph:
		return model.CategoryKernel, model.DirectionUnknown
	}
	return model.CategoryBarrier, model.DirectionUnknown
}

// withoutTags takes off what the Intercept Layer's tracking controls add to a kernel's name.
func withoutTags(name string) string {
	for _, tag := range [...]string{" SIMD", " REG", " SLM=", " TPM=", " SPILL=", " GWO[ ", " GWS[ ", " SLWS[ ", " LWS[ "} {
		name, _, _ = strings.Cut(name, tag)
	}
	return name
}

// withoutID takes "<12>" or "<12.1>" off the end of a name, and the sizes that verbose tracers add.
func withoutID(name string) string {
	if at := strings.LastIndexByte(name, '<'); at > 0 && strings.Trim(name[at+1:], "0123456789.") == ">" {
		name = name[:at]
	}
	if at := strings.Index(name, "[SIMD"); at > 0 {
		name = name[:at]
	}
	return name
}
