package input

import "fmt"

// A LimitError is ErrLimit with the limit that was passed.
type LimitError struct {
	// Field names the field of Limits that sets the limit, such as "Members".
	// It is empty for a limit that cannot be changed.
	Field string
	// Limit is the value that was passed.
	Limit int64
	// Reason says what passed it: "it has more than 10 members".
	Reason string
}

// Exceeded returns the error for a field of Limits. The format has one %d, for the limit.
func Exceeded(field string, limit int64, format string) error {
	return &LimitError{Field: field, Limit: limit, Reason: fmt.Sprintf(format, limit)}
}

func (e *LimitError) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("%v: %s", ErrLimit, e.Reason)
	}
	return fmt.Sprintf("%v: %s (Limits.%s)", ErrLimit, e.Reason, e.Field)
}

// Unwrap returns ErrLimit.
func (e *LimitError) Unwrap() error { return ErrLimit }
