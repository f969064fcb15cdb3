package export_test

import (
	"strings"
	"testing"

	"github.com/tracemend/tracemend/export"
)

// A first word that fills the width has nothing before it to move away from.
func TestLongFirstWordStartsItsLine(t *testing.T) {
	var out strings.Builder
	if err := export.SummaryText(&out, troubled(strings.Repeat("w", 200)), 60); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if line != "\n" && strings.TrimSpace(line) == "" {
			t.Fatalf("a line holds only its indent:\n%s", &out)
		}
	}
}
