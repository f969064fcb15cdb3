// Package counter takes the text of a hardware counter's value, and gives
// an argument that holds it without rounding. It owns no state.
package counter

import (
	"math"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// exactFloats is where a float64 starts to skip whole numbers.
const exactFloats = 1 << 53

// Arg returns a number such as "0.375", "4096" or "9007199254740993.000000" as an argument.
// It reports false if the text is no number.
func Arg(name, text string) (model.Arg, bool) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return model.Arg{}, false
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if math.Abs(number) >= exactFloats && strings.Trim(fraction, "0") == "" {
		signed, err := strconv.ParseInt(whole, 10, 64)
		if err == nil {
			return model.IntArg(name, signed), true
		}
		unsigned, err := strconv.ParseUint(whole, 10, 64)
		if err == nil {
			return model.UintArg(name, unsigned), true
		}
	}
	return model.Arg{Name: name, Number: number}, true
}
