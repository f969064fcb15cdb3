// Package compression knows how compressed files are named. Their contents, not
// their names, decide how they are read.
package compression

import "slices"

// IsEnding reports whether ext, with its dot, is the usual ending of a compression that tracemend reads.
func IsEnding(ext string) bool { return slices.Contains([]string{".gz", ".zst", ".xz", ".bz2"}, ext) }
