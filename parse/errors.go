package parse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// A noRecords is ErrNoRecords with its cause.
type noRecords struct {
	cause      string
	isTrace    bool
	isSpecific bool // the cause is more than the absence of records
	// unreadable says that it is of a kind that may hold records.
	unreadable bool
}

func (e *noRecords) Error() string { return ErrNoRecords.Error() + ": " + e.cause }

func (e *noRecords) Is(target error) bool {
	if target == ErrUnreadable {
		return e.unreadable
	}
	return target == ErrNoRecords || target == ErrIsTrace && e.isTrace
}

// named puts the name of an input before its error, in place of any path that the error has.
func named(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err == nil || errors.Is(err, errStopped) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// moreSpecific returns the first error, unless only the second says more than that there were no records.
func moreSpecific(first, second error) error {
	isSpecific := func(err error) bool {
		e, ok := errors.AsType[*noRecords](err)
		return ok && e.isSpecific
	}
	if first == nil || !isSpecific(first) && isSpecific(second) {
		return second
	}
	return first
}
