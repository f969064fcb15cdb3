package intern

// A Shelf numbers strings as a Table does, but searches only among its latest
// page of them. So a string may get several numbers, and millions of distinct
// ones take little more time and memory than their text. The zero value is empty.
type Shelf struct {
	open Table
	full []texts
	size int64
}

const (
	pageBits = 15
	pageSize = 1 << pageBits
)

// ID returns a number for s.
func (sh *Shelf) ID(s string) uint32 {
	id, added := sh.open.ID(s)
	if id |= uint32(len(sh.full)) << pageBits; added {
		sh.grow(len(s))
	}
	return id
}

func (sh *Shelf) grow(size int) {
	if sh.size += int64(size); sh.open.Len() == pageSize {
		sh.full, sh.open.places = append(sh.full, sh.open.texts), make([]place, 0, pageSize)
		sh.open.Reset()
	}
}

// Seal lets go of what only ID needs. After it, ID must not be called.
func (sh *Shelf) Seal() { sh.open = Table{texts: sh.open.texts} }

// Size returns the bytes of all its strings.
func (sh *Shelf) Size() int64 { return sh.size }

// Len returns how many numbers have been given.
func (sh *Shelf) Len() int { return len(sh.full)<<pageBits + sh.open.Len() }

// Text returns the string with a number.
func (sh *Shelf) Text(id uint32) string {
	page := &sh.open.texts
	if n := int(id >> pageBits); n < len(sh.full) {
		page = &sh.full[n]
	}
	return page.Text(id & (pageSize - 1))
}
