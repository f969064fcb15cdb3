package rocpd

import (
	"github.com/tracemend/tracemend/internal/chunked"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/rocm"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
)

// byID holds what was read from a large table, whose ids mostly come in runs. The zero value is empty.
type byID[T comparable] struct {
	places chunked.Index // in values, plus one
	values chunked.List[T]
}

// at returns the value of an id, which it adds if there is none yet.
func (t *byID[T]) at(id int64) *T {
	place := t.places.Get(uint64(id))
	if place != 0 {
		return t.values.At(int(place - 1))
	}
	t.places.Set(uint64(id), uint32(t.values.Len()+1))
	return t.values.Add()
}

// get returns the value of an id, or the zero value.
func (t *byID[T]) get(id int64) (value T) {
	place := t.places.Get(uint64(id))
	if place == 0 {
		return value
	}
	return *t.values.At(int(place - 1))
}

// unnamed stands for a name that the file lacks, as a cut one may.
const unnamed = "(name not in the file)"

// readStrings reads a table of the strings to which other tables refer.
func readStrings(db *database, table string, into *byID[string]) error {
	var id int64
	var value string
	return db.scan(table, columns{integer("id", &id), text("string", &value)}, func(int64) error {
		*into.at(id) = keep(value)
		return nil
	})
}

var (
	callEffects = symbol.NewMemo(effectOf)
	operations  = symbol.NewMemo(rocm.OperationOf)
)

// effectOf returns what a call does, as far as its name tells. Any call may own device work, since the file says which does.
func effectOf(function string) *format.Effect {
	effect := rocm.Effect(function)
	if effect == nil || !effect.Op.Submits() {
		return &format.Effect{Op: format.Other}
	}
	return effect
}

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		err := step()
		if err != nil {
			return err
		}
	}
	return nil
}
