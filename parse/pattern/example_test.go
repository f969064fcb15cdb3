package pattern_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/pattern"
)

// Put the steps and the loss of a training loop on a timeline. [pattern.Load] reads the same from a file.
func Example() {
	training, err := pattern.Parse("training.toml", []byte(`
name = "training"
line = '^(?P<time>\d{4}-\d\d-\d\d \S+) rank (?P<rank>\d+) INFO (?P<text>.*)$'
time = "%Y-%m-%d %H:%M:%S,%f"

[[event]]
is = "begin"
match = '^step (?P<key>\d+) begin$'
name = "step ${key}"

[[event]]
is = "end"
match = '^step (?P<key>\d+) end'

[[event]]
is = "counter"
match = 'loss=(?P<value>[\d.]+)'
name = "loss"
`))
	if err != nil {
		log.Fatal(err)
	}

	const text = `2025-03-01 12:00:00,000 rank 0 INFO step 1 begin
2025-03-01 12:00:00,250 rank 0 INFO step 1 end loss=0.5
`
	trace, err := parse.Read(context.Background(), strings.NewReader(text), parse.Formats(training))
	if err != nil {
		log.Fatal(err)
	}
	for span := range trace.Spans() {
		fmt.Println(span.Name, "took", span.Duration())
	}
	for sample := range trace.Counters() {
		fmt.Println(trace.Track(sample.Track).Name, "is", sample.Number)
	}
	// Output:
	// step 1 took 250ms
	// loss is 0.5
}
