package parse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

const knownLogs = "tracemend reads the HIP log (AMD_LOG_LEVEL=4), ROCTracer text (rocprof -d out --hip-trace), " +
	"rocprofv2 text (rocprofv2 --hip-trace), rocprof CSV (rocprofv3 --output-format csv), SYCL traces (SYCL_UR_TRACE=2 or SYCL_PI_TRACE=2), " +
	"Level Zero logs (unitrace --call-logging) and OpenCL call logs (CLI_CallLogging=1)"

// A noRecords is ErrNoRecords with its cause.
type noRecords struct {
	cause   string
	isTrace bool
	telling bool // the cause is more than the absence of records
}

func (e *noRecords) Error() string { return ErrNoRecords.Error() + ": " + e.cause }

func (e *noRecords) Is(target error) bool {
	return target == ErrNoRecords || target == ErrIsTrace && e.isTrace
}

func named(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err == nil || errors.Is(err, errStopped) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// moreTelling returns the first error, unless only the second says more than that there were no records.
func moreTelling(first, second error) error {
	tells := func(err error) bool {
		e, ok := errors.AsType[*noRecords](err)
		return ok && e.telling
	}
	if first == nil || !tells(first) && tells(second) {
		return second
	}
	return first
}
