// Package limitflag words the library's limit errors for users of the command.
package limitflag

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tracemend/tracemend/parse"
)

// Message returns the text of err. Where that names a field of parse.Limits,
// the flag that sets the field takes its place.
func Message(err error) string {
	limit, ok := errors.AsType[*parse.LimitError](err)
	if !ok || limit.Field == "" {
		return err.Error()
	}
	text := fmt.Sprintf("%v: %s (--max-%s)", parse.ErrLimit, limit.Reason, strings.ToLower(limit.Field))
	if limit.Field == "Events" {
		text += "; keep fewer with --from, --to or --exclude, or write several traces with --split"
	}
	return strings.Replace(err.Error(), limit.Error(), text, 1)
}
