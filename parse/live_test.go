package parse_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracemend/tracemend/parse"
)

// liveCall returns the two lines of a call that takes a microsecond.
func liveCall(name string, at int) string {
	const line = ":3:hip_memory.cpp           :566 : %d us: [pid:70 tid:0x7f0000001000] %s\n"
	return fmt.Sprintf(line, 5_000_000+at, " "+name+" ( 0 )") + fmt.Sprintf(line, 5_000_001+at, name+": Returned hipSuccess :")
}

// liveParts runs a program that writes to a pipe, on a clock that is only simulated. It returns
// the names of each part's spans, after the time at which the part came.
func liveParts(t *testing.T, program func(io.Writer), options ...parse.Option) (parts []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		go func() {
			program(w)
			_ = w.Close() // it cannot fail
		}()
		began := time.Now()
		for part, err := range parse.Parts(t.Context(), []string{"-"}, 1000, append(options, parse.Stdin(r))...) {
			if err != nil {
				t.Fatal(err)
			}
			words := []string{time.Since(began).String()}
			for s := range part.Spans() {
				words = append(words, s.Name)
			}
			parts = append(parts, strings.Join(words, " "))
		}
	})
	return parts
}

func TestPartsComeWhenAPipeGoesQuiet(t *testing.T) {
	program := func(w io.Writer) {
		cut := liveCall("hipFree", 10)
		_, _ = io.WriteString(w, liveCall("hipSetDevice", 0)+"ready\n"+cut[:30]) // the reader takes it all
		time.Sleep(time.Minute)
		_, _ = io.WriteString(w, cut[30:])
		time.Sleep(time.Minute)
	}
	want := []string{"500ms hipSetDevice ready", "1m0.5s hipFree", "2m0s"}
	if got := liveParts(t, program); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want = []string{"2m0s hipSetDevice ready hipFree"}
	if got := liveParts(t, program, parse.FullParts()); !slices.Equal(got, want) {
		t.Errorf("with FullParts, got %q, want %q", got, want)
	}
}

func TestPartsComeFromATrickle(t *testing.T) {
	got := liveParts(t, func(w io.Writer) {
		for i := range 6 {
			_, _ = io.WriteString(w, liveCall("hipFree", 10*i)) // the reader takes it all
			time.Sleep(200 * time.Millisecond)
		}
	})
	want := []string{"500ms hipFree hipFree hipFree", "1.1s hipFree hipFree hipFree", "1.2s"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
