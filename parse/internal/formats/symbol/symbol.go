// Package symbol turns the names that logs print into names to read, for all the formats.
package symbol

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// These keep a crafted name, whose expansion can be exponential, from costing much.
const (
	maxMangled     = 16 << 10
	maxReadableLog = 16 // 64 KiB
)

var demangled = NewMemo(demangleName)

// Kernel returns a kernel's demangled name, without the marks that tools add. A name
// that cannot be demangled is kept as it is. The result may point into raw.
func Kernel(raw string) string {
	name := strings.TrimSuffix(raw, " [clone .kd]")
	name = strings.TrimSuffix(name, " (.kd)")
	name = strings.TrimSuffix(name, ".kd")
	if !strings.HasPrefix(name, "_Z") || len(name) > maxMangled {
		return strings.TrimPrefix(name, "typeinfo name for ")
	}
	return demangled.Get(name)
}

// cutUnit takes off the hash with which a compiler tells apart the kernels of one name in
// several source files. The demangler refuses one that starts with a digit and holds a letter.
//
//	_ZN4grid6smoothILi128EEEvPdi.intern.3fa90c11d2e47b05
//	_ZL4stepPf.static.3fa90c11d2e47b05
func cutUnit(name string) (symbol, unit string) {
	hash := strings.LastIndexByte(name, '.') + 1
	if hash == 0 || hash == len(name) || strings.Trim(name[hash:], "0123456789abcdef") != "" {
		return name, ""
	}
	word := strings.LastIndexByte(name[:hash-1], '.')
	if word < 0 {
		return name, ""
	}
	return name[:word], name[word:]
}

func demangleName(name string) string {
	symbol, unit := cutUnit(name)
	plain, err := demangle.ToString(symbol, demangle.MaxLength(maxReadableLog))
	if err != nil {
		return name
	}
	if unit != "" {
		plain += " [clone " + unit + "]"
	}
	return strings.ToValidUTF8(strings.TrimPrefix(plain, "typeinfo name for "), "\ufffd")
}
