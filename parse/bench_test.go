package parse_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/parse"
)

const benchBytes = 20e6

func convert(b *testing.B, text []byte, write tracetest.Writer) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		trace, err := parse.Read(b.Context(), bytes.NewReader(text))
		if err == nil {
			err = write(io.Discard, trace)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	for _, format := range loggen.Formats {
		b.Run(string(format), func(b *testing.B) {
			text := loggen.Generate(loggen.Config{Format: format, Seed: 1, Bytes: benchBytes}).Text
			b.Run("perfetto", func(b *testing.B) { convert(b, text, export.Perfetto) })
			b.Run("chrome", func(b *testing.B) { convert(b, text, export.Chrome) })
		})
	}
}

func BenchmarkMend(b *testing.B) {
	for _, damage := range loggen.Damages {
		b.Run(string(damage), func(b *testing.B) {
			convert(b, loggen.Interleave(loggen.Config{Format: loggen.HIP, Seed: 1, Bytes: benchBytes}, 8, damage).Text, export.Perfetto)
		})
	}
}
