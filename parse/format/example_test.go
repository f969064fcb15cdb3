package format_test

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

// 8120.400205 [4312] step 7 begin
var stepLine = regexp.MustCompile(`^(\d+\.\d{6}) \[(\d+)\] (step \d+) (begin|end)$`)

var steps = format.Format{
	Name: "training steps",
	Scan: func(line string) format.Match {
		parts := stepLine.FindStringSubmatch(line)
		if parts == nil {
			return format.Match{}
		}
		sinceBoot, errTime := time.ParseDuration(parts[1] + "s")
		pid, errPID := strconv.ParseInt(parts[2], 10, 64)
		if errTime != nil || errPID != nil {
			return format.Match{}
		}
		return format.Match{Is: format.Whole, Clock: format.Boot, Time: model.Time(sinceBoot), PID: pid}
	},
	Decode: func(line *format.Line, out *format.Records) {
		parts := stepLine.FindStringSubmatch(line.Text)
		kind := format.Enter
		if parts[4] == "end" {
			kind = format.Exit
		}
		r := out.Add(kind, line)
		r.Name, r.Category, r.Pairing = parts[3], model.CategoryMarker, format.Nested
	},
}

// Read the lines of a training loop. The format only says what each line means. That the
// lines of two processes are mixed, and that one of them hangs, is found out for it.
func Example() {
	const text = `8120.400000 [4312] step 1 begin
8120.400150 [4313] step 1 begin
8120.650000 [4312] step 1 end
8120.700150 [4313] step 1 end
8120.700200 [4313] step 2 begin
`
	trace, err := parse.Read(context.Background(), strings.NewReader(text), parse.Formats(&steps))
	if err != nil {
		log.Fatal(err)
	}
	for span := range trace.Spans() {
		process := trace.Process(trace.Track(span.Track).Process)
		if span.Measured() {
			fmt.Printf("pid %d: %s took %v\n", process.PID, span.Name, span.Duration())
		} else {
			fmt.Printf("pid %d: %s is %v\n", process.PID, span.Name, span.Status)
		}
	}
	// Output:
	// pid 4312: step 1 took 250ms
	// pid 4313: step 1 took 300ms
	// pid 4313: step 2 is unfinished
}
