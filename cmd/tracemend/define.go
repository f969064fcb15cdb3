package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/pattern"
)

// definitions holds the paths given with --define.
type definitions []string

func (d *definitions) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(d), "define", nil, "also read the lines that this format `file` describes; may be repeated")
	_ = cmd.MarkFlagFilename("define", "toml") // it fails only for a flag that does not exist
}

// formats returns all that a command adds to the built-in formats.
func (d *definitions) formats() ([]*format.Format, error) {
	var formats []*format.Format
	for _, path := range *d {
		f, err := pattern.Load(path)
		if err != nil {
			return nil, failed(fmt.Errorf("--define: %w", err))
		}
		formats = append(formats, f)
	}
	return slices.Concat(formats, databases), nil
}
