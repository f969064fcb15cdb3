// Scrub copies a processor profile from standard input to standard output, and keeps only the
// functions and lines that guide the compiler. The rest holds local paths.
package main

import (
	"log"
	"os"

	"github.com/google/pprof/profile"
)

func main() {
	err := scrub()
	if err != nil {
		log.Fatal(err)
	}
}

func scrub() error {
	p, err := profile.Parse(os.Stdin)
	if err != nil {
		return err
	}
	for _, m := range p.Mapping {
		m.File, m.BuildID = "", ""
	}
	for _, f := range p.Function {
		f.Filename = ""
	}
	err = p.Aggregate(true, true, false, true, false, false)
	if err != nil {
		return err
	}
	return p.Compact().Write(os.Stdout)
}
