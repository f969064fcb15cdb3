package parse_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// samples returns the logs of the cases, and a short generated log of each format.
func samples(t testing.TB) (logs [][]byte) {
	all := cases(t)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, f := range all[name].Files[:len(all[name].Files)-1] {
			logs = append(logs, f.Data)
		}
	}
	for _, format := range loggen.Formats {
		logs = append(logs, loggen.Generate(loggen.Config{Format: format, Seed: 1, Calls: 8, Burst: 3}).Text)
	}
	return logs
}

// survive fails unless text is refused, or gives a valid trace that can be written and summarized.
func survive(t tracetest.T, text []byte) (*model.Trace, error) {
	trace, err := parse.Read(background, bytes.NewReader(text), parse.WithLimits(parse.Limits{Size: 4 << 20}))
	if err != nil {
		return nil, err
	}
	tracetest.Check(t, trace)
	summary := model.Summarize(trace)
	if err := errors.Join(export.Perfetto(io.Discard, trace), export.Chrome(io.Discard, trace), export.SummaryJSON(io.Discard, summary)); err != nil {
		t.Fatal(err)
	}
	return trace, nil
}

func TestAnyStretchOfALogIsValid(t *testing.T) {
	logs := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := rapid.SampledFrom(logs).Draw(t, "log")
			text = text[:rapid.IntRange(0, len(text)).Draw(t, "end")]
			if rapid.Bool().Draw(t, "starts mid-run") {
				text = text[rapid.IntRange(0, len(text)).Draw(t, "start"):]
			}
			trace, err := survive(t, text)
			if errors.Is(err, parse.ErrNoRecords) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			if got, want := trace.Inputs()[0].Lines.Total, len(slices.Collect(bytes.Lines(text))); got != int64(want) {
				t.Fatalf("%d lines counted of %d", got, want)
			}
		}
	})
}

// events lists what a trace says, less positions, process names and damage.
func events(trace *model.Trace) (list []string) {
	for s := range trace.Spans() {
		if s.Category != model.CategoryDamage {
			s.DoneBy = min(s.DoneBy, 1)
			list = append(list, fmt.Sprint(trace.Track(s.Track).Name, s.Category, tracetest.Describe(&s, 0)))
		}
	}
	slices.Sort(list)
	return list
}

func TestWrappingChangesNothing(t *testing.T) {
	wrappers := []string{
		"%s", "[1,3]<stderr>:%s", " 3: %s", "[rank3]: %s", "[default3]:%s", "2027-01-02T06:00:00.1234567Z %s",
		"[2027-01-02T06:00:00.123Z] %s", "(Worker pid=4242) %s", "trainer-1  | %s", "\x1b[1m%s\x1b[0m",
	}
	rapid.Check(t, func(t *rapid.T) {
		config := loggen.Config{Format: rapid.SampledFrom(loggen.Formats).Draw(t, "format"), Seed: rapid.Uint64().Draw(t, "seed"), Calls: 30, Burst: 5}
		clean := loggen.Generate(config).Text
		stack := rapid.SliceOfNDistinct(rapid.SampledFrom(wrappers), 0, 3, rapid.ID).Draw(t, "wrappers")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		var text []byte
		for line := range strings.Lines(string(clean)) {
			line = strings.TrimSuffix(line, "\n")
			for _, wrapper := range stack {
				line = fmt.Sprintf(wrapper, line)
			}
			text = append(append(text, line...), end...)
		}
		switch rapid.IntRange(0, 3).Draw(t, "encoding") {
		case 1:
			text = append([]byte("\uFEFF"), text...)
		case 2:
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
		}
		if diff := cmp.Diff(events(read(t, clean)), events(read(t, text))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text[:min(len(text), 3000)])
	}
	f.Fuzz(func(t *testing.T, text []byte) { _, _ = survive(t, text) })
}

func FuzzArchive(f *testing.F) {
	text := []byte(call(0, 1, "hipInit"))
	f.Add(gzipped(f, text))
	f.Add(tarred(f, "a/b.log", text))
	f.Add(zipped(f, "a.tar.gz", gzipped(f, tarred(f, "b.log", text))))
	f.Fuzz(func(t *testing.T, data []byte) { _, _ = survive(t, data) })
}

// call returns the two lines of a HIP call, with times in microseconds.
func call(start, end int64, name string) string {
	const prefix = ":3:hip_api.cpp              :100 : %d us: [pid:700   tid:0x7f0000001000] "
	return fmt.Sprintf(prefix+" %s (  ) \n"+prefix+"%[2]s: Returned hipSuccess : \n", 5e9+start, name, 5e9+end)
}

// finish writes the one member of an archive and closes the archive.
func finish(t testing.TB, err error, member io.Writer, data []byte, archive io.Closer) {
	if err == nil {
		_, err = member.Write(data)
	}
	if err = errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
}

func gzipped(t testing.TB, data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	finish(t, nil, w, data, w)
	return b.Bytes()
}

func tarred(t testing.TB, name string, data []byte) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	finish(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}), w, data, w)
	return b.Bytes()
}

func zipped(t testing.TB, name string, data []byte) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	member, err := w.Create(name)
	finish(t, err, member, data, w)
	return b.Bytes()
}
