package batch

import (
	"crypto/sha256"
	"fmt"
)

// stampWithFormats returns the stamp of an input as it is read with the formats of c,
// so that a changed format file counts as a changed input.
func (c *Config) stampWithFormats(stamp string) string {
	var revisions []byte
	for _, f := range c.Formats {
		if f != nil {
			revisions = append(revisions, f.Revision...)
		}
	}
	if stamp == "" || len(revisions) == 0 {
		return stamp
	}
	digest := sha256.Sum256(revisions)
	return fmt.Sprintf("%s+%x", stamp, digest[:8])
}
