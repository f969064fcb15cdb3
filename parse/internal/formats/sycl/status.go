package sycl

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// status tells failures from the answers that healthy programs get.
func status(call, result string) model.Status {
	switch {
	case result == "" || result == "0" || strings.Contains(result, "_SUCCESS"):
		return model.StatusOK
	case !isBreakdown(result) && isAnswer(call, result):
		return model.StatusNegative
	}
	return model.StatusFailed
}

// isAnswer reports whether a result is how a call says "no" to a question.
func isAnswer(call, result string) bool {
	saysNotThere := lex.HasAny(result, "NOT_READY", "UNSUPPORTED_ENUMERATION", "DEVICE_NOT_FOUND") && !strings.Contains(call, "Enqueue")
	lacksExtension := strings.Contains(result, "UNSUPPORTED") && strings.HasSuffix(call, "Exp")
	isQuery := strings.Contains(call, "Get") && lex.HasAny(call, "Info", "Function", "Properties", "DevicesGet", "Extension")
	return saysNotThere || lacksExtension || isQuery
}

// isBreakdown reports whether a result says that the device, its work or its memory has given out.
// Queries pass such a result on, and it is no answer to what they asked.
func isBreakdown(result string) bool {
	return lex.HasAny(result, "DEVICE_LOST", "REQUIRES_RESET", "OUT_OF_", "ALLOCATION_FAILURE", "EXEC_STATUS")
}
