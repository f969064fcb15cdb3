package rocm

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// FindKernel is the setting under which HIP runs one operation at a time, and logs it.
const FindKernel = "AMD_LOG_LEVEL=5 AMD_SERIALIZE_KERNEL=3 AMD_SERIALIZE_COPY=3"

// StatusIn returns the first name of an HSA error in text, such as HSA_STATUS_ERROR_EXCEPTION, or "".
func StatusIn(text string) string {
	at := strings.Index(text, "HSA_STATUS_ERROR")
	if at < 0 {
		return ""
	}
	return text[at:lex.Name(text, at)]
}
