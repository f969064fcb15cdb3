package store_test

import (
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/store"
)

func TestIDsRiseAndNeverMeet(t *testing.T) {
	owner := map[model.SpanID]int{}
	for number := range store.Count {
		canvas := store.New(number, 0).Canvas(0, 0)
		var last model.SpanID
		for range 1000 {
			id := canvas.NewID()
			if other, taken := owner[id]; taken || id <= last {
				t.Fatalf("store %d gave %d after %d; taken by store %d: %v", number, id, last, other, taken)
			}
			owner[id], last = number, id
		}
	}
}
