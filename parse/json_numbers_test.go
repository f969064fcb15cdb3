package parse_test

import (
	"slices"
	"testing"
)

func TestEventsOnOneLineGetTheirNumbers(t *testing.T) {
	const event = `{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}`
	for text, want := range map[string][]int64{
		"\n\n[" + event + "," + event + "," + event + "]":   {1, 2, 3},
		"\n\n[" + event + "," + event + ",\n" + event + "]": {3, 3, 4},
		"\n\n[" + event + "]":                               {3},
	} {
		var got []int64
		for s := range read(t, []byte(text)).Spans() {
			got = append(got, s.Line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v for %s", got, want, text)
		}
	}
}
