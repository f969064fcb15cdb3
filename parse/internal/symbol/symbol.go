// Package symbol turns kernel names, as logs print them, into names to read.
package symbol

import (
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/tracemend/tracemend/internal/intern"
)

// A Cache remembers a value for each name, up to a bound. The zero value is ready.
type Cache[T comparable] struct {
	names  intern.Table
	values []T
}

const maxNames = 1 << 14

// Get returns the value of name, calling compute with a lasting copy of it the first time.
func (c *Cache[T]) Get(name string, compute func(string) T) T {
	if len(c.values) >= maxNames {
		c.names.Reset()
		c.values = c.values[:0]
	}
	id, added := c.names.ID(name)
	if added {
		c.values = append(c.values, compute(c.names.Text(id)))
	}
	return c.values[id]
}

// Kernels is a cache of kernel names.
type Kernels struct{ cache Cache[string] }

// Name returns the demangled name without the marks that tools add. A name that
// cannot be demangled is kept as it is. The result outlives raw.
func (k *Kernels) Name(raw string) string { return k.cache.Get(raw, readable) }

// View is like Name, but its result may point into raw and is valid only while raw is.
func (k *Kernels) View(raw string) string {
	if isMangled(raw) {
		return k.Name(raw)
	}
	return readable(raw)
}

func isMangled(name string) bool { return strings.HasPrefix(name, "_Z") }

// maxMangled keeps a crafted name, whose expansion can be exponential, from costing much.
const (
	maxMangled     = 16 << 10
	maxReadableLog = 16 // 64 KiB
)

func readable(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, " [clone .kd]"), " (.kd)"), ".kd")
	if !isMangled(name) || len(name) > maxMangled {
		return strings.TrimPrefix(name, "typeinfo name for ")
	}
	known := demangled.Get().(*Cache[string])
	defer demangled.Put(known)
	return known.Get(name, demangleName)
}

// demangled carries names from one log to the next, since those of a batch share most of theirs.
var demangled = sync.Pool{New: func() any { return new(Cache[string]) }}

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
