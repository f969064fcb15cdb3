package parse_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// Convert a log to a Perfetto trace, and say how the program ended.
func Example() {
	trace, err := parse.Files(context.Background(), []string{"../testdata/hip.log"})
	if err != nil {
		log.Fatal(err)
	}
	var out bytes.Buffer // or any io.Writer
	if err := export.Perfetto(&out, trace); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Summarize(trace).MostUrgent().Text)
	// Output: faulted: Memory access fault in refine(float const*, float*); reason: Page not present or supervisor privilege
}

// List the ten slowest kernels. Only a measured span has a real length.
func Example_slowestKernels() {
	trace, err := parse.Files(context.Background(), []string{"../testdata/hip.log"})
	if err != nil {
		log.Fatal(err)
	}
	var kernels []model.Span
	for span := range trace.Spans() {
		if span.Category == model.CategoryKernel && span.Measured() {
			kernels = append(kernels, span)
		}
	}
	slices.SortFunc(kernels, func(a, b model.Span) int { return cmp.Compare(b.Duration(), a.Duration()) })
	for _, k := range kernels[:min(len(kernels), 10)] {
		fmt.Printf("%v %s, line %d\n", k.Duration(), k.Name, k.Line)
	}
	// Output:
	// 412.48µs diffuse(float const*, float*), line 26
	// 398.72µs diffuse(float const*, float*), line 33
	// 186.24µs residual(float const*, float*), line 40
}

// Damage is data in the trace, not an error. This log stops in the middle of a line.
func ExampleRead_damage() {
	const text = `:3:hip_memory.cpp :615 : 8120400205 us: [pid:7 tid: 0x7f51c2a4e740]  hipMalloc ( 0x7ffd5e10a0d0, 4096 )
:3:hip_memory.cpp :617 : 8120400297 us: [pid:7 tid: 0x7f51c2a4e740] hipMalloc: Returned hipSuccess : 0x7f4e00000000: duration: 92 us
:3:hip_memory.cpp :615 : 8120400312 us: [pid:7 tid: 0x7f51c2a4e740]  hipMalloc ( 0x7ffd5e`
	trace, err := parse.Read(context.Background(), strings.NewReader(text), parse.Name("cut.log"))
	if err != nil {
		log.Fatal(err)
	}
	for damage := range trace.Damage() {
		fmt.Printf("%s: %s\n", damage.Where(), damage.Kind)
	}
	// Output: cut.log:3: cut line
}

// Loop over an archive, with one trace for each log in it. The archive comes on
// standard input here; the path of a file or a folder works in the same way.
func ExampleRuns() {
	archive, err := sampleArchive()
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	for run, err := range parse.Runs(ctx, []string{"-"}, parse.Stdin(archive), parse.Name("ci.zip")) {
		var trace *model.Trace
		if err == nil {
			trace, err = run.Parse(ctx)
		}
		switch {
		case errors.Is(err, parse.ErrNoRecords):
			fmt.Printf("%s: not a log\n", run.Name)
		case err != nil: // one bad member does not end the loop
			fmt.Println(err)
		default:
			fmt.Printf("%s: %s\n", run.Name, model.Summarize(trace).MostUrgent().Verdict)
		}
	}
	// Output:
	// ci.zip/notes.txt: not a log
	// ci.zip/rank0.log: faulted
}

// sampleArchive returns a zip file that holds a note and a log.
func sampleArchive() (*bytes.Buffer, error) {
	sample, err := os.ReadFile("../testdata/hip.log")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for _, member := range []struct {
		name string
		data []byte
	}{{"notes.txt", []byte("nightly run\n")}, {"rank0.log", sample}} {
		w, err := zipper.Create(member.name)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(member.data); err != nil {
			return nil, err
		}
	}
	return &archive, zipper.Close()
}

// Read a log in parts, so that only one is in memory at a time. Each part can be
// exported as a trace of its own. The size counts spans and counter samples; for a
// real log, a million is a good one.
func ExampleParts() {
	var total model.Summarizer
	for part, err := range parse.Parts(context.Background(), []string{"../testdata/hip.log"}, 20) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("a part with", part.Len(), "spans")
		total.Add(part)
	}
	fmt.Println(total.Summary().MostUrgent().Verdict)
	// Output:
	// a part with 14 spans
	// a part with 12 spans
	// a part with 9 spans
	// faulted
}
