package chrome

import (
	"testing"

	"github.com/tracemend/tracemend/model"
)

func TestNanoseconds(t *testing.T) {
	for text, want := range map[string]model.Time{
		"0": 0, "7": 7000, "-1.5": -1500, "1.0004": 1000, "1.0005": 1001, "1.5538106615389125": 1554,
		"1715000000000000.101": 1715000000000000101, "1.715e15": 1715000000000000000, "25E-3": 25, "6e-4": 1, "9e-9": 0,
		"": absent, "null": absent, "18446744073709550": unreadable, "1e400": unreadable, "inf": unreadable, "1.2.3": unreadable, "-": unreadable,
	} {
		got := nanoseconds(text)
		if got != want {
			t.Errorf("%q is %d, want %d", text, got, want)
		}
	}
}
