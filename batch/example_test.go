package batch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracemend/tracemend/batch"
)

// Convert a folder of logs, and say what went wrong in them, the most urgent first.
func Example() {
	traces, err := os.MkdirTemp("", "traces")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(traces) }()

	result, err := batch.Run(context.Background(), batch.Config{
		Paths:    []string{"testdata/logs"},
		Dir:      traces,
		Progress: func(p batch.Progress) { fmt.Println(p.Inputs, "done") },
	})
	if err != nil {
		panic(err)
	}
	for _, kind := range result.Kinds() {
		fmt.Printf("%d like %s: %s\n", len(kind.Rows), filepath.Base(kind.Rows[0].Input), kind.Text)
	}
	// Output:
	// 1 done
	// 2 done
	// 3 done
	// 1 like fault.log: faulted: Memory access fault in overrun; reason: Page not present or supervisor privilege
	// 1 like cut.log: nothing wrong seen, but the log is damaged
	// 1 like app.log: nothing wrong seen
}
