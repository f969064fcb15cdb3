package main

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/rocpd"
)

// databases are the formats that the library leaves to its caller. Every command that reads logs adds them.
var databases = []*format.Format{&rocpd.Format}
