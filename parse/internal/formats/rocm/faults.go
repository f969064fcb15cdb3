package rocm

import (
	"strings"

	"github.com/tracemend/tracemend/model"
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

// FaultAddress returns the memory at the address that text starts with, or nil.
// An address that nothing follows may be cut, and is left out.
//
//	0x7f4e00c01000. Reason: Unknown.
//	(nil). Reasons: Page not present
func FaultAddress(text string) []model.Region {
	end := strings.IndexAny(text, ".,]")
	if end < 0 {
		return nil
	}
	address := text[:end]
	isNumber := strings.HasPrefix(address, "0") && lex.Name(address, 0) == end
	if !isNumber && address != "(nil)" {
		return nil
	}
	return []model.Region{{Name: "address", Address: lex.Pointer(address)}}
}
