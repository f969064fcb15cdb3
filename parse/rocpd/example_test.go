package rocpd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/rocpd"
)

// This lists the kernels of a database, with their registers.
func Example() {
	trace, err := parse.Files(context.Background(), []string{"testdata/results.db.gz"}, parse.Formats(&rocpd.Format))
	if err != nil {
		log.Fatal(err)
	}
	for s := range trace.Spans() {
		if s.Category == model.CategoryKernel {
			fmt.Printf("%s took %d ns, with %s=%s\n", s.Name, s.End-s.Start, s.Extra[0].Name, s.Extra[0].Value())
		}
	}
	// Output:
	// fill(int*) took 10001 ns, with vgpr_count=12
	// sum(float const*, float*) took 4000 ns, with vgpr_count=64
	// fill(int*) took 1000 ns, with vgpr_count=12
}
