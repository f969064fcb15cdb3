package intern_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/tracemend/tracemend/internal/intern"
)

func TestTableActsAsAMap(t *testing.T) {
	texts := []string{"", "\x00", strings.Repeat("long", 20_000)}
	for i := range 3000 { // the second kind all have one Hash
		texts = append(texts, fmt.Sprint(i), fmt.Sprintf("the same%04d start, middle and end of a text", i))
	}
	random := rand.New(rand.NewPCG(1, 2))
	var table intern.Table
	var buf []byte
	kept := map[string]string{}
	for range 2 {
		want := map[string]uint32{}
		for range 30_000 {
			s := texts[random.IntN(1+random.IntN(len(texts)))]
			wantID, known := want[s]
			if !known {
				wantID = uint32(len(want))
				want[s] = wantID
			}
			buf = append(buf[:0], s...)
			has := table.Has(s)
			if id, added := table.ID(unsafe.String(unsafe.SliceData(buf), len(buf))); id != wantID || added == known || has != known {
				t.Fatalf("%.50q: id %d, added %v, had %v; want id %d, had %v", s, id, added, has, wantID, known)
			}
			if !known && kept[s] == "" {
				kept[s] = table.Text(wantID)
			}
		}
		if table.Len() != len(want) {
			t.Errorf("%d strings, want %d", table.Len(), len(want))
		}
		table.Reset()
	}
	for s, text := range kept {
		if text != s {
			t.Fatalf("%.50q became %.50q", s, text)
		}
	}
}
