package docs_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/pattern"
)

func TestFormatFileReadsItsLog(t *testing.T) {
	f, err := pattern.Parse("define.md", []byte(blocks(t, "define.md", "toml")[0]))
	if err != nil {
		t.Fatal(err)
	}
	trace, err := parse.Read(t.Context(), strings.NewReader(blocks(t, "define.md", "log")[0]), parse.Formats(f))
	if err != nil {
		t.Fatal(err)
	}
	if step := trace.At(0); step.Name != "step 1" || step.Duration() != 250*time.Millisecond {
		t.Errorf("got %s for %v", step.Name, step.Duration())
	}
}
