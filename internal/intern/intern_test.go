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
	for n := range 4 {
		texts = append(texts, strings.Repeat("e", 1<<16-n)) // around the size of a block
	}
	for i := range 3000 { // the second kind all have one Hash
		texts = append(texts, fmt.Sprint(i), fmt.Sprintf("the same%04d start, middle and end of a text", i))
	}
	random := rand.New(rand.NewPCG(1, 2))
	var table intern.Table
	var buf []byte
	kept := map[string]string{}
	for round := range 4 {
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
			if text := table.Text(wantID); text != s {
				t.Fatalf("%.50q reads back as %.50q", s, text)
			} else if round >= 2 && kept[s] == "" {
				kept[s] = text
			}
		}
		if table.Len() != len(want) {
			t.Errorf("%d strings, want %d", table.Len(), len(want))
		}
		if round < 2 {
			table.Recycle()
		} else {
			table.Reset()
		}
	}
	for s, text := range kept {
		if text != s {
			t.Fatalf("%.50q became %.50q", s, text)
		}
	}
}

func TestShelfKeepsEveryText(t *testing.T) {
	const n = 100_000
	var shelf intern.Shelf
	ids, size := make([]uint32, n), 0
	for i := range ids {
		text := fmt.Sprint("name ", i)
		if ids[i], size = shelf.ID(text), size+len(text); shelf.Text(shelf.ID("again")) != "again" {
			t.Fatalf("a repeated text is lost after %d others", i)
		}
	}
	if copies := shelf.Len() - n; copies < 1 || copies > 10 || shelf.Size() != int64(size+copies*len("again")) {
		t.Errorf("%d copies of a repeated text, and %d bytes for %d", copies, shelf.Size(), size)
	}
	for i, id := range ids {
		if shelf.Text(id) != fmt.Sprint("name ", i) {
			t.Fatalf("text %d is %q", i, shelf.Text(id))
		}
	}
}
