package rewrap_test

import (
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse/internal/rewrap"
	"github.com/tracemend/tracemend/parse/internal/toy"
)

func TestJoin(t *testing.T) {
	const call = "@1000 p7 copy(0x7ffc04ebdd60, 0x7ffc04ebdd68, 4000000)"
	const joined = " (torn line rejoined): " + call + "\n"
	cut := func(line string) string { return line[:40] + "\n" + line[40:] + "\n" }
	broken := strings.Repeat(cut(call), 2) + call + "\n"
	for _, c := range []struct{ name, text, want string }{
		{"inside the wrappers", strings.Repeat(cut(call), 2), "1 record" + joined + "3 record" + joined},
		{"outside them", strings.Repeat(cut("[rank1]:"+call), 2), "1 record [rank 1]" + joined + "3 record [rank 1]" + joined},
		{"a longer line rules out the width", broken, toy.DescribeAll(toy.Unwrap(broken).Lines)},
	} {
		u := toy.Unwrap(c.text)
		new(rewrap.Rewrapper).Join(u, toy.Formats, 0)
		if got := toy.DescribeAll(u.Lines); got != c.want {
			t.Errorf("%s: got\n%swant\n%s", c.name, got, c.want)
		}
	}
}
