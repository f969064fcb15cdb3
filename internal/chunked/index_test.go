package chunked

import "testing"

// Span ids come in blocks, from stores that may be far apart and that each skip the blocks of the others.
func TestKeysInBlocksStayOnPages(t *testing.T) {
	const stride, blocks = 16 * indexPage, 100
	var index Index
	starts := []uint64{1 << 30, indexPage, 1<<40 + 2*indexPage, 1<<30 + 3*indexPage}
	for _, start := range starts {
		for i := range uint64(blocks * indexPage) {
			key := start + i/indexPage*stride + i%indexPage
			index.Set(key, uint32(i+1))
			if got := index.Get(key); got != uint32(i+1) {
				t.Fatalf("key %d has %d, want %d", key, got, i+1)
			}
		}
	}
	if len(index.others) > 0 || index.made != len(starts)*blocks {
		t.Errorf("the keys take %d pages, and %d have none", index.made, len(index.others))
	}
}
