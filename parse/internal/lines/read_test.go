package lines_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/tracemend/tracemend/parse/internal/lines"
)

// count lines fill more chunks than the pipeline holds, so that they are reused.
const count = 40_000

func text(number int64) string { return fmt.Sprintf("line %0120d", number) }

func numbered(newline string) io.Reader {
	var b strings.Builder
	for i := range int64(count) {
		b.WriteString(text(i+1) + newline)
	}
	return strings.NewReader(b.String())
}

func TestReadDeliversEveryLineBeforeAFailure(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		var n int64
		src := io.MultiReader(numbered(newline), iotest.ErrReader(io.ErrClosedPipe))
		stats, err := lines.Read(t.Context(), src, nil, func(batch []*lines.Line) error {
			for _, l := range batch {
				if n++; l.Number != n || l.Text != text(n) {
					return fmt.Errorf("line %d is %d, %q", n, l.Number, l.Text)
				}
			}
			return nil
		})
		if !errors.Is(err, io.ErrClosedPipe) || n != count || stats.Lines != count {
			t.Errorf("with %q: %d lines delivered, %d counted, error %v", newline, n, stats.Lines, err)
		}
	}
}

// The bubble fails the test on a deadlock, or on a goroutine that is left behind.
func TestReadStopsWithAFullPipeline(t *testing.T) {
	for _, want := range []error{io.ErrShortWrite, context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			_, err := lines.Read(ctx, numbered("\n"), nil, func([]*lines.Line) error {
				if synctest.Wait(); errors.Is(want, context.Canceled) {
					cancel()
					return nil
				}
				return want
			})
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

// A meter is a grammar that finds no records, and counts the bytes it is shown.
type meter struct{ bytes int64 }

func (m *meter) Scan(s string, _ *lines.Head) { m.bytes += int64(len(s)) }
func (m *meter) Fork() lines.Grammar          { return m }
func (*meter) Find(string) int                { return -1 }
func (*meter) IsFragment(string) bool         { return false }

func TestOutputOfOneWidthIsScannedAFewTimes(t *testing.T) {
	for _, ending := range []string{"\n", "    \n"} {
		var m meter
		stats, err := lines.Read(t.Context(), numbered(ending), []lines.Grammar{&m}, func([]*lines.Line) error { return nil })
		if err != nil || m.bytes > 10*stats.Bytes {
			t.Errorf("with %q: %d bytes are scanned for %d read, error %v", ending, m.bytes, stats.Bytes, err)
		}
	}
}
