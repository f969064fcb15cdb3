package model

import (
	"slices"
	"testing"
)

func TestCommonListsAreSharedButLoadedAsTheCallersOwn(t *testing.T) {
	// There are more lists than places, and some differ only in a name.
	listOf := func(i int) []Arg {
		return []Arg{IntArg("registers", int64(i/3%1500)), IntArg([]string{"lds", "scratch"}[i/4500%2], 64)}
	}
	var st store
	const spans = 9000
	for i := range spans {
		st.add(SpanID(i+1), &Span{Extra: listOf(i)})
	}
	shared := 0
	for i := range spans {
		var loaded, peeked Span
		st.load(i, &loaded)
		loaded.Extra[0].Int = -1
		if st.peek(i, &peeked, nil) {
			shared++
		}
		if !slices.Equal(peeked.Extra, listOf(i)) {
			t.Fatalf("span %d has %v", i, peeked.Extra)
		}
	}
	if shared < spans/10 {
		t.Errorf("only %d spans share a list", shared)
	}
}
