// Package capture is for a program that runs another with its runtimes' logging on.
//
// It gives the variables that turn the logging on, and a [Filter] that takes the
// program's output and passes on what it would have printed without them.
package capture

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/collective"
	"github.com/tracemend/tracemend/parse/internal/formats/hip"
	"github.com/tracemend/tracemend/parse/internal/formats/sycl"
)

// variables turn on the logs that formats read. SYCL_PI_TRACE must not be
// among them, since a runtime of 2025 or later exits when it is set.
var variables = []string{
	"AMD_LOG_LEVEL=4",
	"SYCL_UR_TRACE=2",
	"NCCL_DEBUG=INFO",
	"NCCL_DEBUG_SUBSYS=INIT,COLL,DESTROY", // 2.30 moved a communicator's end to DESTROY; older versions skip a name that they do not know
}

var formats = []*format.Format{&hip.Format, &sycl.UR, &sycl.PI, &sycl.Adapter, &collective.NCCL}

// Environment returns env, a list of NAME=VALUE, with each logging variable that it does not set yet.
func Environment(env []string) []string {
	env = slices.Clone(env)
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		sets := func(entry string) bool { return strings.HasPrefix(entry, name+"=") }
		if !slices.ContainsFunc(env, sets) {
			env = append(env, variable)
		}
	}
	return env
}
