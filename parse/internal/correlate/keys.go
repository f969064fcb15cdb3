package correlate

import (
	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/parse/format"
)

// A keyIndex maps keys to places in a list. The ids of each space lie close together, so each has an index of its own.
type keyIndex struct{ spaces [16]*chunked.Index }

// none is the place of a key that has none.
const none = -1

func (x *keyIndex) get(key format.Key) int {
	index := x.spaces[key.Space()]
	if index == nil {
		return none
	}
	return int(index.Get(uint64(key))) - 1
}

// set gives a key a place, and returns the one that it had.
func (x *keyIndex) set(key format.Key, place int) (before int) {
	index := &x.spaces[key.Space()]
	if *index == nil {
		*index = new(chunked.Index)
	}
	return int((*index).Set(uint64(key), uint32(place+1))) - 1
}
